package workflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

// debianNames gives Debian's name for a package of Ubuntu's, or for one that Debian has since renamed.
var debianNames = map[string]string{
	"libmysqlclient-dev": "default-libmysqlclient-dev", "mysql-client": "default-mysql-client",
	"libjpeg8-dev": "libjpeg-dev", "libjpeg-turbo8-dev": "libjpeg-dev", "liblz4-tool": "lz4", "libgl1-mesa-glx": "libgl1",
	"libncurses5-dev": "libncurses-dev", "libncursesw5-dev": "libncurses-dev", "netcat": "netcat-openbsd",
	"chromium-browser": "chromium", "firefox": "firefox-esr",
}

var (
	packageName = text.Pattern(`^[a-z0-9][a-z0-9+.-]+$`)
	// boundPackage matches those that belong to one release of Ubuntu. One name that Debian lacks would fail the whole setup.
	boundPackage  = text.Pattern(`^(?:gcc|g\+\+|clang\S*|llvm|lld|libc\+\+\w*|libstdc\+\+|libclang|openjdk|postgresql-\S+)-\d|^(?:lib)?(?:python|php|ruby)\d\.\d|^(?:language-pack|linux)-|ubuntu|t64$|^software-properties`)
	serverPackage = text.Pattern(`^(?:postgresql(?:-\d+)?|(?:mysql|mariadb|redis|rabbitmq)-server\S*|redis|mongodb\S*|memcached)$`)
)

// aptInstall takes the packages of `apt-get install`.
func (s *script) aptInstall(words []string) {
	var names []string
	for i := slices.Index(words, "install") + 1; i > 0 && i < len(words); i++ {
		if !strings.HasPrefix(words[i], "-") && words[i-1] != "-o" && words[i-1] != "-t" {
			names = append(names, words[i])
		}
	}
	switch {
	case (s.otherSources || s.unsure) && slices.ContainsFunc(names, serverPackage().MatchString):
		s.doubt("it installs a server on the runner; name it under services")
	case s.unsure || s.otherSources:
		s.gaps = true
		s.passOver("it installs packages from another source, or under a condition that cannot be decided")
	default:
		s.packages(names)
	}
}

func (t *trace) packages(names []string) {
	for _, written := range names {
		name, _, _ := strings.Cut(written, "=")
		found := source.Found[string]{Value: cmp.Or(debianNames[name], name), From: t.from}
		switch {
		case name == "sudo" || t.tested() || slices.Contains(t.found.Packages, found):
		case !packageName().MatchString(name) || boundPackage().MatchString(name):
			t.gaps = true
			t.passOver("Debian may not have the package %.60s", name)
		default:
			t.found.Packages = append(t.found.Packages, found)
		}
	}
}
