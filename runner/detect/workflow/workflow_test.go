package workflow

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

const ciFile = folder + "/ci.yml"

type repository map[string]string

var (
	goModule = repository{"go.mod": "module example.com/a\n", "a.go": "package a\n"}
	npm      = repository{"index.js": "// code\n", "package.json": `{"scripts": {"test": "jest", "test:a": "jest a", "build": "tsc", "lint": "eslint ."}}`}
	python   = repository{"a.py": "# code\n", "pyproject.toml": "[project]\n", "requirements.txt": "pytest\n"}
	cargo    = repository{"src/lib.rs": "// code\n", "Cargo.toml": "[package]\n[workspace]\n"}
)

func (r repository) with(pairs ...string) repository {
	all := repository{}
	for name, content := range r {
		all[name] = content
	}
	for i := 0; i < len(pairs); i += 2 {
		all[pairs[i]] = pairs[i+1]
	}
	return all
}

// job adds a workflow whose one job has these keys, and these steps. A step that is not in braces is a command.
func (r repository) job(keys string, steps ...string) repository {
	return r.with(ciFile, "on: [push, pull_request]\njobs:\n"+jobText("test", keys, steps...))
}

func jobText(id, keys string, steps ...string) string {
	if !strings.Contains(keys, "runs-on") {
		keys += "\nruns-on: ubuntu-latest"
	}
	text := "  " + id + ":\n    " + strings.ReplaceAll(keys, "\n", "\n    ") + "\n    steps:\n"
	for _, step := range steps {
		if !strings.HasPrefix(step, "{") {
			step = fmt.Sprintf("run: %q", step)
		}
		text += "      - " + step + "\n"
	}
	return text
}

func (r repository) read() (copilot, ci source.Environment, unreadable []source.Remark) {
	all := fstest.MapFS{}
	for name, content := range r {
		all[name] = &fstest.MapFile{Data: []byte(content)}
	}
	files := &source.Files{FS: all}
	copilot, ci = Read(files)
	return copilot, ci, files.Unreadable
}

// summary lists what is taken. It leaves out the toolchains that have no version.
func summary(env source.Environment) string {
	var all []string
	add := func(present bool, format string, arguments ...any) {
		if present {
			all = append(all, fmt.Sprintf(format, arguments...))
		}
	}
	add(env.Image.Value != "", "image %s", env.Image.Value)
	for _, t := range env.Toolchains {
		add(t.Version != "", "%s %s", t.Language, t.Version)
	}
	for _, p := range env.Packages {
		add(true, "package %s", p.Value)
	}
	for _, s := range env.Setup {
		add(true, "setup %s/%s: %s", s.Language, s.Dir, s.Run)
	}
	for _, s := range env.Tests {
		add(true, "test %s/%s: %s", s.Language, s.Dir, s.Run)
	}
	for _, s := range env.Services {
		add(true, "service %s %v", s.Name, s.Service)
	}
	for _, v := range env.Env {
		add(true, "%s=%s", v.Name, v.Value)
	}
	add(env.History.Value, "history")
	add(env.Submodules.Value, "submodules")
	add(env.LFS.Value, "lfs")
	add(len(env.Doubts) > 0, "doubt")
	return strings.Join(all, " | ")
}

type example struct {
	repository
	want, says string
}

func check(t *testing.T, examples map[string]example) {
	t.Helper()
	for name, e := range examples {
		_, ci, unreadable := e.read()
		remarks := fmt.Sprint(ci.PassedOver, ci.Doubts)
		if got := summary(ci); got != e.want || !strings.Contains(remarks, e.says) || unreadable != nil {
			t.Errorf("%s:\n got %s\nwant %s\n%s %v", name, got, e.want, remarks, unreadable)
		}
	}
}

const (
	goTest  = "test go/: go test ./..."
	npmTest = "setup node/: npm ci | test node/: npm test"
)

