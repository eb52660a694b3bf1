package language

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

const pythonManifests list = "pyproject.toml setup.py setup.cfg Pipfile requirements.txt manage.py"

func python() language {
	return language{
		name: source.Python, extensions: "py pyx", manifests: pythonManifests, read: readPython,
		versionFiles: ".python-version .python-version-default runtime.txt", aliases: "python",
		image: func(version string) string {
			return "python:" + choose(version, "3.13 3.12 3.11 3.10 3.9 3.8 3.7 3.6").String()
		},
		packages: table{
			{"psycopg psycopg2 psycopg-c", "libpq-dev"},
			{"mysqlclient", "default-libmysqlclient-dev"},
			{"pycurl", "libcurl4-openssl-dev libssl-dev"},
			{"python-ldap django-auth-ldap", "libldap2-dev libsasl2-dev"},
			{"xmlsec python3-saml", "libxmlsec1-dev"},
			{"pygraphviz", "graphviz libgraphviz-dev"},
			{"pyaudio", "portaudio19-dev"},
			{"pyodbc", "unixodbc-dev"},
			{"python-magic", "libmagic-dev"},
			{"pyenchant", "libenchant-2-dev"},
			{"opencv-python opencv-contrib-python", "libgl1"},
			{"dbus-python", "libdbus-1-dev"},
		},
		needTags: "setuptools-scm hatch-vcs flit-scm versioneer versioningit dunamai poetry-dynamic-versioning uv-dynamic-versioning setuptools-git-versioning pbr",
		programs: "python python3 pip pip3 uv uvx poetry pdm pipenv hatch tox nox coverage manage.py", recognize: recognizePython,
		testers: "pytest py.test unittest nose2", linters: "ruff flake8 black isort mypy pyright pylint pre-commit bandit codespell ty",
	}
}

func readPython(p *project) bool {
	// Inside a package, setup.py is a module like any other.
	if p.dir != "" && p.has("__init__.py") && p.first("pyproject.toml manage.py") == "" {
		return false
	}
	tests := p.find("test*.py *_test.py")
	// Scripts with tests and no manifest are a project too.
	if !p.claim(pythonManifests) {
		if p.survey.main != source.Python {
			return false
		}
		p.manifest = cmp.Or(firstOf(tests), firstOf(p.find("*.py")))
	}
	py := newPythonProject(p)
	if !py.installable() && !py.standsAlone() {
		return false
	}
	p.need(source.Python, py.version())
	if p.usesAny("maturin setuptools-rust") {
		p.need(source.Rust, "")
	}
	run := py.install()
	if len(tests) == 0 && p.survey.main != "" && !py.mentionsPytest() {
		return true
	}
	p.test(py.before(run) + run + py.suite(tests))
	return true
}

// standsAlone reports whether a folder with nothing to install is a project. Often its pyproject.toml only sets up tools,
// or gathers the projects below it.
func (py *pythonProject) standsAlone() bool {
	below := slices.ContainsFunc(py.find(pythonManifests), func(name string) bool { return path.Dir(name) != "." })
	return !below && (py.survey.main == source.Python || py.survey.main == "" && !py.has("package.json"))
}

func (py *pythonProject) pytestSettings() string {
	return py.texts("pyproject.toml setup.cfg tox.ini pytest.ini .pytest.ini pytest.toml")
}

func (py *pythonProject) mentionsPytest() bool {
	return py.usesAny("pytest pytest-django pytest-cov") || strings.Contains(py.pytestSettings(), "pytest") || len(py.find("conftest.py")) > 0
}

