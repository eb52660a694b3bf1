package share

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/workspace/furnish"
	"github.com/surehand-dev/surehand/runner/internal/workspace/namespaces"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

var (
	systemFolders = strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /gnu/store
		/var/lib/alternatives /var/lib/dpkg /var/lib/gems /var/lib/ghc /var/lib/texmf /var/cache/fontconfig`)

	// systemSettings are the parts of /etc that programs need to start, and that hold no credential.
	systemSettings = strings.Fields(`alternatives ld.so.* ld-musl-* localtime timezone locale.* *-release debian_version
		protocols services networks rpc gai.conf host.conf shells mime.types magic* terminfo inputrc fonts xml sgml texmf
		crypto-policies gnutls ssl/openssl.cnf pki/tls/openssl.cnf pki/tls/openssl.d pki/java pki/ca-trust/extracted
		java java-* java[0-9]* .java jvm* maven/m2.conf maven/logging m2.conf groovy python* perl php php.ini php.d R mono dotnet
		ImageMagick* chromium* postgresql-common/user_clusters`)

	// systemCredentials are where a machine's own toolchains keep theirs, with what stands in for each.
	systemCredentials = map[string]string{"/usr/etc/npmrc": "", "/usr/local/etc/npmrc": "", "/usr/local/etc/gitconfig": "", "/usr/pip.conf": "",
		"/usr/local/pip.conf": "", "/usr/share/maven/conf/settings.xml": "<settings/>\n"}
)

func (s *survey) system() {
	for _, path := range systemFolders {
		s.readOnly(path)
	}
	entries, _ := os.ReadDir("/etc") // one listing serves all the patterns
	for _, pattern := range systemSettings {
		if strings.Contains(pattern, "/") {
			s.readOnly("/etc/" + pattern)
			continue
		}
		for _, entry := range entries {
			if matched, _ := filepath.Match(pattern, entry.Name()); matched {
				s.readOnly("/etc/" + entry.Name())
			}
		}
	}
	for path, content := range systemCredentials {
		if real, err := filepath.EvalSymlinks(path); err == nil && s.isShown(real) {
			s.Files[real] = []byte(content)
		}
	}
	for _, path := range furnish.SystemBundles {
		if content, err := os.ReadFile(path); err == nil { // the worker adds to them
			s.Files[path] = content
		}
	}
	uid, gid := namespaces.User()
	s.Files["/etc/passwd"] = fmt.Appendf(nil, "%s:x:%d:%d::%s:/bin/bash\nroot:x:0:0:root:/root:/bin/sh\nnobody:x:65534:65534:nobody:/:/bin/false\n", s.userName(), uid, gid, s.Home)
	s.Files["/etc/group"] = fmt.Appendf(nil, "%s:x:%d:\nroot:x:0:\nnogroup:x:65534:\n", s.userName(), gid)
	s.Files["/etc/nsswitch.conf"] = []byte("passwd: files\ngroup: files\nhosts: files dns\nservices: files\nprotocols: files\n")
	s.Files["/etc/hosts"] = []byte("::1\tlocalhost ip6-localhost ip6-loopback\n")
}

func (s *survey) readOnly(path string) {
	if real, found := s.reach(path); found && !s.isShown(real) {
		s.ReadOnly = append(s.ReadOnly, real)
	}
}

func (s *survey) userName() string {
	name := s.Variables["USER"]
	if name == "" || name == "root" || strings.ContainsAny(name, ":\n") {
		return furnish.User
	}
	return name
}

// variables leaves out those that name the machine's network, certificates and git settings, of which the sandbox has its own.
func (s *survey) variables() process.Variables {
	all := process.Variables{}
	maps.Copy(all, s.Inherited)
	maps.DeleteFunc(all, func(name, _ string) bool {
		return strings.HasSuffix(strings.ToUpper(name), "_PROXY") || strings.HasPrefix(name, "GIT_") || strings.HasPrefix(name, "SSL_") ||
			slices.Contains([]string{"REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"}, name)
	})
	maps.Copy(all, s.env)
	maps.Copy(all, process.Variables{"HOME": s.Home, "USER": s.userName(), "LOGNAME": s.userName(),
		"TMPDIR": "/tmp", "PATH": cmp.Or(all["PATH"], "/usr/local/bin:/usr/bin:/bin")})
	return all
}
