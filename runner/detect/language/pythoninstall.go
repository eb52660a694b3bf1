package language

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

type projectTable struct {
	Name         string
	Python       string `toml:"requires-python"`
	Dependencies []string
	Extras       map[string][]string `toml:"optional-dependencies"`
}

type pyproject struct {
	Project *projectTable
	Build   struct{ Requires []string } `toml:"build-system"`
	Groups  map[string][]any            `toml:"dependency-groups"`
	Tool    struct {
		Poetry *struct {
			Dependencies map[string]any
			Dev          map[string]any `toml:"dev-dependencies"`
			Group        map[string]struct{ Dependencies map[string]any }
		}
		UV struct {
			Dev       []string `toml:"dev-dependencies"`
			Workspace *struct{}
		}
		PDM struct {
			Dev     map[string][]string `toml:"dev-dependencies"`
			Version struct{ Source string }
		}
		Hatch struct {
			Envs map[string]struct {
				Dependencies []string
				Extra        []string `toml:"extra-dependencies"`
			}
		}
	}
}

// pythonProject works out what to install so that the tests can run.
type pythonProject struct {
	*project
	toml pyproject
	// extra and group hold the tests' dependencies, if any does.
	extra, group string
	hasPytest    bool
	// compiled are the packages with extensions, and rebuild compiles those again.
	compiled []string
	rebuild  string
}

func newPythonProject(p *project) *pythonProject {
	py := &pythonProject{project: p, toml: readTOML[pyproject](p, "pyproject.toml")}
	py.noteBuild("pyproject.toml", py.toml)
	if py.toml.Tool.UV.Workspace != nil {
		p.workspace = true
		members := slices.DeleteFunc(p.find("pyproject.toml"), func(name string) bool { return name == "pyproject.toml" })
		for _, name := range members[:min(len(members), maxProjectsRead)] {
			py.noteBuild(name, readTOML[pyproject](p, name))
		}
	}
	py.require("pyproject.toml", py.toml.Tool.UV.Dev)
	extras := py.setuptoolsExtras()
	if py.toml.Project != nil {
		py.require("pyproject.toml", py.toml.Project.Dependencies)
		maps.Copy(extras, py.toml.Project.Extras)
	}
	groups := map[string][]string{}
	maps.Copy(groups, py.toml.Tool.PDM.Dev)
	for name, entries := range py.toml.Groups {
		groups[name] = texts(entries, "")
	}
	if poetry := py.toml.Tool.Poetry; poetry != nil {
		py.require("pyproject.toml", slices.AppendSeq(slices.Collect(maps.Keys(poetry.Dependencies)), maps.Keys(poetry.Dev)))
		for name, group := range poetry.Group {
			groups[name] = slices.AppendSeq(groups[name], maps.Keys(group.Dependencies))
		}
	}
	py.extra, py.group = forTests(extras), forTests(groups)
	py.require("pyproject.toml", slices.Concat(extras[py.extra], groups[py.group]))
	if py.toml.Tool.PDM.Version.Source == "scm" {
		p.found.History = source.Found[bool]{Value: true, From: p.path("pyproject.toml")}
	}
	py.require("setup.py", matches(code(p.text("setup.py")), `\b(setuptools[_-]scm|versioneer|pbr|Cython|psycopg2|pycurl|mysqlclient)["'\s.>=]`))
	return py
}

func (py *pythonProject) noteBuild(file string, manifest pyproject) {
	py.require(file, manifest.Build.Requires)
	compiles := func(requirement string) bool {
		return list("maturin setuptools-rust cython pybind11 nanobind scikit-build-core").has(distribution(requirement))
	}
	if slices.ContainsFunc(manifest.Build.Requires, compiles) || strings.Contains(py.text(path.Join(path.Dir(file), "setup.py")), "ext_modules") {
		py.compiled = append(py.compiled, cmp.Or(manifest.Project, &projectTable{}).Name)
	}
}

// setuptoolsExtras finds the names of the extras in setup.py and setup.cfg that may be for tests.
func (py *pythonProject) setuptoolsExtras() map[string][]string {
	extras := map[string][]string{}
	_, script, _ := strings.Cut(strings.ToLower(py.text("setup.py")), "extras")
	_, section, _ := strings.Cut(py.text("setup.cfg"), "[options.extras_require]")
	section, _, _ = strings.Cut(section, "\n[")
	for _, name := range append(matches(script, `["'](tests?|testing|dev)["']\s*(?::|\]\s*=)`), matches(section, `(?m)^(tests?|testing|dev)\s*=`)...) {
		extras[name] = nil
	}
	return extras
}

// forTests picks the extra or group with the tests' dependencies.
func forTests(groups map[string][]string) string {
	names := slices.Sorted(maps.Keys(groups))
	for _, name := range list("tests test testing").all() {
		if slices.Contains(names, name) {
			return name
		}
	}
	for _, name := range append([]string{"dev"}, names...) {
		if slices.ContainsFunc(groups[name], func(requirement string) bool { return distribution(requirement) == "pytest" }) {
			return name
		}
	}
	if slices.Contains(names, "dev") {
		return "dev"
	}
	return ""
}

// distribution returns the normalized name at the start of a requirement.
func distribution(requirement string) string {
	name := strings.TrimSpace(requirement)
	if end := strings.IndexFunc(name, func(r rune) bool { return !inName(r) }); end >= 0 {
		name = name[:end]
	}
	return strings.ReplaceAll(strings.ToLower(name), "_", "-")
}