func TestChoosesTheJob(t *testing.T) {
	on := func(events string, jobs ...string) repository {
		return goModule.with(ciFile, "on: "+events+"\njobs:\n"+strings.Join(jobs, ""))
	}
	plain := jobText("test", "", "go test ./...")
	check(t, map[string]example{
		"on a schedule":   {on("{schedule: [{cron: '0 0 * * *'}]}", plain), "", ""},
		"on tags":         {on("{push: {tags: ['v*']}}", plain), "", ""},
		"on Windows":      {goModule.job("runs-on: windows-latest", "go test ./..."), "", ""},
		"switched off":    {goModule.job("if: false", "go test ./..."), "", ""},
		"only on a push":  {goModule.job("if: github.event_name == 'push'", "go test ./..."), goTest, ""},
		"not for forks":   {goModule.job("if: github.repository == 'a/b'", "go test ./..."), goTest, ""},
		"Surehand's own":  {goModule.job("", "{uses: example/surehand@v1}", "go test ./..."), "", ""},
		"not a side job":  {on("push", jobText("e2e", "", "go test -tags slow ./..."), plain), goTest, "main suite: e2e"},
		"a special run":   {on("push", jobText("test_with_new_data", "", "go test -tags new ./...")), "", "a special run"},
		"a side job only": {on("push", jobText("integration", "", "go test -tags slow ./...")), "", "only a part"},
		"one for each language": {on("push", jobText("web", "defaults: {run: {working-directory: web}}", "npm ci", "npm test"), plain).
			with("web/package.json", npm["package.json"]), "setup node/web: npm ci | " + goTest + " | test node/web: npm test", ""},
		"two halves": {on("push", jobText("client", "", "cd a && go test ./..."), jobText("server", "", "cd b && go test ./...")), "", "only a part"},
		"a reusable workflow": {on("push", "  call:\n    uses: ./.github/workflows/inner.yml\n    with: {go: '1.25'}\n").with(folder+"/inner.yml",
			"on: {workflow_call: {inputs: {go: {default: '1.1'}, flags: {default: -race}}}}\njobs:\n"+
				jobText("test", "", `{uses: actions/setup-go@v6, with: {go-version: "${{ inputs.go }}"}}`, "go test ${{ inputs.flags }} ./...")),
			"go 1.25 | test go/: go test -race ./...", ""},
		"a workflow that calls itself": {on("push", "  test:\n    uses: ./"+ciFile+"\n"), "", "nested too deep"},
		"another repository's":         {on("push", "  test:\n    uses: a/b/.github/workflows/go.yml@v1\n"), "", "not in this repository"},
	})
}

func TestTakesOneCombination(t *testing.T) {
	matrix := func(written string, steps ...string) repository {
		return python.job("runs-on: ${{ matrix.os || 'ubuntu-latest' }}\nstrategy: {matrix: "+written+"}",
			append([]string{`{uses: actions/setup-python@v6, with: {python-version: "${{ matrix.python }}"}}`}, steps...)...)
	}
	const install, pytest = "pip install pytest", "setup python/: pip install pytest | test python/: pytest"
	check(t, map[string]example{
		"the newest released": {matrix("{python: [3.9, 3.10, 3.14t, '3.99', 3.15-dev, pypy3.11]}"), "python 3.10", ""},
		"on Linux":            {matrix("{os: [macos-14, ubuntu-24.04], python: ['3.12', '3.13'], exclude: [{os: ubuntu-24.04, python: '3.13'}]}"), "python 3.12", ""},
		"not an experiment":   {matrix("{python: ['3.12'], include: [{python: '3.13', experimental: true}]}"), "python 3.12", ""},
		"only included":       {matrix("{include: [{python: '3.11'}, {python: '3.13', os: windows-2025}, {python: '3.12'}]}"), "python 3.12", ""},
		"made by another job": {matrix(`"${{ fromJSON(needs.a.outputs.all) }}"`, install, "pytest"), pytest, ""},
		"include adds keys": {matrix("{db: [sqlite, mysql], include: [{db: sqlite, file: a}, {db: mysql, file: b}]}", install,
			`{run: pytest, env: {DB: "${{ matrix.db }}:${{ matrix.file }}"}}`), pytest + " | DB=sqlite:a", ""},
		"a shard":              {matrix("{python: ['3.12'], shard: [1, 2]}", install, "pytest --n ${{ matrix.shard }}"), "python 3.12", "only a run on GitHub"},
		"a shard by variable":  {matrix("{shard: [1, 2]}", install, `{run: pytest, env: {N: "${{ matrix.shard }}"}}`), pytest, "values of N"},
		"a part":               {matrix("{what: [core, cli]}", install, "pytest -x ${{ matrix.what }}"), "", "only a part"},
		"a part in a variable": {matrix("{what: [core, cli]}", install, `{run: pytest $WHAT, env: {WHAT: "${{ matrix.what }}"}}`), "WHAT=core", "only a part"},
	})
}

