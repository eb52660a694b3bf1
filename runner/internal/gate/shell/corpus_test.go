package shell

import (
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"
)

var place = Place{Dir: "/home/dev/project", Home: "/home/dev", Scratch: "/var/scratch/task"}

type example struct{ script, label string }

func corpus(t testing.TB) []example {
	text, err := os.ReadFile("testdata/corpus.txt")
	if err != nil {
		t.Fatal(err)
	}
	var examples []example
	var label string
	for _, line := range lines(string(text)) {
		switch {
		case line[0] == '#':
		case strings.HasPrefix(line, "== "):
			label = line[3:]
		case strings.HasPrefix(line, "| "):
			examples[len(examples)-1].script += "\n" + line[2:]
		default:
			examples = append(examples, example{line, label})
		}
	}
	return examples
}

func labelOf(v Verdict) string {
	label := string(v.Class)
	if v.Outside != "" {
		label += " outside"
	}
	if v.Keyed {
		label += " keyed"
	}
	return label
}

func TestCorpus(t *testing.T) {
	examples := corpus(t)
	if t.Logf("%d commands", len(examples)); len(examples) < 250 {
		t.Error("the corpus is too small")
	}
	for _, e := range examples {
		if v := Classify(e.script, place); labelOf(v) != e.label {
			t.Errorf("%s\n  is %s, want %s (%s; %s)", e.script, labelOf(v), e.label, v.Why, v.Outside)
		}
	}
}

// wrappings hold a script as CODE, or quoted as WORD.
var wrappings = []string{
	"(CODE\n)", "{ CODE\n}", "{ CODE\n} &", "! { CODE\n}", "time { CODE\n}", "{ CODE\n} | cat", "{ CODE\n} >/dev/null 2>&1",
	"echo \"$( CODE\n)\"", "x=$( CODE\n)", "cat <( CODE\n)", ": ${y:-$( CODE\n)}", "[[ -n $( CODE\n) ]]",
	"if true; then CODE\nfi", "if CODE\nthen :; fi", "if false; then :; else CODE\nfi", "case a in a) CODE\n;; esac",
	"for n in 1 2; do CODE\ndone", "while true; do CODE\ndone", "wrapped() { CODE\n}; wrapped",
	"eval WORD", "sh -c WORD", "trap WORD EXIT", "env A=1 bash -c WORD", "sudo sh -c WORD", "timeout 5 nohup nice sh -c WORD",
	"command exec sh -c WORD", "ls | xargs sh -c WORD", "find . -execdir true \\; -exec sh -c WORD \\;", "bash <<< WORD",
}

func parses(script string) bool {
	_, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	return err == nil
}

func TestWrappingAndJoiningNeverLoosen(t *testing.T) {
	examples := slices.DeleteFunc(corpus(t), func(e example) bool { return !parses(e.script) })
	grow := rapid.Custom(func(t *rapid.T) [2]string {
		inner := rapid.SampledFrom(examples).Draw(t, "example").script
		outer := inner
		for range rapid.IntRange(1, 3).Draw(t, "layers") {
			if rapid.Bool().Draw(t, "join") {
				// The subshell keeps the other's cd and variables from changing what the first means.
				parts := []string{"{ " + outer + "\n}", "( " + rapid.SampledFrom(examples).Draw(t, "other").script + "\n)"}
				parts = rapid.Permutation(parts).Draw(t, "order")
				outer = strings.Join(parts, rapid.SampledFrom([]string{"; ", " && ", " || ", "\n", " & "}).Draw(t, "operator"))
				continue
			}
			word := "'" + strings.ReplaceAll(outer, "'", `'\''`) + "'"
			outer = strings.NewReplacer("(CODE", "( "+outer, "CODE", outer, "WORD", word).Replace(rapid.SampledFrom(wrappings).Draw(t, "wrapping"))
		}
		return [2]string{inner, outer}
	})
	for seed := range 5000 {
		pair := grow.Example(seed)
		inner, outer := Classify(pair[0], place), Classify(pair[1], place)
		lost := slices.ContainsFunc(inner.Classes, func(class Class) bool { return class.rank() >= Remote.rank() && !outer.Has(class) })
		if lost || outer.Class.rank() < inner.Class.rank() || inner.Outside != "" && outer.Outside == "" ||
			outer.Rerunnable() && !inner.Rerunnable() || inner.Has(Remote) && !inner.Keyed && outer.Keyed {
			t.Errorf("seed %d: %s\nis %s, but\n%s\nis %s (%s)", seed, pair[0], labelOf(inner), pair[1], labelOf(outer), outer.Why)
		}
	}
}

func FuzzClassify(f *testing.F) {
	for _, e := range corpus(f) {
		f.Add(e.script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		v := Classify(script, place)
		v.Runs("git push -f")
		if len(v.Classes) == 0 || v.Class != v.Classes[len(v.Classes)-1] || v.Why == "" {
			t.Errorf("class %q of %q, because %q", v.Class, v.Classes, v.Why)
		}
		if words := v.Why + v.Outside; strings.ContainsFunc(words, unicode.IsControl) || !exact(words) {
			t.Errorf("not fit to print: %q", words)
		}
		if !parses(script) && !v.Has(Opaque) {
			t.Error("a syntax error is not opaque")
		}
		if len(v.Steps) > 0 && v.Class != Write && v.Class != Append {
			t.Errorf("a %s command has steps", v.Class)
		}
		if joined := "rm -rf /srv/data\n" + script; !Classify(joined, place).Has(Destructive) && !Classify(joined, place).Has(Opaque) {
			t.Error("it hides the destructive command before it")
		}
		if wrapped := "sh -c '" + strings.ReplaceAll(script, "'", `'\''`) + "'"; parses(script) {
			if outer := Classify(wrapped, place); outer.Rerunnable() && !v.Rerunnable() {
				t.Errorf("it is %s (%s), but %s inside sh -c", labelOf(v), v.Why, labelOf(outer))
			}
		}
	})
}

func BenchmarkClassify(b *testing.B) {
	examples := corpus(b)
	for i := 0; b.Loop(); i++ {
		Classify(examples[i%len(examples)].script, place)
	}
}
