package split

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
)

// Rust's items may stand in any order, so each run must have exactly the code of one side and the tests of the other.
func TestEachRunHasOneSidesCodeAndTheOthersTests(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	version := func() (source string, code, tests []string) {
		code = []string{"fn main() {}\n"}
		source = code[0]
		for _, i := range random.Perm(6)[:random.IntN(7)] {
			item := fmt.Sprintf("fn f%d() {\n    g(\"{\", %d);\n}\n", i, random.IntN(2))
			if i%2 == 0 {
				item = "#[test]\n" + item
				tests = append(tests, item)
			} else {
				code = append(code, item)
			}
			source += item
		}
		return source, code, tests
	}
	for range 300 {
		old, oldCode, oldTests := version()
		now, newCode, newTests := version()
		parts := partsOf(t, tree{"a.rs": old}, tree{"a.rs": now}, "")
		holds := func(run tree, otherwise string, items []string) {
			source, changed := run["a.rs"]
			if !changed {
				source = otherwise
			}
			for _, item := range items {
				source = strings.Replace(source, item, "", 1) + strings.Repeat("missing", 1-strings.Count(source, item))
			}
			if source != "" {
				t.Fatalf("%q to %q gave %q", old, now, run)
			}
		}
		if parts.OldTests == nil {
			holds(nil, now, slices.Concat(newCode, oldTests))
		} else {
			holds(treeOf(parts.OldTests), old, slices.Concat(newCode, oldTests))
		}
		if parts.OldCode != nil {
			holds(treeOf(parts.OldCode), old, slices.Concat(oldCode, newTests))
		}
		for _, h := range parts.Hunks {
			if without, changed := treeOf(h.Without())["a.rs"]; without == now || changed && strings.Count(without, "#[test]") != len(newTests) {
				t.Fatalf("%q to %q gave the hunk %q", old, now, without)
			}
		}
	}
}

func FuzzOf(f *testing.F) {
	names := strings.Fields("a.rs a.py a.go package.json pyproject.toml Cargo.toml pom.xml build.gradle vite.config.js Makefile check.sh b_test.go")
	for i, seed := range []string{rustMod, "def test():\n '''\n >>> 1\n '''\n", goCode, `{"scripts":{"test":"npm t"},"a":1}`, "[tool.pytest]\na=1",
		"[lib]\ntest=[\n]", "<a><modules><b/></modules></a>", "test {\n}", "{test: {},}", "A=$(A)\ntest: test\n\tmake $(A)\ninclude Makefile", "./check.sh", goTest} {
		f.Add(uint8(i), seed, "x\n"+seed[:len(seed)/2], "make; npm t; ./check.sh; python a.py")
	}
	f.Fuzz(func(t *testing.T, pick uint8, old, now, accept string) {
		name := names[int(pick)%len(names)]
		base, change := tree{name: old, "a_test.go": goTest}, tree{name: now, "a_test.go": "", "moved/" + name: old}
		parts := partsOf(t, base, change, accept)
		reversed := change.set()
		slices.Reverse(reversed.Entries)
		again, _ := Of(reversed, base.fs(), config.AcceptOne(accept))
		if !reflect.DeepEqual(again.Tests, parts.Tests) || !maps.Equal(treeOf(again.OldTests), treeOf(parts.OldTests)) || !maps.Equal(treeOf(again.OldCode), treeOf(parts.OldCode)) {
			t.Error("the order of the entries changed the answer")
		}
		for _, h := range parts.Hunks {
			if _, kept := treeOf(h.Without())["a_test.go"]; !kept {
				t.Error("a hunk took a test with it")
			}
		}
	})
}