func TestFollowsActions(t *testing.T) {
	check(t, map[string]example{
		"checkout": {goModule.job("", "{uses: actions/checkout@v5, with: {fetch-depth: 0, submodules: recursive, lfs: true}}", "go test ./..."),
			goTest + " | history | submodules | lfs", ""},
		"checkout into a folder": {goModule.job("", "{uses: actions/checkout@v5, with: {path: src}}", "cd src && go test ./..."), "", "into a folder"},
		"a version file": {npm.with(".nvmrc", "v20.1.0\n").job("", "{uses: actions/setup-node@v5, with: {node-version-file: .nvmrc}}", "npm ci", "npm test"),
			"node v20.1.0 | " + npmTest, ""},
		"a version as the ref": {cargo.job("", "{uses: dtolnay/rust-toolchain@1.85}", "cargo test --workspace"), "rust 1.85 | test rust/: cargo test --workspace", ""},
		"a composite action": {npm.with("setup/action.yml", "inputs: {node: {default: 18}, browsers: {default: 'false'}}\nruns:\n  using: composite\n  steps:\n"+
			`    - {uses: actions/setup-node@v5, with: {node-version: "${{ inputs.node }}"}}`+"\n    - {run: npm ci, shell: bash}\n"+
			"    - {run: npm install extra, if: inputs.browsers == 'true'}\n").job("", "{uses: ./setup, with: {node: 22}}", "npm test"), "node 22 | " + npmTest, ""},
		"an action that uses itself": {goModule.with("a/action.yml", "runs: {using: composite, steps: [{uses: ./a}]}").job("", "{uses: ./a}", "go test ./..."), goTest, "nested"},
		"nothing is cached":          {npm.job("", "{uses: actions/cache@v4, id: c}", "{run: npm ci, if: steps.c.outputs.cache-hit != 'true'}", "npm test"), npmTest, ""},
		"files from another job":     {npm.job("", "{uses: actions/download-artifact@v4}", "npm ci", "npm test"), "", "from another job"},
		"an unknown one":             {goModule.job("", "{uses: a/b@v1}", "go test ./..."), goTest, "a/b is not understood"},
	})
}

func TestTakesContainers(t *testing.T) {
	const postgres = "services: {db: {image: 'postgres:17', env: {POSTGRES_PASSWORD: x}, ports: ['5433:5432'], options: --health-cmd \"pg_isready -q\" --health-retries 5}}"
	const service = "service db {postgres:17 5433 5432 map[POSTGRES_PASSWORD:x] [] pg_isready -q}"
	check(t, map[string]example{
		"a service and its port": {goModule.job(postgres, `{run: go test ./..., env: {PORT: "${{ job.services.db.ports[5432] }}"}}`), goTest + " | " + service + " | PORT=5433", ""},
		"its name as a host": {goModule.job(postgres+"\ncontainer: golang:1.25-bookworm\nenv: {URL: 'postgres://db:x@db/db', PGHOST: db, PGUSER: db}", "go test ./..."),
			"go 1.25 | " + goTest + " | " + service + " | URL=postgres://db:x@localhost/db | PGHOST=localhost | PGUSER=db", ""},
		"a migration is in the check": {goModule.job(postgres, "psql -c 'create database a'", "go test ./..."),
			"package postgresql-client | test go/: psql -c 'create database a' && go test ./... | " + service, ""},
		"a service with a secret": {goModule.job(`services: {db: {image: a, env: {KEY: "${{ secrets.KEY }}"}}}`, "go test ./..."), goTest + " | doubt", "needs a secret"},
		"an image":                {goModule.job("container: {image: example.com/ci:1}", "go test ./..."), "image example.com/ci:1 | " + goTest, ""},
		"a bare image":            {goModule.job("container: alpine:3", "go test ./..."), goTest, "bare system"},
		"compose": {goModule.with("ci/db.yml", "services: {db: {image: 'redis:8', ports: ['6379:6379']}, other: {image: a}}").
			job("", "docker compose -f ci/db.yml up -d --wait-timeout 9 db", "go test ./...", "docker compose down"), goTest + " | service db {redis:8 6379 0 map[] [] }", ""},
		"a known action":     {goModule.job("", "{uses: supercharge/redis-github-action@1, with: {redis-version: 7}}", "go test ./..."), goTest + " | service redis {redis:7 6379 0 map[] [] }", ""},
		"docker run":         {goModule.job("", "docker run -d redis", "go test ./..."), goTest + " | doubt", "under services"},
		"the runner's own":   {goModule.job("", "sudo systemctl start mysql", "go test ./..."), goTest + " | doubt", "under services"},
		"one for later work": {goModule.job("", "go test ./...", "docker run -d redis"), goTest, "under services"},
	})
}

