package language

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

func golang() language {
	return language{
		name: source.Go, extensions: "go", manifests: "go.mod go.work", read: readGo,
		versionFiles: ".go-version", aliases: "go golang", image: goImage,
		packages: table{
			{"github.com/google/gopacket github.com/gopacket/gopacket", "libpcap-dev"},
			{"github.com/proglottis/gpgme", "libgpgme-dev"},
			{"github.com/seccomp/libseccomp-golang", "libseccomp-dev"},
			{"github.com/davidbyttow/govips/v2 github.com/h2non/bimg", "libvips-dev"},
			{"fyne.io/fyne/v2 github.com/go-gl/glfw/v3.3/glfw", "libgl1-mesa-dev xorg-dev"},
		},
		programs: "go", recognize: recognizeGo,
		testers: "gotestsum", linters: "golangci-lint staticcheck gofmt goimports gofumpt golint revive govulncheck",
	}
}

func goImage(version string) string {
	if version == "oldstable" {
		version = "1.25"
	}
	return "golang:" + choose(version, "1.26 1.25 1.24 1.23 1.22 1.21").String()
}

func readGo(p *project) bool {
	if !p.claim("go.work go.mod") {
		return false
	}
	modules, minor := []string{"."}, 0
	if p.has("go.work") {
		modules, minor = goWorkspace(p)
		p.workspace = true
	}
	var patterns []string
	for _, dir := range modules {
		minor = max(minor, goModule(p, path.Join(dir, "go.mod")))
		patterns = append(patterns, quote(strings.Replace("./"+dir+"/...", "././", "./", 1)))
	}
	// Before 1.21 the go line names the language, not a toolchain.
	if minor < 21 {
		p.need(source.Go, "")
	} else {
		p.need(source.Go, (oneMajor + series(minor)).String())
	}
	if !p.workspace {
		doubtTestModule(p)
	}
	p.setup("go mod download")
	if len(patterns) > 0 {
		p.test("go test " + strings.Join(patterns, " "))
	}
	return true
}

// doubtTestModule notices a suite that is mostly in a module of its own. Those need servers or scripts, and ./... skips them.
func doubtTestModule(p *project) {
	module := p.first("tests/go.mod test/go.mod")
	if module == "" {
		return
	}
	tests := p.find("*_test.go")
	all := len(tests)
	if others := slices.DeleteFunc(tests, func(name string) bool { return inside(path.Dir(module), name) }); 2*len(others) < all {
		p.doubt(p.path(module), "most tests are in this module of their own, which go test ./... leaves out")
	}
}

func goWorkspace(p *project) (modules []string, minor int) {
	work, err := modfile.ParseWork("go.work", []byte(p.text("go.work")), nil)
	if err != nil {
		p.survey.CannotRead(p.manifest, err)
		return nil, 0
	}
	for _, use := range work.Use {
		dir := path.Clean(use.Path)
		if p.has(path.Join(dir, "go.mod")) && !asideFolders.hasAny(strings.Split(dir, "/")) {
			modules = append(modules, dir)
		}
	}
	return modules, goMinor(work.Syntax)
}

// goModule notes a module's direct dependencies, and returns the minor version of Go that it asks for.
func goModule(p *project, name string) int {
	module, err := modfile.ParseLax(name, []byte(p.text(name)), nil)
	if err != nil {
		p.survey.CannotRead(p.path(name), err)
		return 0
	}
	if module.Module != nil {
		p.use(name, module.Module.Mod.Path)
	}
	for _, required := range module.Require {
		if !required.Indirect {
			p.use(name, required.Mod.Path)
		}
	}
	return goMinor(module.Syntax)
}

func goMinor(file *modfile.FileSyntax) (minor int) {
	for _, statement := range file.Stmt {
		if line, ok := statement.(*modfile.Line); ok && len(line.Token) == 2 && list("go toolchain").has(line.Token[0]) {
			minor = max(minor, number(match(line.Token[1], `^(?:go)?1\.(\d\d?)`)))
		}
	}
	return minor
}

func recognizeGo(c command) verdict {
	verb, rest := c.subcommand("-C")
	runsNoSuite := func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return list("-bench -fuzz -c").has(name)
	}
	switch {
	case verb == "test" && slices.ContainsFunc(c.args, runsNoSuite):
		return c.is(Unknown)
	case verb == "mod":
		return c.is(verbs{install: "download", lint: "verify tidy"}.kind(firstOf(rest.args)))
	case verb == "tool" && firstOf(rest.args) == "cover", verb == "version", verb == "env", verb == "clean":
		return c.is(harmless)
	case verb == "tool":
		return c.run(rest.args)
	}
	return c.is(verbs{install: "get install", build: "build generate", test: "test", lint: "vet fmt"}.kind(verb))
}
