package shell

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestClassesAndWords(t *testing.T) {
	for _, c := range []struct{ script, classes, why, outside string }{
		{"", "[read]", "it runs no program", ""},
		{"ls && rm -rf x", "[read destructive]", "rm -r deletes a folder", ""},
		{"git push -f", "[remote destructive]", "git push -f can discard commits on the server", ""},
		{"git add . && git commit -m x; make", "[repeatable append opaque]", "make can do anything", ""},
		{"npm run build", "[opaque]", "npm run can do anything", ""},
		{"git reset --hard", "[destructive]", "git reset --hard discards uncommitted changes", ""},
		{"cp a ~/b", "[write]", "cp writes /home/dev/b", "cp writes to /home/dev/b, outside the workspace"},
		{"ls >> $X", "[read append]", ">> appends to *", ">> writes to a path that cannot be known beforehand"},
		{"rm $'a\\nb'", "[write]", `rm deletes "a\nb"`, ""},
	} {
		v := Classify(c.script, place)
		if fmt.Sprint(v.Classes) != c.classes || v.Why != c.why || v.Outside != c.outside {
			t.Errorf("%s: %v, %q, %q", c.script, v.Classes, v.Why, v.Outside)
		}
	}
}

func TestRerunnable(t *testing.T) {
	const keyed = `curl -H "Idempotency-Key: $SUREHAND_EFFECT_ID" https://example.com`
	for script, want := range map[string]bool{
		"ls": true, "go test ./... | tail": true, keyed: true, "git add . && " + keyed: true,
		keyed + " >> log": false, keyed + " -o reply": false, keyed + "; make": false, "curl https://example.com": false,
		"echo a > f": false, "mkdir d": false, "git commit": false,
	} {
		if got := Classify(script, place).Rerunnable(); got != want {
			t.Errorf("%s: %v", script, got)
		}
	}
	if (Verdict{}).Rerunnable() {
		t.Error("no verdict is rerunnable")
	}
}

func TestRuns(t *testing.T) {
	for pattern, c := range map[string]struct{ yes, no []string }{
		"git push": {
			[]string{"git push", "git -C x -c a=b push origin", "/usr/bin/git --no-pager push", "ls && (sudo -u a env B=1 git push)",
				`sh -c 'x=$(git "push")'`, "ls | xargs git push", "git $SUB", "g=git; $g push", "git push\nif"},
			[]string{"git", "git commit -m push", "git stash push", "echo git push", "git pushy", "legit push", `git commit -m "$M"`},
		},
		"npm publish":      {[]string{"npm --prefix web publish", "npm --tag=next publish"}, []string{"npm run publish", "npm --tag=next run publish"}},
		"cargo publish":    {[]string{"cargo +nightly publish"}, nil},
		"terraform *":      {[]string{"terraform plan", "terraform -chdir=a/b apply"}, []string{"terraform", "cat terraform x"}},
		"make deploy*":     {[]string{"make deploy", "make -j 4 deploy-eu/west"}, []string{"make redeploy"}},
		"git push --force": {[]string{"git push origin main --force"}, []string{"git push origin"}},
		"rm -rf":           {[]string{"rm -fr x", "rm x -rfv"}, []string{"rm -f x"}},
		"./deploy.sh":      {[]string{"./deploy.sh", "bash scripts/deploy.sh now", ". deploy.sh"}, []string{"cat deploy.sh"}},
		"wrangler deploy":  {[]string{"npx -y wrangler deploy"}, nil},
		"python *.py":      {[]string{"python3 tools/x.py"}, []string{"python3 -V"}},
		"sudo":             {[]string{"sudo ls"}, []string{"ls"}},
		" ":                {nil, []string{"ls"}},
	} {
		for _, script := range slices.Concat(c.yes, c.no) {
			if got := Classify(script, place).Runs(pattern); got != slices.Contains(c.yes, script) {
				t.Errorf("%q runs %q: %v", script, pattern, got)
			}
		}
	}
}

func TestPlaceOutside(t *testing.T) {
	for file, want := range map[string]bool{
		"a/b": false, ".": false, "/home/dev/project/a": false, "../project/a": false, "/var/scratch/task/a": false,
		"..": true, "a/../../b": true, "/home/dev/project2": true, "/tmp/a": true, "/": true,
	} {
		if got := place.Outside(file); got != want {
			t.Errorf("%s: %v", file, got)
		}
	}
	if bare := (Place{Dir: "/w/"}); !bare.Outside("/x") || bare.Outside("/w/x") || Classify("touch $TMPDIR/x ~/y", bare).Outside == "" {
		t.Error("a place with no home and no scratch folder")
	}
}

