package language

import (
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

func elixir() language {
	return language{
		name: source.Elixir, extensions: "ex exs", manifests: "mix.exs", read: readElixir,
		versionFiles: ".exenv-version", aliases: "elixir",
		image:    func(version string) string { return "elixir:" + choose(version, "1.18 1.17 1.16 1.15 1.14").String() },
		programs: "mix", recognize: recognizeMix,
	}
}

func readElixir(p *project) bool {
	if !p.claim("mix.exs") {
		return false
	}
	text := code(p.text("mix.exs"))
	p.useWords("mix.exs")
	p.workspace = strings.Contains(text, "apps_path:")
	p.need(source.Elixir, match(text, `(?:\belixir:|@elixir\w*)\s*"([^"]*)"`))
	p.provide("mix")
	p.setup("mix deps.get")
	// Some dependencies download more as they compile.
	p.setup("MIX_ENV=test mix deps.compile")
	p.test("mix test")
	return true
}

func recognizeMix(c command) verdict {
	verb, _ := c.subcommand("")
	return c.is(verbs{
		install: "deps.get deps.compile local.hex local.rebar",
		build:   "compile ecto.create ecto.migrate ecto.setup",
		test:    "test coveralls coveralls.json coveralls.html",
		lint:    "format credo dialyzer docs sobelow deps.unlock",
		publish: "hex.publish",
	}.kind(verb))
}
