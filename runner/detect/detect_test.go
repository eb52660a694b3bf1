package detect

import (
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/surehand-dev/surehand/runner/config"
)

const workflowPath = ".github/workflows/ci.yml"

// mixed is mostly Elixir, but its workflow tests only the JavaScript.
var mixed = map[string]string{
	"mix.exs":           "defmodule App.MixProject do\n  def project, do: [app: :app]\nend\n",
	"lib/app.ex":        strings.Repeat("# code\n", 100),
	"test/app_test.exs": "# test\n",
	"package.json":      `{"scripts": {"test": "jest"}}`,
	"package-lock.json": "{}",
	".gitmodules":       "[submodule \"a\"]\n\tpath = a\n",
	".gitattributes":    "*.png filter=lfs -text\n",
	workflowPath: `on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    env: {MODE: test}
    services: {db: {image: "postgres:17", ports: ["5432:5432"]}}
    steps:
      - {uses: actions/checkout@v5, with: {fetch-depth: 0}}
      - {uses: actions/setup-node@v5, with: {node-version: 20}}
      - run: npm ci
      - run: npm test
`,
	".devcontainer.json": `{"image": "node:18"}`,
}

func repository(texts map[string]string) fstest.MapFS {
	all := fstest.MapFS{}
	for name, content := range texts {
		all[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return all
}

func TestReadJoinsTheSources(t *testing.T) {
	found := Read(repository(mixed))
	c := found.Config
	if !strings.HasPrefix(c.Image, "elixir:") || !slices.Equal(c.Toolchains, []string{"node:20"}) || c.Services["db"].Port != 5432 ||
		len(c.Accept) != 2 || !strings.Contains(c.Accept.String(), "mix test") || c.History != config.FullHistory || c.Submodules == nil || c.LFS == nil {
		t.Errorf("got %+v\n%s", c, found.Text())
	}
	saved := repository(mixed)
	for _, file := range saved {
		file.Data = []byte("\ufeff" + strings.ReplaceAll(string(file.Data), "\n", "\r\n"))
	}
	if got := Read(saved); !reflect.DeepEqual(got, found) {
		t.Errorf("as Windows saves it:\n%s", got.Text())
	}
}

func TestRailsGetsItsEnvironmentFromTheSourceOfItsCheck(t *testing.T) {
	for steps, want := range map[string]string{
		"run: bin/rails db:setup test":                              "",
		"{run: bin/rails db:setup test, env: {RAILS_ENV: staging}}": "staging",
		"run: bin/rails test test/models/a_test.rb":                 "test",
	} {
		found := Read(repository(map[string]string{"Gemfile": "gem 'rails'\n", "config/application.rb": "# code\n", "test/models/a_test.rb": "# test\n",
			workflowPath: "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - " + steps + "\n"}))
		if found.Config.Env["RAILS_ENV"] != want || found.Config.Accept == nil {
			t.Errorf("%s:\n%s", steps, found.Text())
		}
	}
}

func TestCommentsAskForNoSubmodulesOrLFS(t *testing.T) {
	c := Read(repository(map[string]string{".gitmodules": "# [submodule \"a\"]\n", ".gitattributes": "# *.png filter=lfs\n*.a filter=lfs2\n"})).Config
	if c.Submodules != nil || c.LFS != nil {
		t.Errorf("got %+v", c)
	}
}

func TestADockerfileIsSuggestedButNeverBuiltUnasked(t *testing.T) {
	files := repository(map[string]string{".devcontainer.json": `{"build": {"dockerfile": "Dockerfile"}}`, "Dockerfile": "FROM golang", "go.mod": "module a\ngo 1.25\n"})
	if run, _ := Complete(config.Config{}, files); run.Image != "golang:1.25" || Read(files).Config.Dockerfile() != "Dockerfile" {
		t.Errorf("a run gets %+v, and init:\n%s", run, Read(files).Text())
	}
}

type untouchable struct{ *testing.T }

func (u untouchable) Open(name string) (fs.File, error) {
	u.Errorf("%s was opened", name)
	return nil, fs.ErrNotExist
}

func TestCompleteFillsOnlyWhatIsOpen(t *testing.T) {
	if got, _ := Complete(config.Config{Image: "node:24"}, repository(mixed)); got.Image != "node:24" || got.Accept != nil || got.Setup == nil || len(got.Toolchains) > 0 {
		t.Errorf("with an image: got %+v", got)
	}
	want := config.Config{Image: "a", Setup: []string{}, History: config.FullHistory, Submodules: new(true), LFS: new(false)}
	if got, _ := Complete(config.Config{Image: "a", Setup: []string{}, LFS: new(false)}, repository(mixed)); !reflect.DeepEqual(got, want) {
		t.Errorf("with an image and a setup: got %+v", got)
	}
	if got, _ := Complete(want, untouchable{t}); !reflect.DeepEqual(got, want) {
		t.Errorf("with everything: got %+v", got)
	}
	want.Image, want.Setup = config.Host, nil
	if got, _ := Complete(config.Config{Image: config.Host, LFS: new(false)}, repository(mixed)); !reflect.DeepEqual(got, want) {
		t.Errorf("on the host: got %+v", got)
	}
}

func FuzzDetect(f *testing.F) {
	names := slices.Sorted(maps.Keys(mixed))
	for i, name := range names {
		f.Add(uint8(i), mixed[name])
	}
	f.Fuzz(func(t *testing.T, which uint8, content string) {
		files := repository(mixed)
		files[names[int(which)%len(names)]].Data = []byte(content)
		found := Read(files)
		c := found.Config
		if err := c.Check(); err != nil || c.Image == "" || c.Image == config.Host || (c.Accept == nil) != (found.Doubts != nil) || strings.ContainsAny(found.Text(), "\x1b\r") {
			t.Errorf("%v: %q", err, found.Text())
		}
	})
}

func BenchmarkComplete(b *testing.B) {
	files := repository(mixed)
	for b.Loop() {
		Complete(config.Config{Image: "a", Setup: []string{}}, files)
	}
}
