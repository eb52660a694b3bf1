package config

import (
	"strings"
	"testing"
)

func TestTextThatWouldStayAsTypedIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`env: {T: "${{ secrets.T }}"}`:                      "env.T: GitHub fills in",
		`setup: [a, "b --token=${{secrets.T}}"]`:            "setup[1]: GitHub fills in",
		`accept: make ${{ matrix.target }}`:                 "accept: GitHub fills in",
		`image: node:${{ matrix.node }}`:                    "image: GitHub fills in",
		`controls: [{name: a, run: "b ${{ github.sha }}"}]`: "controls[0].run: GitHub fills in",
		`env: {PATH: "$(go env GOPATH)/bin:$PATH"}`:         `put export PATH="$(...)" in setup`,
		`user: node`: "unknown user",
	} {
		if _, err := Parse("c.yml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
	if _, err := Parse("c.yml", []byte(`{accept: "! grep -rF '${{' src", env: {A: '\$(a) $(CC) ${B}'}}`)); err != nil {
		t.Error(err)
	}
}

func TestATaskThatStoredAnExpressionResumes(t *testing.T) {
	stored := Config{Env: map[string]string{"T": "${{ secrets.T }}"}}
	if stored.Check() == nil || stored.CheckResumed(Config{}) == nil || stored.CheckResumed(stored) != nil {
		t.Error("only a task that has the expression already may keep it")
	}
}

func TestOnlyTheHostLosesAContainersSetup(t *testing.T) {
	for _, c := range []struct {
		upper, lower string
		kept         bool
	}{{Host, "node:22", false}, {"node:24", "node:22", true}, {"", "node:22", true}, {Host, Host, true}, {Host, "", true}} {
		if got := (Config{Image: c.upper}).Over(Config{Image: c.lower, Setup: []string{"npm ci"}}).Setup; (got != nil) != c.kept {
			t.Errorf("%q over %q has the setup %q", c.upper, c.lower, got)
		}
	}
}