func TestReadsShellCode(t *testing.T) {
	script := func(code string) repository { return goModule.with("test.sh", code).job("", "./test.sh") }
	check(t, map[string]example{
		"packages": {goModule.job("", "sudo apt-get update && sudo -E apt-get -y install -o A=b jq=1.7 libmysqlclient-dev clang-15", "go test ./..."),
			"package jq | package default-libmysqlclient-dev | " + goTest, "clang-15"},
		"packages from elsewhere": {goModule.job("", "sudo add-apt-repository ppa:a/b\nsudo apt install a1", "go test ./..."), goTest, "another source"},
		"packages in a script":    {goModule.with("ci/deps", "#!/bin/sh\nsudo apt-get install -y jq\n").job("", "ci/deps", "go test ./..."), "package jq | " + goTest, "uses sudo"},
		"exports": {goModule.job("env: {A: job, FORCE_COLOR: 1}", "echo \"B=$A\" >> $GITHUB_ENV\necho \"$GITHUB_WORKSPACE/bin\" >> \"$GITHUB_PATH\"", "{run: go test ./..., env: {A: step}}"),
			`setup /: export PATH="$PWD/bin:$PATH" | ` + goTest + " | A=step | B=job", ""},
		"a step's variable":  {npm.job("", "{run: npm ci, env: {A: b c}}", "npm test"), "setup node/: A='b c' npm ci | test node/: npm test", ""},
		"a build and a lint": {npm.job("", "npm ci\nnpm run lint\nnpm run build\nnpm test | tee log"), "setup node/: npm ci | test node/: npm run build && npm test", "lints"},
		"a test for a file": {python.job("", "if [ -f no.txt ]; then pip install -r no.txt; else pip install -r requirements.txt; fi", "pytest"),
			"setup python/: pip install -r requirements.txt | test python/: pytest", ""},
		"an excuse":                   {goModule.job("", "go test ./... || true"), goTest, ""},
		"once":                        {goModule.job("", "go test ./...", "go test -race ./..."), goTest, ""},
		"a loop":                      {goModule.job("", "for a in b c; do go test ./...; done"), "", "in a loop"},
		"outside":                     {goModule.job("", "cd .. && go test ./..."), "", "a folder that is not known"},
		"a script":                    {script("set -e\ngo test ./... \"$@\"\n"), "test go/: ./test.sh", ""},
		"a script's part":             {script("go test ./one\n"), "", "only a part"},
		"coverage again":              {npm.with("package.json", `{"scripts": {"test": "jest && tsc", "coverage": "jest --coverage"}}`).job("", "npm ci", "npm run coverage", "npm test"), npmTest, "same tests again"},
		"coverage of others":          {npm.with("package.json", `{"scripts": {"test": "jest a", "cov": "jest --coverage b"}}`).job("", "npm ci", "npm test", "npm run cov"), npmTest + " && npm run cov", ""},
		"a variable for the workflow": {goModule.job("env: {OUT: dist, MODE: a}", `{uses: actions/upload-artifact@v4, with: {path: "${{ env.OUT }}"}}`, "go test ./..."), goTest + " | MODE=a", ""},
		"a needless tool":             {goModule.job("", "go install example.com/lint@latest", "go test ./..."), goTest, "not needed"},
		"a missing tool":              {cargo.job("", "cargo hack test --workspace"), "", ""},
		"a sample file":               {npm.with("a.sample", "a").job("", "cp a.sample a.json", "npm ci", "npm test"), "setup /: cp a.sample a.json | " + npmTest, ""},
		"a tracked file":              {npm.with("a.ci", "a", "a.json", "b").job("", "npm ci", "cp a.ci a.json", "npm test"), "setup node/: npm ci | test node/: cp a.ci a.json && npm test", ""},
	})
}