func TestAWorkspaceWithSpaces(t *testing.T) {
	spaced := Place{Dir: "/home/dev/my project"}
	for script, outside := range map[string]bool{
		`touch "$PWD/a"`: false, `test -d a && cd a; touch b`: false, `find "$PWD" -print0 | xargs -0 touch`: false, `touch $PWD/a`: true,
	} {
		if v := Classify(script, spaced); (v.Outside != "") != outside {
			t.Errorf("%s: %q", script, v.Outside)
		}
	}
}

// excesses would take for ever, or all memory, if they were followed to the end.
func excesses() map[string]string {
	calls := "f0() { ls; }\n"
	for i := range 40 {
		calls += fmt.Sprintf("f%d() { f%d; f%[2]d; }\n", i+1, i)
	}
	return map[string]string{
		"long":      strings.Repeat("ls\n", maxScriptBytes),
		"subshells": strings.Repeat("( ", 3000) + "ls" + strings.Repeat(" )", 3000),
		"wrappers":  strings.Repeat("env ", 30000) + "ls",
		"evals":     strings.Repeat("eval ", 20000) + "ls",
		"loops":     strings.Repeat("for a in 1 2 3; do ", 40) + "ls" + strings.Repeat("; done", 40),
		"braces":    "ls " + strings.Repeat("{a,b}", 100),
		"doubling":  "a=aa; " + strings.Repeat("a=$a$a; ", 100),
		"calls":     calls + "f40",
		"folders":   strings.Repeat("cd aaaaaaaaaaaaaaaaaaaaaaaa; ", 4000),
		"targets":   "cd " + strings.Repeat("a/", 30000) + "; rm" + strings.Repeat(" a", 30000),
		"homes":     "HOME=" + strings.Repeat("a", 60000) + "; ls" + strings.Repeat(" ~", 30000),
		"copies":    "cp" + strings.Repeat(" a", 30000) + " " + strings.Repeat("b", 60000),
		"filters":   "{ " + strings.Repeat("sort;", 12000) + " } <<< " + strings.Repeat("a", 60000),
		"roots":     "find" + strings.Repeat(" a", 20000) + strings.Repeat(" -delete", 10000),
	}
}

func TestTooMuchToExamineIsDoubted(t *testing.T) {
	for name, script := range excesses() {
		if v := Classify(script, place); !v.Has(Opaque) || v.Outside == "" || !v.Runs("git push") {
			t.Errorf("%s: %s (%s)", name, labelOf(v), v.Why)
		}
	}
}

func TestLongButOrdinaryScriptsAreExamined(t *testing.T) {
	for _, script := range []string{
		"cat > big.txt <<'EOF'\n" + strings.Repeat("some text\n", 12_000) + "EOF",
		strings.Repeat("echo some text > a.txt\n", 5000),
		strings.Repeat("ls && ", 500) + "rm a",
	} {
		if v := Classify(script, place); labelOf(v) != "write" {
			t.Errorf("%.30s: %s (%s)", script, labelOf(v), v.Why)
		}
	}
}

func BenchmarkExcess(b *testing.B) {
	for name, script := range excesses() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Classify(script, place)
			}
		})
	}
}

func TestEveryLineOfTheTableIsUnderstood(t *testing.T) {
	for _, line := range lines(strings.ReplaceAll(programsText, "|\n  ", "|")) {
		if line[0] == '#' {
			continue
		}
		_, meaning, _ := strings.Cut(line, " = ")
		meaning, _, _ = strings.Cut(meaning, " : ")
		words := strings.Fields(meaning)
		if len(words) > 1 && (words[0] == "takes" || words[0] == "wraps" && (words[1] == "0" || words[1] == "1")) {
			continue
		}
		if len(words) == 0 {
			t.Fatalf("no meaning: %s", line)
		}
		r := newRule(nil, words, "")
		strange := func(target string) bool {
			return target[0] != '-' && !slices.Contains([]string{".", "all", "last", "rest", "venv", "system"}, target)
		}
		if slices.ContainsFunc(r.classes, func(c Class) bool { return c.rank() < 0 }) || slices.ContainsFunc(r.targets, strange) ||
			!slices.Contains([]string{"", "name", "all", "rest"}, r.prints) {
			t.Errorf("not understood: %s", line)
		}
	}
}