func (py *pythonProject) require(file string, requirements []string) {
	for _, requirement := range requirements {
		py.use(file, distribution(requirement))
	}
}

func (py *pythonProject) isPackage() bool {
	return py.toml.Project != nil || len(py.toml.Build.Requires) > 0 || py.has("setup.py")
}

func (py *pythonProject) installable() bool {
	return py.isPackage() || py.toml.Tool.Poetry != nil || py.first("Pipfile manage.py") != "" || len(py.requirementFiles()) > 0 ||
		py.has("uv.lock") && py.toml.Tool.UV.Workspace == nil
}

func (py *pythonProject) version() (declared string) {
	if py.toml.Project != nil {
		declared = py.toml.Project.Python
	}
	if py.toml.Tool.Poetry != nil {
		declared = cmp.Or(declared, firstOf(texts(py.toml.Tool.Poetry.Dependencies["python"], "version")))
	}
	return cmp.Or(declared, match(py.texts("setup.py setup.cfg Pipfile"), `(?m)\bpython_(?:requires|version)\s*=\s*["']?([<>=~\d][^"'\n]*)`))
}

// install adds the setup, and returns what goes before a command to run it among the installed packages.
func (py *pythonProject) install() (run string) {
	option := func(flag, name string) string {
		if name == "" {
			return ""
		}
		return " " + flag + " " + quote(name)
	}
	locked := func(dir string) bool { return py.survey.Has(path.Join(dir, "uv.lock")) }
	tool, command := "", ""
	switch {
	case py.has("uv.lock") || py.toml.Project != nil && slices.ContainsFunc(upward(py.dir), locked):
		tool, run = "uv", "uv run --no-sync "
		command = "uv sync --frozen" + option("--extra", py.extra) + option("--group", py.group)
		if py.toml.Tool.UV.Workspace != nil {
			command += " --all-packages"
		}
		py.rebuild = command
		for _, name := range py.compiled {
			py.rebuild += option("--reinstall-package", name)
		}
	case py.has("poetry.lock") || py.toml.Tool.Poetry != nil:
		tool, run = "poetry", "poetry run "
		command = "poetry install --no-interaction" + option("--extras", py.extra) + option("--with", py.group)
		py.rebuild = command
	case py.has("pdm.lock"):
		tool, run = "pdm", "pdm run "
		command = "pdm install --frozen-lockfile" + option("--group", py.extra) + option("--group", py.group)
	case py.has("Pipfile") && (py.has("Pipfile.lock") || !py.isPackage()):
		tool, run, command = "pipenv", "pipenv run ", `pipenv install --dev --python "$(command -v python)"`
		py.useWords("Pipfile")
	default:
		py.installWithPip()
		return ""
	}
	py.provide(tool)
	py.setup(command)
	py.hasPytest = py.mentionsPytest()
	return run
}

// requirementFiles returns the project's own, and then the one for its tests.
func (py *pythonProject) requirementFiles() []string {
	files := []string{py.first("requirements.txt requirements/base.txt"), py.first(`requirements-test.txt requirements-tests.txt requirements_test.txt
		test-requirements.txt test_requirements.txt requirements/test.txt requirements/tests.txt requirements/testing.txt tests/requirements.txt
		test/requirements.txt requirements-dev.txt requirements_dev.txt dev-requirements.txt dev_requirements.txt requirements/dev.txt
		requirements/development.txt requirements/local.txt`)}
	return slices.DeleteFunc(files, func(name string) bool { return name == "" })
}

func (py *pythonProject) installWithPip() {
	for _, name := range py.requirementFiles() {
		py.require(name, strings.Split(py.text(name), "\n"))
		py.setup("pip install -r " + name)
	}
	if py.isPackage() {
		target := "."
		if py.extra != "" {
			target += "[" + py.extra + "]"
		}
		py.setup("pip install -e " + quote(target))
		py.rebuild = "pip install --no-deps -e ."
	}
	// A dev group is mostly linters, so an extra for tests is enough.
	if py.toml.Groups[py.group] != nil && (py.extra == "" || py.group != "dev" || py.extra == "dev") {
		py.setup("pip install --upgrade pip && pip install --group " + quote(py.group))
	}
	py.hasPytest = !py.needsUnittest()
	if py.usesAny("pytest") || py.has("manage.py") {
		return
	}
	requirements := py.runnerDependencies()
	py.require(path.Base(py.manifest), requirements)
	packages := ""
	if py.hasPytest && !py.usesAny("pytest") {
		packages = " pytest"
	}
	for _, requirement := range requirements {
		packages += " " + quote(requirement)
	}
	if packages != "" {
		py.setup("pip install" + packages)
	}
}

// runnerDependencies returns those that only Hatch or tox would install. Lines with tox's conditions and options are left out.
func (py *pythonProject) runnerDependencies() []string {
	var lines []string
	for _, name := range []string{"hatch-test", "test", "default"} {
		if env := py.toml.Tool.Hatch.Envs[name]; lines == nil {
			lines = append(env.Dependencies, env.Extra...)
		}
	}
	if lines == nil {
		section := match(code(py.text("tox.ini"))+"\n[", `(?ms)^\[testenv\]\s*$(.*?)^\[`)
		lines = strings.Split(match(section, `(?m)^deps\s*=(.*(?:\n[ \t]+.*)*)`), "\n")
	}
	return matches(strings.Join(lines, "\n"), `(?m)^[ \t]*(\w[\w.\[\],<>=!~* -]*?)[ \t]*(?:#.*)?$`)
}