func TestNeverTakes(t *testing.T) {
	check(t, map[string]example{
		"a release":             {npm.job("", "npm ci", "npm publish", "npm test"), npmTest, "publishes"},
		"a build that deploys":  {npm.with("package.json", `{"scripts": {"test": "jest", "build": "tsc && netlify deploy"}}`).job("", "npm ci", "npm run build", "npm test"), npmTest, "publishes"},
		"an upload":             {npm.job("", "npm ci", "npm test", "{uses: codecov/codecov-action@v5}"), npmTest, "uploads"},
		"an install's secret":   {npm.job("", `{run: npm ci, env: {NPM: "${{ secrets.NPM }}"}}`, "npm test"), "", "needs a secret"},
		"a token in a command":  {npm.job("", "npm ci", "npm test -- --key=${{ github.token }}"), "", "needs a secret"},
		"the job's secret":      {npm.job(`env: {KEY: "${{ secrets.KEY }}"}`, "npm ci", "npm test"), npmTest, "values of KEY"},
		"text from an event":    {npm.job("", "npm ci", "npm test ${{ github.event.pull_request.title }}"), "", "only a run on GitHub"},
		"a hidden command":      {npm.job("", "npm ci", "npm test $(npm publish)"), "", "only a run on GitHub"},
		"a script that deploys": {npm.with("t.sh", "npm test\nnpm publish\n").job("", "npm ci", "bash t.sh"), "", "publishes"},
		"a script with Docker":  {npm.with("t.sh", "docker build .\nnpm test\n").job("", "npm ci", "bash t.sh"), "", "uses docker"},
		"a test that may fail":  {npm.job("", "npm ci", "{run: npm test, continue-on-error: true}"), "", "allowed to fail"},
	})
}

// Each of these checks would pass a change that it never ran.
func TestNeverSkipsTheChangedCode(t *testing.T) {
	check(t, map[string]example{
		"one package":         {goModule.job("", "go test ./one/..."), "", "only a part"},
		"by a mark":           {python.job("", "pip install pytest", "pytest -m slow"), "", "only a part"},
		"a part by make":      {goModule.with("Makefile", "test:\n\tgo test ./one\n").job("", "make test"), "", "only a part"},
		"a part by a script":  {npm.with("package.json", `{"scripts": {"one": "jest test/one.js"}}`).job("", "npm ci", "npm run one"), "", "only a part"},
		"make ignores it":     {goModule.with("Makefile", "test:\n\t-go test ./...\n").job("", "make test"), "", "would pass even"},
		"a script excuses it": {goModule.with("t.sh", "set -e\ngo test ./... || true\n").job("", "sh t.sh"), "", "would pass even"},
		"a script goes on":    {goModule.with("t.sh", "go test ./...\necho done\n").job("", "sh t.sh"), "", "would pass even"},
		"a script stops":      {goModule.with("t.sh", "set -eu\ngo test ./...\necho done\n").job("", "sh t.sh"), "test go/: sh t.sh", ""},
		"a pipe hides it":     {npm.with("package.json", `{"scripts": {"test": "jest | tee log"}}`).job("", "npm ci", "npm test"), "", "would pass even"},
		"by name":             {goModule.job("", "go test -run One ./..."), "", "only a part"},
		"the root crate":      {cargo.job("", "cargo test"), "", "only a part"},
		"one folder":          {python.job("", "pip install pytest", "pytest -x tests/one"), "", "only a part"},
		"by a variable":       {npm.job("env: {TEST_SUITE: one}", "npm ci", "npm test"), npmTest, ""},
		"an installed copy":   {python.job("", "pip install '.[test]'", "pytest"), "setup python/: pip install -e '.[test]' | test python/: pytest", ""},
		"a copy by a list":    {python.with("requirements.txt", ".[a]\n").job("", "pip install -r requirements.txt", "pytest"), "", "a copy of the code"},
		"a copy by make":      {python.with("Makefile", "deps:\n\tpip install .\n").job("", "make deps", "pytest"), "", "a copy of the code"},
		"a wheel":             {python.job("", "pip install pytest", "pip install dist/*.whl", "pytest"), "", "a copy of the code"},
		"compiled code":       {python.with("setup.py", "ext_modules=[]").job("", "pip install -e .", "pytest"), "", "compiled code"},
		"a hidden Python":     {python.job("", "poetry install", "source $VENV\npytest"), "", "passed over"},
	})
}

