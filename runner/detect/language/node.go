package language

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

func node() language {
	return language{
		name: source.Node, extensions: "js jsx mjs cjs ts tsx mts cts vue svelte", manifests: "package.json deno.json deno.jsonc", read: readNode,
		versionFiles: ".nvmrc .node-version", aliases: "node nodejs", image: nodeImage,
		packages: table{
			{"canvas", "libcairo2-dev libpango1.0-dev libgif-dev"},
			{"keytar", "libsecret-1-dev"},
			{"native-keymap", "libxkbfile-dev"},
		},
		programs:  "npm pnpm yarn npx node tsx vitest tsc vue-tsc nyc c8 turbo lerna nx run-s run-p npm-run-all concurrently react-scripts playwright cypress karma wdio testcafe",
		recognize: recognizeNode,
		testers:   "jest mocha _mocha ava tap tape jasmine uvu borp qunit lab",
		builders:  "rollup webpack esbuild tsup tsdown unbuild babel",
		linters:   "eslint prettier biome oxlint xo standard stylelint tsd knip publint attw",
	}
}

func nodeImage(version string) string {
	const newestLongTerm = 24
	codename := slices.Index(list("erbium fermium gallium hydrogen iron jod krypton").all(), strings.TrimPrefix(version, "lts/"))
	switch {
	case exact(version) != "":
		return "node:" + exact(version)
	case codename >= 0:
		return fmt.Sprintf("node:%d", 12+2*codename)
	case list("lts latest current node").has(version) || strings.HasPrefix(version, "lts/"):
		return fmt.Sprintf("node:%d", newestLongTerm)
	}
	return fmt.Sprintf("node:%d", choose(version, "22 24 20 18 16 14").major())
}

type packageJSON struct {
	PackageManager                string
	Engines, Volta                struct{ Node string }
	Scripts                       map[string]string
	Dependencies, DevDependencies map[string]string
	Workspaces                    any
}

func readNode(p *project) bool {
	if scriptRuntime(p.survey.Files, p.dir) == source.Deno {
		return readDeno(p)
	}
	if !p.claim("package.json") {
		return false
	}
	manifest := readJSON[packageJSON](p, "package.json")
	p.use("package.json", slices.AppendSeq(slices.Collect(maps.Keys(manifest.Dependencies)), maps.Keys(manifest.DevDependencies))...)
	manager := installNode(p, manifest)
	p.workspace = manifest.Workspaces != nil || strings.Contains(p.text("pnpm-workspace.yaml"), "packages:")
	var members []string
	if p.workspace {
		members = slices.DeleteFunc(p.find("package.json"), func(name string) bool { return name == "package.json" })
	}
	build := ""
	if needsBuild(p, manifest, members) {
		build = manager + " run build && "
	}
	if test := testScript(p, "", manager); test != "" {
		p.test(build + test)
		return true
	}
	testMembers(p, members, manager, build)
	if manager == "bun" && len(p.found.Tests) == 0 && p.untested == "" && len(p.find("*.test.* *.spec.*")) > 0 {
		p.test("bun test")
	}
	return true
}

// installNodeFor installs the packages that another language's project needs for its assets.
func installNodeFor(p *project) {
	own := p.language
	p.language = node()
	installNode(p, readJSON[packageJSON](p, "package.json"))
	p.language = own
}

// installNode adds the toolchain and the setup, and returns the package manager.
func installNode(p *project, manifest packageJSON) string {
	if scriptRuntime(p.survey.Files, p.dir) == source.Bun {
		return installBun(p, manifest)
	}
	declared := cmp.Or(manifest.Volta.Node, manifest.Engines.Node)
	// Yarn and pnpm refuse any other patch release than the one in engines.
	if pinned := exact("=" + manifest.Engines.Node); pinned != "" {
		declared = "=" + pinned
	}
	p.need(source.Node, declared)
	manager, version, _ := strings.Cut(manifest.PackageManager, "@")
	lock := p.first("pnpm-lock.yaml yarn.lock package-lock.json npm-shrinkwrap.json")
	switch {
	case manager == "pnpm", manager == "" && (lock == "pnpm-lock.yaml" || p.has("pnpm-workspace.yaml")):
		installPnpm(p, manager != "")
		return "pnpm"
	case manager == "yarn", manager == "" && lock == "yarn.lock":
		flag := " --frozen-lockfile"
		if number(match(version, `^(\d+)`)) >= 2 || p.has(".yarnrc.yml") {
			flag = " --immutable"
		}
		if !p.has("yarn.lock") {
			flag = ""
		}
		p.provide("yarn")
		p.setup("yarn install" + flag)
		return "yarn"
	case p.first("package-lock.json npm-shrinkwrap.json") != "":
		p.setup("npm ci")
	default:
		p.setup("npm install --no-package-lock")
	}
	return "npm"
}

