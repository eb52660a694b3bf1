package language

import (
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

var scripted = tree{
	"package.json": `{"scripts":{"test":"npm run lint && npm run unit","unit":"cross-env A=1 nyc mocha","lint":"eslint .","build":"node build.js",
		"test:types":"tsc","e2e":"playwright test","all":"run-s unit e2e","ship":"jest && npm publish","loop":"npm run loop","dev":"jest --watch"}}`,
	"web/package.json": jest,
	"composer.json":    `{"scripts":{"test":["@unit"],"unit":"@php vendor/bin/phpunit"}}`,
	"deno.json":        `{"tasks":{"t":"deno test"}}`,
	"Makefile":         "GO ?= go\ntest: deps\n\t@$(GO) test \\\n\t./...\ndeps:\n\tgo mod download\nall: test\n\tgolangci-lint run\nodd:\n\tmystery && go test\nrelease:\n\tx\nloop: loop\n",
	"c/Makefile":       "a: a.c\n\t$(CC) a.c\ncheck: a\n\t./a",
	"scripts/test.sh":  "set -e\ncoverage run -m pytest\ncoverage report",
}

func TestRecognize(t *testing.T) {
	for want, commands := range map[verdict][]string{
		{source.Go, Test}:        {"go test -race ./...", "make test", "make", "gotestsum --", "CGO_ENABLED=0 go test"},
		{source.Go, Install}:     {"go mod download", "make deps"},
		{source.Node, Test}:      {"npm test", "pnpm unit", "yarn run unit", "npx vitest run", "pnpm vitest", "node --test", "npm --prefix web test", "pnpm -r test", "turbo run test"},
		{source.Node, Lint}:      {"npm run lint", "npm run test:types", "tsc --noEmit"},
		{source.Node, Build}:     {"npm run build"},
		{source.Node, Install}:   {"npm ci", "yarn", "yarn --frozen-lockfile", "pnpm install"},
		{source.Node, Publish}:   {"npm run ship", "npm publish"},
		{source.Bun, Test}:       {"bun test", "bun run unit"},
		{source.Deno, Test}:      {"deno task t"},
		{source.Python, Test}:    {"pytest -x", "python3.12 -m unittest", "uv run --group tests pytest", "python manage.py test", "tox -e py", "bash scripts/test.sh"},
		{source.Python, Install}: {"python -m pip install -e .", "uv sync", "uv pip install x", "poetry install"},
		{source.Python, Lint}:    {"uv run ruff check", "tox -e docs"},
		{source.Rust, Test}:      {"cargo +stable test --all", "cargo nextest run"},
		{source.Java, Test}:      {"./mvnw -B verify", "./gradlew :core:test"},
		{source.Java, Build}:     {"mvn install -DskipTests", "./gradlew build -x test"},
		{source.Java, Publish}:   {"mvn test deploy", "./gradlew build publishToSonatype"},
		{source.Ruby, Test}:      {"bundle exec rake", "bin/rails db:test:prepare test", "bundle exec rspec"},
		{source.PHP, Test}:       {"composer test", "php artisan test", "vendor/bin/pest"},
		{source.DotNet, Test}:    {"dotnet test"},
		{source.Elixir, Test}:    {"mix test"},
		{source.C, Test}:         {"ctest", "make -C c -j 2 check"},
		{source.C, Build}:        {"cmake -B build", "make -C c"},
	} {
		for _, command := range commands {
			language, kind := Recognize(scripted.files(), "", strings.Fields(command))
			if got := (verdict{language, kind}); got != want {
				t.Errorf("%s: got %v, want %v", command, got, want)
			}
		}
	}
}

func TestWhatWouldNotWorkIsUnknown(t *testing.T) {
	for _, command := range []string{"", "npm run e2e", "npm run all", "npm run loop", "npm run dev", "npm run missing", "make all", "make odd", "make loop",
		"tox", "tox -e py,lint", "go test -bench=.", "docker compose run app pytest", "bin/rails test:system", "bash ../test.sh", "npm --prefix .. test", "echo test"} {
		files := scripted.files()
		if _, kind := Recognize(files, "", strings.Fields(command)); kind != Unknown || files.Unreadable != nil {
			t.Errorf("%s: got %v, %v", command, kind, files.Unreadable)
		}
	}
}
