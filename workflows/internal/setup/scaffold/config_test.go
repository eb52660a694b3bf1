package scaffold

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/surehand-dev/surehand/runner/config"
)

func FuzzConfigIsReadBack(f *testing.F) {
	for _, value := range []string{"make", "a: b # c", "a\nmodels: [x]\r\n\tb", `"\x41" 'b' \`, "\x1b[2J\u202e\u00a0\ufffd\ufeff\u0085é😀\U000e0041\x7f x", "*a", "null", "<<"} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		env := map[string]string{"A": value, "null": "", "on": "1.10"}
		want := config.Config{Image: "node:22", Toolchains: []string{"golang:1.26"}, History: config.FullHistory, Submodules: new(true), LFS: new(true),
			Services: map[string]config.Service{"db": {Image: "postgres:17", Port: 1, ContainerPort: 2, Env: env, Command: []string{value}, Health: value}},
			Env:      env, Setup: []string{value}, Accept: config.Accept{{Name: "web", Run: value}, {Name: "go", Run: "true"}}}
		if want.Check() != nil || !utf8.ValidString(value) || value != strings.TrimSpace(value) || len(value) > 4000 {
			return
		}
		file := Config(want)
		if got, err := config.ParseRepository(config.Path, []byte(file)); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v from:\n%s", got, err, file)
		}
	})
}
