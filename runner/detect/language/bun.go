package language

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

// Bun has no reader of its own: Node's finds its projects.
func bun() language {
	return language{
		name: source.Bun, versionFiles: ".bun-version", aliases: "bun",
		image: func(version string) string {
			return "oven/bun:" + cmp.Or(match(version, `^(?:bun-)?v?(1\.\d\d?)\b`), "1")
		},
		programs: "bun bunx", recognize: recognizeBun,
	}
}

// scriptRuntime tells which runtime a folder's JavaScript is for. Many Node packages keep a deno.json only to publish with.
func scriptRuntime(files *source.Files, dir string) source.Language {
	has := func(names list) bool {
		return slices.ContainsFunc(names.all(), func(name string) bool { return files.Has(path.Join(dir, name)) })
	}
	manager := decode[packageJSON](files, path.Join(dir, "package.json"), unmarshalJSON).PackageManager
	switch {
	case strings.HasPrefix(manager, "bun@"):
		return source.Bun
	case manager != "" || has("pnpm-lock.yaml yarn.lock package-lock.json"):
		return source.Node
	case has("bun.lock bun.lockb"):
		return source.Bun
	case has("deno.json deno.jsonc") && (has("deno.lock") || !has("package.json")):
		return source.Deno
	}
	return source.Node
}

func installBun(p *project, manifest packageJSON) string {
	p.language.name = source.Bun
	p.need(source.Bun, strings.TrimPrefix(manifest.PackageManager, "bun@"))
	// Bun runs a tool with Node if the tool asks for that, and test runners rely on it.
	p.need(source.Node, manifest.Engines.Node)
	p.install(p.manifest, "git")
	if p.first("bun.lock bun.lockb") != "" {
		p.setup("bun install --frozen-lockfile")
	} else {
		p.setup("bun install --no-save")
	}
	return "bun"
}

func recognizeBun(c command) verdict {
	verb, _ := c.subcommand("--cwd --filter -F")
	switch {
	case c.program == "bunx":
		return c.run(c.operands(""))
	case verb == "test" || verb == "build":
		return c.is(byName(verb))
	}
	return c.packageManager()
}
