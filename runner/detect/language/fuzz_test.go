package language

import (
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

// FuzzManifests replaces one file of a known repository. Its text must never become a command or part of an image's name.
func FuzzManifests(f *testing.F) {
	for i, c := range readCases {
		for name, text := range c.tree {
			if len(text) < 1<<10 {
				f.Add(uint(i), name, text)
			}
		}
	}
	f.Add(uint(0), "pyproject.toml", "[project.optional-dependencies]\n\"a'; touch x; '\"=['pytest']")
	image := regexp.MustCompile(`^[a-z./-]+:[a-z0-9.-]+$`)
	programs := list(`go cargo npm pnpm yarn bun deno corepack pip uv poetry pdm pipenv python mvn sh bash gradle bundle mix curl php composer cp
		docker-php-ext-install dotnet cmake ctest make nproc echo command autoreconf ./configure`)
	f.Fuzz(func(t *testing.T, which uint, name, text string) {
		if !fs.ValidPath(name) || name == "." || strings.ContainsFunc(name, func(r rune) bool { return !inName(r) && r != '/' }) {
			return
		}
		files := tree{name: text}
		for other, content := range readCases[which%uint(len(readCases))].tree {
			if other != name {
				files[other] = content
			}
		}
		env := Read(files.files(), nil)
		for _, l := range languages() {
			if got := Image(source.Toolchain{Language: l.name, Version: text}); !image.MatchString(got) {
				t.Errorf("image %q", got)
			}
		}
		for _, step := range append(env.Setup, env.Tests...) {
			script, err := syntax.NewParser().Parse(strings.NewReader(step.Run), "")
			if err != nil {
				t.Fatalf("%q: %v", step.Run, err)
			}
			syntax.Walk(script, func(node syntax.Node) bool {
				if call, ok := node.(*syntax.CallExpr); ok {
					program := literal(call.Args[0].Parts)
					if !programs.has(program) && !list("pest phpunit").within(program) {
						t.Errorf("%q runs %q", step.Run, program)
					}
				}
				return true
			})
		}
		Recognize(scripted.files(), "", strings.Fields(text))
		Recognize(tree{"Makefile": text}.files(), "", []string{"make"})
		Recognize(tree{"a.sh": text}.files(), "", []string{"./a.sh"})
	})
}
