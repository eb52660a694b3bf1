package workflow

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

// setupAction installs a language, a tool or both.
type setupAction struct {
	language source.Language
	// version is the input that names the language's version. With -file after it, it names a version file.
	version string
	tool    string
}

var setupActions = map[string]setupAction{
	"actions/setup-go":                       {source.Go, "go-version", ""},
	"actions/setup-node":                     {source.Node, "node-version", ""},
	"actions/setup-python":                   {source.Python, "python-version", ""},
	"actions/setup-java":                     {source.Java, "java-version", ""},
	"actions/setup-dotnet":                   {source.DotNet, "dotnet-version", ""},
	"oven-sh/setup-bun":                      {source.Bun, "bun-version", ""},
	"denoland/setup-deno":                    {source.Deno, "deno-version", ""},
	"ruby/setup-ruby":                        {source.Ruby, "ruby-version", ""},
	"ruby/setup-ruby-pkgs":                   {source.Ruby, "ruby-version", ""},
	"shivammathur/setup-php":                 {source.PHP, "php-version", ""},
	"erlef/setup-beam":                       {source.Elixir, "elixir-version", ""},
	"erlef/setup-elixir":                     {source.Elixir, "elixir-version", ""},
	"dtolnay/rust-toolchain":                 {source.Rust, "toolchain", ""},
	"actions-rs/toolchain":                   {source.Rust, "toolchain", ""},
	"actions-rust-lang/setup-rust-toolchain": {source.Rust, "toolchain", ""},
	"astral-sh/setup-uv":                     {source.Python, "python-version", "uv"},
	"pdm-project/setup-pdm":                  {source.Python, "python-version", "pdm"},
	"hynek/setup-cached-uv":                  {tool: "uv"},
	"snok/install-poetry":                    {tool: "poetry"},
	"abatilo/actions-poetry":                 {tool: "poetry"},
	"pnpm/action-setup":                      {tool: "pnpm"},
	"extractions/setup-just":                 {tool: "just"},
	"lukka/get-cmake":                        {tool: "cmake"},
}

var (
	// idleAction matches those that only make a run on GitHub quicker or safer.
	idleAction    = text.Pattern(`cache|harden-runner|setup-gradle|wrapper-validation|problem-matcher|disk-space`)
	sendingAction = text.Pattern(`upload|publish|deploy|release|codecov|coveralls|report|summary|comment|sonar|login|credentials`)
	serverAction  = text.Pattern(`postgres|mysql|mariadb|redis|valkey|mongo|elasticsearch|opensearch|rabbitmq|memcached|kafka|mssql|sqlserver|compose|kind-action|minikube`)
	// plainVersion leaves out what no official image is named after, such as nightly or pypy3.11.
	plainVersion = text.Pattern(`^(?:[~^>=v ]*\d+(?:\.(?:\d+|x|\*))*|stable|lts/.*)$`)
	// versionLine finds a version alone on its line, as .nvmrc has it.
	versionLine = text.Pattern(`(?m)^\s*(?:ruby-)?(v?\d[\d.x]*|lts/\S+)\s*$`)
)

func (t *trace) action(s step, contexts, own value, depth int) {
	given := resolve(s.with, contexts)
	name, ref, _ := strings.Cut(strings.ToLower(s.uses), "@")
	setup, isSetup := setupActions[name]
	switch {
	case strings.HasPrefix(name, "./"):
		t.composite(path.Clean(s.uses), given, contexts, own, depth)
	case name == "actions/checkout":
		t.checkout(given)
	case isSetup:
		t.setUp(setup, given, ref)
	case name == "awalsh128/cache-apt-pkgs-action":
		t.packages(strings.Fields(given.get("packages").text))
	case name == "actions/download-artifact":
		t.distrust("")
		t.passOver("it takes files from another job")
	case name == "ramsey/composer-install" || name == "bahmutov/npm-install" || idleAction().MatchString(name):
	case sendingAction().MatchString(name):
		t.passOver("it publishes, uploads or reports")
	case t.serverOf(name, given):
	case serverAction().MatchString(name):
		t.doubt("it starts a server in a way that is not understood; name it under services")
	default:
		t.gaps = true
		t.passOver("the action %s is not understood", name)
	}
}

func (t *trace) checkout(given value) {
	if other := given.get("repository"); other.text != "" && other.known() {
		t.distrust("")
		t.passOver("it checks out another repository")
		return
	}
	if inside("", given.get("path").text) != "" {
		t.distrust("")
		t.passOver("it checks out into a folder, so the job's paths do not hold here")
	}
	need := func(found *source.Found[bool], needed bool) {
		if needed {
			*found = source.Found[bool]{Value: true, From: t.from}
		}
	}
	need(&t.found.History, given.get("fetch-depth").text == "0" || given.get("fetch-tags").text == "true")
	need(&t.found.Submodules, given.get("submodules").text == "true" || given.get("submodules").text == "recursive")
	need(&t.found.LFS, given.get("lfs").text == "true")
}

func (t *trace) setUp(action setupAction, given value, ref string) {
	if action.tool != "" {
		t.tools = append(t.tools, action.tool)
	}
	if action.language == "" || action.tool != "" && !given.has(action.version) {
		return
	}
	// Of several versions the last becomes the default, but .NET uses its newest.
	lines := strings.Split(strings.TrimSpace(given.get(action.version).text), "\n")
	if action.language == source.DotNet {
		slices.SortFunc(lines, func(a, b string) int { return slices.Compare(numbers(a), numbers(b)) })
	}
	version, from := strings.TrimPrefix(strings.TrimSpace(lines[len(lines)-1]), "ruby-"), t.from
	if version == "" && action.language == source.Rust && (ref == "stable" || strings.HasPrefix(ref, "1.")) {
		version = ref
	}
	// A manifest or .tool-versions named here is read later, by the language's own reader.
	if file := cmp.Or(given.get(action.version+"-file").text, version); !plainVersion().MatchString(version) && file != "" {
		if match := versionLine().FindStringSubmatch(t.textOf(inside("", file))); match != nil {
			version, from = match[1], inside("", file)
		}
	}
	if !plainVersion().MatchString(version) {
		t.foreign = t.foreign || unusual().MatchString(version+" "+strings.TrimPrefix(ref, "master"))
		version = ""
	}
	t.toolchain(source.Toolchain{Language: action.language, Version: version, From: from})
	t.packages(strings.Fields(given.get("apt-get").text))
}

// textOf reads a file that a workflow names, if there is one.
func (t *trace) textOf(name string) string {
	if info, err := fs.Stat(t.files, name); err != nil || info.IsDir() {
		return ""
	}
	return t.files.Text(name)
}

// toolchain notes a language. As on a runner, a later version replaces an earlier one.
func (t *trace) toolchain(next source.Toolchain) {
	i := slices.IndexFunc(t.found.Toolchains, func(earlier source.Toolchain) bool { return earlier.Language == next.Language })
	if i < 0 {
		t.found.Toolchains = append(t.found.Toolchains, next)
	} else if next.Version != "" && !t.tested() {
		t.found.Toolchains[i] = next
	}
}
