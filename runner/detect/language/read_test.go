package language

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

type tree map[string]string

func (t tree) files() *source.Files {
	fsys := fstest.MapFS{}
	for name, text := range t {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return &source.Files{FS: fsys}
}

// windows is the same tree with a byte order mark, CRLF and a blank line in each file.
func (t tree) windows() tree {
	changed := tree{}
	for name, text := range t {
		changed[name] = "\ufeff" + strings.ReplaceAll(text+"\n\n", "\n", "\r\n")
	}
	return changed
}

func kB(n int) string { return strings.Repeat("x", n<<10) }

// summary is "images | setup | tests", followed by whatever else was found.
func summary(files *source.Files, wanted ...source.Toolchain) string {
	env := Read(files, wanted)
	steps := func(steps []source.Step) string {
		var runs []string
		for _, step := range steps {
			runs = append(runs, strings.TrimPrefix(step.Dir+"> "+step.Run, "> "))
		}
		return strings.Join(runs, "; ")
	}
	var images []string
	for _, toolchain := range env.Toolchains {
		images = append(images, Image(toolchain))
	}
	text := strings.Join(images, " ") + " | " + steps(env.Setup) + " | " + steps(env.Tests)
	for _, program := range []string{"pnpm", "composer", "mix"} {
		setup, _ := Provide(program)
		text = strings.ReplaceAll(text, setup, "GET")
	}
	if env.Image.Value != "" {
		text += " image:" + env.Image.Value
	}
	if env.History.Value {
		text += " history"
	}
	for _, found := range env.Packages {
		text += " apt:" + found.Value
	}
	for _, remark := range env.PassedOver {
		text += " passed:" + remark.Where
	}
	for _, remark := range env.Doubts {
		text += " doubt:" + remark.Where
	}
	for _, remark := range files.Unreadable {
		text += " unreadable:" + remark.Where
	}
	return text
}

const (
	jest       = `{"scripts":{"test":"jest"}}`
	npmInstall = "npm install --no-package-lock"
)

var readCases = []struct {
	name string
	tree tree
	want string
}{
	{"nothing", tree{"README.md": ""}, " |  | "},
	{"go", tree{"go.mod": "module x\ngo 1.22\ntoolchain go1.25.1"}, "golang:1.25 | go mod download | go test ./..."},
	{"old go", tree{"go.mod": "module x\ngo 1.13"}, "golang:1.26 | go mod download | go test ./..."},
	{"go.work", tree{"go.work": "go 1.24\nuse (\n./a\n./b\n./examples/c\n)", "a/go.mod": "module a", "b/go.mod": "module b", "examples/c/go.mod": "module c"},
		"golang:1.24 | go mod download | go test ./a/... ./b/..."},
	{"two go modules", tree{"go.mod": "module x", "x.go": kB(9), "sdk/go.mod": "module s", "sdk/s.go": kB(3), "tiny/go.mod": "module t"},
		"golang:1.26 | go mod download; sdk> go mod download | go test ./...; sdk> go test ./... passed:tiny/go.mod"},
	{"docker", tree{"go.mod": "module x\nrequire github.com/testcontainers/testcontainers-go v0.30.0"}, "golang:1.26 | go mod download | go test ./... doubt:go.mod"},
	{"docker of a dependency", tree{"go.mod": "module x\nrequire github.com/testcontainers/testcontainers-go v0.30.0 // indirect"}, "golang:1.26 | go mod download | go test ./..."},
	{"suite in a module of its own", tree{"go.mod": "module x", "tests/go.mod": "module t", "tests/a_test.go": "x"}, "golang:1.26 | go mod download | go test ./... doubt:tests/go.mod"},
	{"package.json that marks a folder", tree{"package.json": jest, "src/package.json": `{"type":"module"}`, "src/a.js": kB(9)}, "node:22 | " + npmInstall + " | npm test"},
	{"module named setup.py", tree{"setup.py": "", "a/__init__.py": "", "a/setup.py": kB(9), "a/test_a.py": "x"}, "python:3.13 | pip install -e .; pip install pytest | python -m pytest"},
	{"compiled member", tree{"pyproject.toml": "[project]\n[tool.uv.workspace]", "uv.lock": "", "core/pyproject.toml": "[project]\nname='core'\n[build-system]\nrequires=['maturin']", "conftest.py": "x"},
		"python:3.13 rust:1 | pip install uv; uv sync --frozen --all-packages | uv sync --frozen --all-packages --reinstall-package core && uv run --no-sync python -m pytest"},
	{"tools in package.json", tree{"go.mod": "module x", "x.go": kB(20), "package.json": jest, "x.js": kB(1), "vendor/big.js": kB(90)},
		"golang:1.26 | go mod download | go test ./... passed:package.json"},
	{"two languages", tree{"server/go.mod": "module x", "server/x.go": kB(5), "web/package.json": jest, "web/x.ts": kB(9), ".tool-versions": "golang 1.23.4\nnodejs 20.1.0", "examples/a/Cargo.toml": ""},
		"node:20 golang:1.23 | web> " + npmInstall + "; server> go mod download | web> npm test; server> go test ./..."},
	{"most code untested", tree{"a/package.json": jest, "a/a.js": kB(2), "b/package.json": "{}", "b/b.js": kB(1), "c.js": kB(20)},
		"node:22 | a> " + npmInstall + " | a> npm test passed:b/package.json doubt:a/package.json"},

	{"cargo workspace", tree{"Cargo.toml": "[workspace]\nmembers=['a']\n[build-dependencies]\ncmake='1'", "a/Cargo.toml": "", "rust-toolchain.toml": "[toolchain]\nchannel='1.85.0'"},
		"rust:1.85.0 | cargo fetch | cargo test --workspace apt:cmake"},
	{"crate", tree{"Cargo.toml": "[package]\nrust-version='1.56'", "rust-toolchain": "nightly-2025-01-01"}, "rust:1 | cargo fetch | cargo test"},

	{"npm", tree{"package.json": jest, "package-lock.json": "", ".nvmrc": "v20.11.0"}, "node:20 | npm ci | npm test"},
	{"odd engines", tree{"package.json": `{"engines":["node"],"scripts":{"test":"node test/run.js"}}`}, "node:22 | " + npmInstall + " | npm test"},
	{"react", tree{"package.json": `{"scripts":{"test":"react-scripts test"}}`}, "node:22 | " + npmInstall + " | CI=true npm test"},
	{"browsers", tree{"package.json": `{"scripts":{"test":"npm run e","e":"playwright test"}}`}, "node:22 | " + npmInstall + " |  passed:package.json"},
	{"browser behind a wrapper", tree{"package.json": `{"scripts":{"test":"npm run test:mocha && npm run test:karma","test:mocha":"node w.js mocha","test:karma":"node w.js karma"}}`},
		"node:22 | " + npmInstall + " | npm run test:mocha"},
	{"browser in vitest's config", tree{"package.json": `{"scripts":{"test":"vitest","test:node":"vitest --project node"}}`, "vitest.config.ts": "browser: {\n enabled: true }"},
		"node:22 | " + npmInstall + " | npm run test:node"},
	{"unit script", tree{"package.json": `{"packageManager":"pnpm@10.1.0","scripts":{"test":"vitest","test-unit":"vitest --project unit","test-e2e":"vitest --project e2e"}}`, "pnpm-lock.yaml": ""},
		"node:22 | GET; pnpm install --frozen-lockfile | pnpm run test-unit"},
	{"old pnpm", tree{"package.json": jest, "pnpm-lock.yaml": "lockfileVersion: '6.0'\n" + kB(2000)}, "node:22 | npm install --global pnpm@8; pnpm install --frozen-lockfile | pnpm test"},
	{"yarn workspace", tree{"package.json": `{"packageManager":"yarn@4.1.0","workspaces":{"packages":["p/*"]}}`, "yarn.lock": "", "p/a/package.json": jest, "p/b/package.json": "{}"},
		"node:22 | GET; yarn install --immutable | p/a> yarn test"},
	{"members import built files", tree{"package.json": `{"workspaces":["a"],"scripts":{"build":"tsc -b","test":"vitest"}}`, "a/package.json": `{"main":"./dist/index.js"}`},
		"node:22 | " + npmInstall + " | npm run build && npm test"},
	{"bun", tree{"package.json": "{}", "bun.lock": "", "a.test.ts": "x"}, "oven/bun:1 node:22 | bun install --frozen-lockfile | bun test apt:git"},
	{"deno", tree{"deno.jsonc": "// tasks\n{\"tasks\":{\"test\":\"deno test -A\",}}"}, "denoland/deno:debian | deno install | deno task test apt:git"},

	{"uv", tree{"pyproject.toml": "[project]\nname='a'\nrequires-python='>=3.9,<3.12'\n[build-system]\nrequires=['hatch-vcs']\n[dependency-groups]\ntests=['pytest',{include-group='x'}]", "uv.lock": ""},
		"python:3.11 | pip install uv; uv sync --frozen --group tests | uv run --no-sync python -m pytest history"},
	{"uv member", tree{"pyproject.toml": "[tool.uv.workspace]", "uv.lock": "", "mise.toml": "[tools]\npython={version='3.12'}", "api/pyproject.toml": "[project]\nname='a'", "api/tests/test_a.py": "x"},
		"python:3.12 | pip install uv; api> uv sync --frozen | api> uv run --no-sync python -m unittest discover -s tests"},
	{"poetry", tree{"pyproject.toml": "[tool.poetry.dependencies]\npython='^3.14'\n[tool.poetry.group.test.dependencies]\npytest='*'"},
		"python:3.14 | pip install poetry; poetry install --no-interaction --with test | poetry run python -m pytest"},
	{"pdm", tree{"pyproject.toml": "[project]\n[tool.pdm.dev-dependencies]\nqa=['pytest']", "pdm.lock": ""}, "python:3.13 | pip install pdm; pdm install --frozen-lockfile --group qa | pdm run python -m pytest"},
	{"pipenv", tree{"Pipfile": "[dev-packages]\npytest='*'\n[requires]\npython_version = \"3.10\""},
		`python:3.10 | pip install pipenv; pipenv install --dev --python "$(command -v python)" | pipenv run python -m pytest`},
	{"extra", tree{"pyproject.toml": "[project.optional-dependencies]\ntest=['pytest>=8']\ndocs=['x']", "tests/test_a.py": "x", "examples/test_b.py": "x"},
		"python:3.13 | pip install -e '.[test]' | python -m pytest ./tests"},
	{"tox", tree{"setup.py": "", "tox.ini": "[testenv]\ndeps =\n  mock>=1\n  py38: old\ncommands = pytest", "test_a.py": "x"},
		"python:3.13 | pip install -e .; pip install pytest 'mock>=1' | python -m pytest"},
	{"load_tests", tree{"setup.py": "", "tests/__init__.py": "", "tests/test_a.py": "def load_tests(*given): pass"}, "python:3.13 | pip install -e . | python -m unittest"},
	{"load_tests beside plain functions", tree{"setup.py": "", "tests/test_a.py": "def load_tests(*given): pass", "tests/test_b.py": "def test_b(): pass"},
		"python:3.13 | pip install -e .; pip install pytest | python -m pytest"},
	{"django", tree{"manage.py": "x", "requirements.txt": "Django\npsycopg==3\n# testcontainers", "app/tests.py": "x"}, "python:3.13 | pip install -r requirements.txt | python manage.py test apt:libpq-dev"},
	{"extension", tree{"pyproject.toml": "[build-system]\nrequires=['maturin']", "test_a.py": "x"},
		"python:3.13 rust:1 | pip install -e .; pip install pytest | pip install --no-deps -e . && python -m pytest"},
	{"python only for tools", tree{"package.json": jest, "pyproject.toml": "[tool.ruff]"}, "node:22 | " + npmInstall + " | npm test"},

	{"maven", tree{"pom.xml": `<?xml version="1.0" encoding="ISO-8859-1"?><project><name>&oslash;</name></project>`, ".sdkmanrc": "java=11.0.2-tem", "src/main/java/com/example/A.java": "x"},
		"maven:3-eclipse-temurin-11 | mvn -B -q dependency:go-offline | mvn -B test"},
	{"release is not the JDK", tree{"pom.xml": "<project><modules><module>a</module></modules><release>8</release><requireJavaVersion><version>[17,22)</version></requireJavaVersion></project>", "a/pom.xml": ""},
		"maven:3-eclipse-temurin-17 | mvn -B -q -DskipTests package | mvn -B package"},
	{"old gradle", tree{"build.gradle": "", "gradlew": "", "gradle/wrapper/gradle-wrapper.jar": "", "gradle/wrapper/gradle-wrapper.properties": "distributionUrl=gradle-6.9-bin.zip"},
		"maven:3-eclipse-temurin-11 | bash gradlew --no-daemon testClasses | bash gradlew --no-daemon test"},
	{"JDK in the catalog", tree{"build.gradle": "jvmToolchain(libs.versions.jdk)", "gradlew": "", "gradle/libs.versions.toml": `jdk = "25"`},
		"maven:3-eclipse-temurin-25 | bash gradlew --no-daemon testClasses | bash gradlew --no-daemon test"},
	{"gradle with no wrapper", tree{"build.gradle.kts": "kotlin { jvmToolchain(17) }"}, "maven:3-eclipse-temurin-17 | gradle --no-daemon testClasses | gradle --no-daemon test image:gradle:jdk17"},

	{"rspec", tree{"Gemfile": "ruby '3.2.1'", ".rspec": ""}, "ruby:3.2.1 | bundle install | bundle exec rspec"},
	{"rails", tree{"Gemfile": "gem 'pg'\ngem 'jsbundling-rails'\n# gem 'rugged'", "config/application.rb": kB(1), "config/database.yml": "", "package.json": "{}"},
		"ruby:3.4 node:22 | bundle install; " + npmInstall + " | bundle exec rails db:test:prepare && bundle exec rails test apt:libpq-dev passed:package.json"},
	{"gemfile for a site", tree{"Gemfile": "gem 'jekyll'", "package.json": jest, "a.js": kB(1)}, "node:22 | " + npmInstall + " | npm test passed:Gemfile"},
	{"elixir", tree{"mix.exs": `elixir: "~> 1.15"`, "lib/a.ex": kB(20), "package.json": jest, "js/a.js": kB(2)},
		"elixir:1.18 | GET; mix deps.get; MIX_ENV=test mix deps.compile | mix test passed:package.json"},
	{"php", tree{"composer.json": `{"require":{"php":"^7.2","ext-intl":"*"}}`, "phpunit.xml.dist": ""},
		"php:7.4 | docker-php-ext-install intl; GET; composer install --no-interaction --no-progress | vendor/bin/phpunit apt:git apt:unzip apt:libicu-dev"},
	{"dotnet", tree{
		"global.json": `{"sdk":{"version":"9.0.100","rollForward":"latestFeature"}}`, "src/A/A.csproj": `<Project><ItemGroup><PackageReference Include="MinVer"/></ItemGroup></Project>`,
		"test/A.Tests/A.Tests.csproj":                       "<Project><PropertyGroup><TargetFrameworks>net48;net8.0;net9.0</TargetFrameworks></PropertyGroup></Project>",
		"test/A.PerformanceTests/A.PerformanceTests.csproj": "<Project/>"},
		"mcr.microsoft.com/dotnet/sdk:9.0 | dotnet restore ./test/A.Tests/A.Tests.csproj | test/A.Tests> dotnet test --framework net9.0 history passed:test/A.PerformanceTests/A.PerformanceTests.csproj"},
	{"cmake", tree{"CMakeLists.txt": "option(A_BUILD_TESTS \"\" OFF)\noption(A_CUDA_TEST \"\" OFF)\nenable_testing()", "a.cc": "x"},
		`buildpack-deps:trixie | cmake -S . -B build -DA_BUILD_TESTS=ON && echo '*' > build/.gitignore | cmake --build build --parallel "$(nproc)" && ctest --test-dir build --output-on-failure --no-tests=error apt:cmake`},
	{"make", tree{"Makefile": "all: a.o\ncheck: all\n\t./t", "a.c": "x"}, `buildpack-deps:trixie |  | make -j"$(nproc)" && make check`},
}

func TestRead(t *testing.T) {
	for _, c := range readCases {
		t.Run(c.name, func(t *testing.T) {
			for _, files := range []tree{c.tree, c.tree.windows()} {
				if got := summary(files.files()); got != c.want {
					t.Fatalf("\n got %s\nwant %s", got, c.want)
				}
			}
		})
	}
}

func TestABrokenManifestIsNamed(t *testing.T) {
	for _, name := range list("go.mod go.work Cargo.toml package.json deno.json pyproject.toml pom.xml composer.json a.csproj").all() {
		if got := summary(tree{name: "<a \"[{"}.files()); !strings.HasSuffix(got, "unreadable:"+name) {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestEndlessNestingIsRefused(t *testing.T) {
	for name, text := range (tree{"Cargo.toml": "a=" + strings.Repeat("[", 900_000), "package.json": strings.Repeat("[", 900_000), "pom.xml": strings.Repeat("<a>", 300_000)}) {
		if got := summary(tree{name: text}.files()); !strings.HasSuffix(got, "unreadable:"+name) {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestAnEarlierSourceOutranksAVersionFile(t *testing.T) {
	got := summary(tree{"package.json": jest, ".nvmrc": "18"}.files(), source.Toolchain{Language: source.Node, Version: "24.x"})
	if !strings.HasPrefix(got, "node:24 ") {
		t.Error(got)
	}
}

func TestOnlyTheLargestProjectsAreTaken(t *testing.T) {
	files := tree{}
	for i := range maxProjectsTaken + 2 {
		files[fmt.Sprint(i, "/go.mod")], files[fmt.Sprint(i, "/a.go")] = "module a", kB(10+i)
	}
	if env := Read(files.files(), nil); len(env.Tests) != maxProjectsTaken || env.Tests[0].Dir != "9" || len(env.PassedOver) != 2 {
		t.Errorf("%+v", env)
	}
}

func TestMainLanguage(t *testing.T) {
	for want, files := range map[source.Language]tree{
		"":            {"README.md": kB(1)},
		source.Go:     {"a.go": kB(1), "node_modules/a/a.js": kB(9), "a.min.js": kB(9), "docs/a.py": kB(9)},
		source.Java:   {"src/main/kotlin/com/example/A.kt": kB(2), "a.py": kB(1)},
		source.Python: {"a.py": kB(1), "lib/a.c": kB(9), ".gitattributes": "lib/** linguist-vendored"},
		source.Ruby:   {"a.rb": kB(2), "a.tsx": kB(4)},
		source.Bun:    {"a.ts": kB(1), "bun.lock": ""},
	} {
		if got := Main(files.files()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