func TestCopilotGivesSetupAndNoTests(t *testing.T) {
	copilot, ci, _ := npm.with(folder+"/copilot-setup-steps.yml", "on: [workflow_dispatch, push]\njobs:\n"+
		jobText(copilotJob, "", "{uses: actions/setup-node@v5, with: {node-version: 22}}", "npm ci", "npm test")).read()
	if summary(copilot) != "node 22 | setup node/: npm ci" || summary(ci) != "" {
		t.Errorf("got %s, and %s", summary(copilot), summary(ci))
	}
}

func TestSpellingDoesNotMatter(t *testing.T) {
	clean := npm.job("env: {A: b}", "npm ci\nnpm test")
	_, want, _ := clean.read()
	for _, variant := range []string{
		"\ufeff" + strings.ReplaceAll(clean[ciFile], "\n", "\r\n"),
		"# a\n---\n" + strings.ReplaceAll(clean[ciFile], "\n", "\n\n"),
		"x: &shared {A: b}\n" + strings.Replace(clean[ciFile], "{A: b}", "*shared", 1),
		"x: &shared {A: b}\n" + strings.Replace(clean[ciFile], "{A: b}", "{<<: *shared}", 1),
		strings.Replace(clean[ciFile], "on:", `"on":`, 1),
	} {
		if _, got, _ := npm.with(ciFile, variant).read(); !reflect.DeepEqual(got, want) || len(got.Tests) != 1 {
			t.Errorf("%q gives %s", variant, summary(got))
		}
	}
}

func TestNamesWhatItCannotRead(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 18 {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i+1, i+1, i, i)
	}
	axis := "[" + strings.Repeat("a, ", 20) + "]"
	fan := "runs: {using: composite, steps: [" + strings.Repeat("{uses: ./a}, ", 20) + "]}"
	many := repository{}
	for i := range maxFiles + 1 {
		many[fmt.Sprintf("%s/%d.yml", folder, i)] = ""
	}
	for want, r := range map[string]repository{
		"line 2 is not valid YAML": {ciFile: "on: push\njobs: [a\n"},
		"neither the jobs":         {ciFile: "some text"},
		"no anchor":                {ciFile: "jobs: *a"},
		"aliases are expanded":     {ciFile: bomb},
		"nested more than":         {ciFile: strings.Repeat("[", 1000)},
		"YAML tokens":              {ciFile: strings.Repeat("- a\n", 40000)},
		"more than 4096":           goModule.job(fmt.Sprintf("strategy: {matrix: {a: %s, b: %[1]s, c: %[1]s}}", axis)),
		"steps and commands":       goModule.with("a/action.yml", fan).job("", "{uses: ./a}"),
		"more than 200 workflows":  many,
	} {
		if _, ci, unreadable := r.read(); !strings.Contains(fmt.Sprint(unreadable), want) || summary(ci) != "" {
			t.Errorf("%s: got %v, and %s", want, unreadable, summary(ci))
		}
	}
}

func FuzzWorkflow(f *testing.F) {
	f.Add(npm.job("strategy: {matrix: {a: [1, b], include: [{a: 1, c: d}]}}\nservices: {db: {image: a, ports: [1]}}\nenv: {A: \"${{ secrets.A }}\"}",
		"{uses: actions/setup-node@v5, with: {node-version: 22}, if: matrix.a == 1}", "npm ci", "npm test")[ciFile], "cd a && B=$A npm test | tee x")
	f.Add("jobs: &a {b: *a}", "if [ -f a ]; then echo A=${{ format('{0}', github.workspace) }} >> $GITHUB_ENV; fi; sudo apt install a; cp a b")
	f.Fuzz(func(t *testing.T, workflow, code string) {
		_, ci, _ := npm.job("", code, "npm ci", "npm test").with(folder+"/a.yml", workflow).read()
		if taken := summary(ci); strings.Contains(taken, unknownMark) || strings.Contains(taken, secretMark) || strings.Contains(taken, workspaceMark) {
			t.Errorf("took %s", taken)
		}
	})
}