func installPnpm(p *project, pinned bool) {
	if pinned {
		p.provide("pnpm")
	} else {
		// A pnpm refuses the lock files of other major versions. Those can be larger than a file may be, so only the start is read.
		format := match(p.start("pnpm-lock.yaml"), `lockfileVersion: *['"]?(\d)`)
		p.setup("npm install --global pnpm@" + cmp.Or(map[string]string{"5": "7", "6": "8"}[format], "10"))
	}
	if p.has("pnpm-lock.yaml") {
		p.setup("pnpm install --frozen-lockfile")
	} else {
		p.setup("pnpm install --no-lockfile")
	}
}

// testScript returns the command for a package's own suite, or "".
func testScript(p *project, dir, manager string) string {
	scripts := readJSON[packageJSON](p, path.Join(dir, "package.json")).Scripts
	const narrower list = "test:unit test-unit unit test:vitest:unit test:jest test:mocha test:node test:ci test:run"
	names := append([]string{"test"}, narrower.all()...)
	// Where there are tests for browsers, plain test often runs those too.
	if slices.ContainsFunc(list("test:e2e test-e2e test:browser test-browser").all(), func(name string) bool { return scripts[name] != "" }) {
		names = slices.Insert(names, 0, "test:unit", "test-unit")
	}
	for _, name := range append(names, "tests", "spec", "jest", "vitest", "mocha") {
		script := scripts[name]
		if script == "" || strings.Contains(script, "no test specified") {
			continue
		}
		c := newCommand(p.survey.Files, p.path(dir))
		c.language = source.Node
		run := manager + " run " + name
		if name == "test" && manager != "bun" {
			run = manager + " test"
		}
		switch kind := c.packageScript(name).kind; {
		case kind == unfit:
			p.untested = "its tests need a browser or Docker, or watch for changes"
			if *c.hidesFailure {
				p.untested = "its test script would pass even if the tests failed"
			}
		case kind == Test && list("react-scripts react-app-rewired craco").within(script):
			return "CI=true " + run // otherwise these wait for changes, even with no terminal
		case kind == Test:
			return run
		}
	}
	return ""
}

// testMembers tests a workspace whose root has no script for that.
func testMembers(p *project, members []string, manager, build string) {
	for _, member := range members[:min(len(members), maxProjectsRead)] {
		if test := testScript(p, path.Dir(member), manager); test != "" {
			p.testIn(path.Dir(member), test)
		}
	}
	if len(p.found.Tests) <= maxProjectsTaken && build == "" || len(p.found.Tests) == 0 {
		return
	}
	p.found.Tests = nil
	switch {
	case manager == "pnpm":
		p.test(build + "pnpm --recursive --if-present run test")
	case manager == "bun":
		p.test(build + "bun run --filter '*' test")
	case manager == "yarn" && p.has(".yarnrc.yml"):
		p.test(build + "yarn workspaces foreach --all run test")
	default:
		p.test(build + "npm test --workspaces --if-present")
	}
}

// needsBuild reports whether the members of a workspace import each other's built files.
// The build then belongs to the check, since one from setup would hide the change.
func needsBuild(p *project, root packageJSON, members []string) bool {
	config := p.texts(vitestConfigs + " jest.config.js jest.config.ts")
	if root.Scripts["build"] == "" || list("turbo nx build").hasAny(strings.Fields(root.Scripts["test"])) || root.Scripts["pretest"] != "" ||
		list("alias conditions moduleNameMapper tsconfigPaths").within(config) {
		return false
	}
	return slices.ContainsFunc(members[:min(len(members), maxProjectsRead)], func(member string) bool {
		return match(p.text(member), `"(?:main|import|default|\.)":\s*"(?:\./)?(dist|build)/`) != ""
	})
}
