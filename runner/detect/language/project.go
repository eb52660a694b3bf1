package language

import (
	"cmp"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

// project is one folder with a manifest, as its language's reader fills it in. File names are taken from that folder.
type project struct {
	survey   *survey
	language language
	dir      string
	wanted   []source.Toolchain

	// manifest is the origin of the steps, from the repository's root.
	manifest string
	// workspace is set when the steps cover the language's projects in the folders below.
	workspace bool
	// uses leads from a dependency, in lower case, to the file that names it.
	uses map[string]string
	// untested says why there is no test step.
	untested string
	found    source.Environment
	bytes    int64
}

func (p *project) path(name string) string { return path.Join(p.dir, name) }
func (p *project) has(name string) bool    { return p.survey.Has(p.path(name)) }
func (p *project) text(name string) string { return p.survey.Text(p.path(name)) }

// start returns the first lines of a file that may be too large to read whole.
func (p *project) start(name string) string {
	file, err := p.survey.Open(p.path(name))
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 1<<10))
	return string(start)
}

// first returns the first of the files that exists, or "".
func (p *project) first(names list) string {
	for _, name := range names.all() {
		if p.has(name) {
			return name
		}
	}
	return ""
}

// texts joins the files that exist.
func (p *project) texts(names list) (text string) {
	for _, name := range names.all() {
		text += p.text(name) + "\n"
	}
	return text
}

// claim takes the first of the files that exists as the manifest.
func (p *project) claim(names list) bool {
	name := p.first(names)
	p.manifest = p.path(name)
	return name != ""
}

// find lists the project's own files, at any depth, whose names match one of the patterns.
func (p *project) find(patterns list) (names []string) {
	all := patterns.all()
	for _, f := range p.survey.files {
		if inside(p.dir, f.path) && matchesAny(all, path.Base(f.path)) {
			names = append(names, strings.TrimPrefix(f.path[len(p.dir):], "/"))
		}
	}
	return names
}

// members lists the manifests in the folders below.
func (p *project) members(patterns list) []string {
	names := slices.DeleteFunc(p.find(patterns), func(name string) bool { return !strings.Contains(name, "/") })
	return names[:min(len(names), maxProjectsRead)]
}

func (p *project) step(dir, run string) source.Step {
	if dir == "." {
		dir = ""
	}
	return source.Step{Run: run, Dir: dir, Language: p.language.name, From: p.manifest}
}

func (p *project) setup(run string) { p.found.Setup = append(p.found.Setup, p.step(p.dir, run)) }
func (p *project) test(run string)  { p.testIn("", run) }

func (p *project) testIn(dir, run string) {
	p.found.Tests = append(p.found.Tests, p.step(p.path(dir), run))
}

// provide installs a program, once for all projects.
func (p *project) provide(program string) {
	if run, _ := Provide(program); run != "" {
		p.found.Setup = append(p.found.Setup, p.step("", run))
	}
}

func (p *project) install(from string, packages list) {
	for _, name := range packages.all() {
		p.found.Packages = append(p.found.Packages, source.Found[string]{Value: name, From: from})
	}
}

func (p *project) setVariable(name, value string) {
	p.found.Env = append(p.found.Env, source.Variable{Name: name, Value: value, From: p.manifest})
}

func (p *project) doubt(where, text string) {
	p.found.Doubts = append(p.found.Doubts, source.Remark{Where: where, Text: text})
}

// use notes the dependencies that a file names.
func (p *project) use(file string, names ...string) {
	from := p.path(file)
	for _, name := range names {
		name = strings.ToLower(name)
		p.uses[name] = cmp.Or(p.uses[name], from)
	}
}

// useWords is for a manifest that is a program: any word outside its comments may be a dependency.
func (p *project) useWords(file string) {
	p.use(file, strings.FieldsFunc(code(p.text(file)), func(r rune) bool { return !inName(r) })...)
}

func (p *project) usesAny(names list) bool {
	return slices.ContainsFunc(names.all(), func(name string) bool { return p.uses[name] != "" })
}

// followDependencies adds what the dependencies need: packages, tags or Docker.
func (p *project) followDependencies() {
	for _, name := range slices.Sorted(maps.Keys(p.uses)) {
		from := p.uses[name]
		for _, row := range p.language.packages {
			if row.keys.has(name) {
				p.install(from, row.values)
			}
		}
		if p.language.needTags.has(name) {
			p.found.History = source.Found[bool]{Value: true, From: from}
		}
		if list("testcontainers ory/dockertest pytest-docker").within(name) && len(p.found.Doubts) == 0 {
			p.doubt(from, "its tests start containers, and there is no Docker in the sandbox")
		}
	}
}

// code drops the lines that are comments.
func code(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		start := strings.TrimSpace(line)
		if !strings.HasPrefix(start, "#") && !strings.HasPrefix(start, "//") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func inName(r rune) bool {
	return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-", r))
}

// quote makes one shell word of a repository's text.
func quote(word string) string {
	if word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !inName(r) && r != '/' && r != ':' }) {
		return word
	}
	return text.ShellWord(word)
}
