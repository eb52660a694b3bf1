package detect

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/detect/source"
)

type (
	environment = source.Environment
	toolchains  = []source.Toolchain
)

// steps takes each as "LANGUAGE[/DIR]: COMMAND".
func steps(written ...string) (all []source.Step) {
	for _, step := range written {
		head, run, _ := strings.Cut(step, ": ")
		language, dir, _ := strings.Cut(head, "/")
		all = append(all, source.Step{Run: run, Dir: dir, Language: source.Language(language), From: "here"})
	}
	return all
}

func values(f Found) string {
	var all []string
	for _, origin := range f.Origins {
		all = append(all, origin.Key+"="+origin.Value)
	}
	return strings.Join(all, " | ")
}

func TestMerge(t *testing.T) {
	goModule := environment{Toolchains: toolchains{{Language: source.Go, Version: "1.25"}}, Setup: steps("go: fetch"), Tests: steps("go: test")}
	const goValues = "image=golang:1.25 | setup=fetch | accept=test"
	db := source.Service{Name: "db", Service: config.Service{Image: "postgres:17", Port: 5432, Env: map[string]string{"discovery.type": "single"}}}
	for name, c := range map[string]struct {
		sources
		want, says string
	}{
		"nothing":   {sources{}, "image=" + PlainImage, "no workflow or manifest"},
		"manifests": {sources{manifests: goModule}, goValues, ""},
		"a job for another language hides nothing": {sources{manifests: goModule,
			ci: environment{Toolchains: toolchains{{Language: source.Node, Version: "20"}}, Setup: steps("node/web ui: install"), Tests: steps("node/web ui: jest")}},
			"image=golang:1.25 | toolchains=node:20 | setup=fetch | setup=cd './web ui' && install | env.CI=true | accept.web-ui=cd './web ui' && jest | accept.go=test", ""},
		"a toolchain suits an older image": {sources{manifests: environment{Toolchains: toolchains{{Language: source.Go, Version: "1.25"}, {Language: source.Python, Version: "3.13"}}}},
			"image=golang:1.25 | toolchains=python:3.13-bookworm", ""},
		"the main language is untested": {sources{ci: environment{Image: source.Found[string]{Value: "a"}, Toolchains: toolchains{{Language: source.Node, Version: "20"}}, Tests: steps("node: jest")}},
			"image=a | toolchains=node:20 | env.CI=true", "main language, go, untested"},
		"an earlier source wins, and tests keep their own setup": {sources{manifests: goModule,
			copilot: environment{Toolchains: toolchains{{Language: source.Go}}, Setup: steps("go: tools"), Env: []source.Variable{{Name: "A", Value: "1"}}},
			ci: environment{Toolchains: toolchains{{Language: source.Go, Version: "1.24"}}, Setup: steps("go: tools", "go: generate"), Tests: steps("go: a", "go: b; c"),
				Env: []source.Variable{{Name: "A", Value: "2"}, {Name: "https_proxy", Value: "x"}}, Packages: []source.Found[string]{{Value: "jq"}, {Value: "a;b"}}}},
			"image=golang:1.24 | setup=apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends jq | setup=tools | setup=generate | env.A=1 | accept=( a ) && ( b; c )",
			"sets https_proxy"},
		"what the workflows do without is left": {sources{ci: environment{Tests: steps("go: test")},
			container: environment{Image: source.Found[string]{Value: "big"}, Services: []source.Service{db}},
			manifests: environment{Toolchains: goModule.Toolchains, Setup: steps("go: fetch", "node/docs: install"), Tests: steps("node/docs: jest")}}, goValues, "test without node"},
		"a container alone gives its image and services": {sources{manifests: goModule,
			container: environment{Image: source.Found[string]{Value: "big"}, Services: []source.Service{db, {Name: "old", Service: db.Service}}}},
			"image=big | setup=fetch | services.db=postgres:17 | accept=test", "db has the port 5432"},
		"no source turns the sandbox off": {sources{manifests: goModule, container: environment{Image: source.Found[string]{Value: config.Host}}}, goValues, "not be a container"},
		"a reader's doubt":                {sources{manifests: goModule, ci: environment{Doubts: []source.Remark{{Text: "needs Docker"}}}}, "image=golang:1.25 | setup=fetch", "needs Docker"},
		"a value that no config holds":    {sources{manifests: goModule, ci: environment{Setup: steps(": echo ${{ secrets.A }}")}}, "image=golang:1.25 | setup=fetch", "cannot hold setup"},
		"too much":                        {sources{manifests: goModule, ci: environment{Setup: steps(": " + strings.Repeat("a", maxBytes))}}, "image=golang:1.25 | setup=fetch", "20 KiB"},
	} {
		found := merge(&source.Files{FS: fstest.MapFS{}}, c.sources, source.Go)
		if got := values(found); got != c.want || !strings.Contains(found.Text(), c.says) || found.Config.Check() != nil || (found.Config.Accept == nil) != (found.Doubts != nil) {
			t.Errorf("%s: got %s\n%s", name, got, found.Text())
		}
	}
}

func TestTextIsShortAndInert(t *testing.T) {
	found := Found{Origins: []Origin{{"setup", "a\n::error::b\x1b[2J", "::c\u202e"}}}
	for i := range maxAlike + 3 {
		found.PassedOver = append(found.PassedOver, source.Remark{Where: fmt.Sprint(i), Text: strings.Repeat("x", 1000)})
	}
	got := found.Text()
	if strings.ContainsAny(got, "\x1b\u202e") || !strings.Contains(got, "setup: a ::error::b") || !strings.Contains(got, "0 and 5 others") || len(got) > 800 {
		t.Errorf("got %q", got)
	}
}