// needsUnittest reports whether unittest finds all that pytest would, and more: pytest ignores the tests that load_tests adds.
func (py *pythonProject) needsUnittest() (adds bool) {
	tests := py.find("test*.py *_test.py")
	if py.mentionsPytest() || len(tests) > maxProjectsRead {
		return false
	}
	for _, name := range tests {
		if !strings.HasPrefix(name, "tests/test") || path.Dir(name) != "tests" {
			return false
		}
		content := "\n" + py.text(name)
		if strings.Contains(content, "pytest") || strings.Contains(content, "\ndef test") {
			return false
		}
		adds = adds || strings.Contains(content, "\ndef load_tests(")
	}
	return adds
}

// before returns what the check must do ahead of the tests.
func (py *pythonProject) before(run string) (commands string) {
	// Compiled code would otherwise stay as setup built it, whatever the change.
	if py.rebuild != "" && len(py.compiled) > 0 {
		commands = py.rebuild + " && "
	}
	// Each check has an empty database, and these tests do not make their own tables.
	fixtures := py.texts("conftest.py tests/conftest.py app/tests/conftest.py")
	if py.has("alembic.ini") && py.usesAny("psycopg psycopg2 psycopg2-binary asyncpg") && strings.Contains(fixtures, "engine") && !list("create_all alembic sqlite").within(fixtures) {
		commands += run + "alembic upgrade head && "
	}
	return commands
}

func (py *pythonProject) suite(tests []string) string {
	script := py.first("runtests.py tests/runtests.py")
	switch {
	case py.has("manage.py") && !py.usesAny("pytest-django"):
		return "python manage.py test"
	case script != "" && !py.mentionsPytest():
		return "python " + script
	case !py.hasPytest && py.has("tests") && !py.has("tests/__init__.py"):
		return "python -m unittest discover -s tests"
	case !py.hasPytest:
		return "python -m unittest"
	case list("testpaths doctest python_files").within(py.pytestSettings()) || len(tests) == 0:
		return "python -m pytest"
	case len(tests) == 1 && list("test.py tests.py").has(tests[0]):
		return "python -m pytest " + tests[0]
	}
	// Left to itself, pytest also collects the tests of examples, whose dependencies are not installed.
	folder, _, _ := strings.Cut(tests[0], "/")
	elsewhere := slices.ContainsFunc(tests, func(name string) bool { return !inside(folder, name) })
	if !elsewhere && py.first("examples example samples benchmarks docs_src") != "" {
		return "python -m pytest " + quote("./"+folder)
	}
	return "python -m pytest"
}

func recognizePython(c command) verdict {
	const valued list = `--with --with-requirements --python -p --group --only-group --no-group --extra --package --from --directory --project
		--env-file --resolution -W -X --source --rcfile --include --omit`
	verb, rest := c.subcommand(valued)
	switch {
	case c.program == "manage.py":
		return c.is(verbs{test: "test", build: "migrate collectstatic compilemessages compress", lint: "check makemigrations"}.kind(verb))
	case c.program == "tox" || c.program == "nox":
		return c.is(sessionKind(c.option("-e -s --session")))
	case c.program == "hatch" && verb == "run":
		return c.is(Unknown)
	case strings.HasPrefix(c.program, "python") && path.Base(verb) == "runtests.py":
		return c.is(Test)
	case strings.HasPrefix(c.program, "python") && verb == "venv":
		return c.is(Install)
	case strings.HasPrefix(c.program, "python"), c.program == "uvx":
		return c.run(c.operands(valued))
	case verb == "run":
		return c.run(rest.operands(valued))
	case c.program == "coverage":
		return c.is(harmless)
	case verb == "pip":
		verb, _ = rest.subcommand("")
	}
	return c.is(verbs{install: "install sync venv", test: "test", lint: "check lock fmt", publish: "publish"}.kind(verb))
}

// sessionKind judges an environment of tox or a session of nox. With none or several, they run a matrix.
func sessionKind(name string) Kind {
	kind := byName(name)
	switch {
	case strings.Contains(name, ","):
		return Unknown
	case kind == Unknown && match(name, `^(py|py?3\.?\d+|3\.\d+)(?:$|-)`) != "":
		return Test
	}
	return kind
}
