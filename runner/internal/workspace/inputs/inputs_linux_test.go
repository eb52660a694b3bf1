package inputs

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/changeset"
)

const base = `git init -q; mkdir src tests docs scripts options; ln -s src/main.c link
echo one | tee src/main.c tests/a.c docs/a.md options/a go.mod README >/dev/null; printf 'a\nb\n' >requirements.txt
printf '#!/bin/sh\ncat go.mod\n[ ! -f options/fast ] || echo fast\n' >scripts/install; chmod +x scripts/install
git add -A; git -c user.name=Test -c user.email=test@example.com -c maintenance.auto=false commit -qm base`

func shell(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

// entryOf reads "path", "path=content", "-path" for a deletion, "*path" for a program and "@path" for a link.
func entryOf(change string) changeset.Entry {
	name, content, _ := strings.Cut(change, "=")
	mode, marked := map[byte]changeset.Mode{'-': changeset.Deleted, '*': changeset.Executable, '@': changeset.Symlink}[name[0]]
	if !marked {
		return changeset.Entry{Path: name, Mode: changeset.Regular, Data: []byte(content)}
	}
	return changeset.Entry{Path: name[1:], Mode: mode}
}

func TestWhatAChangeNeeds(t *testing.T) {
	for setup, needs := range map[string]map[string]Need{
		"mkdir deps; echo >deps/a; echo >made.log": {"src/main.c": Nothing, "new": Nothing, "go.mod": Nothing, "-README": Nothing,
			"deps/a": Anew, "made.log": Anew, "link": Anew, "@src/new": Anew, "src": Anew, "caf\xe9": Anew},
		"cat go.mod": {"go.mod=one\nnew": OnTop, "go.mod=new": Anew, "go.sum": OnTop, "-go.mod": Anew, "README": Nothing, "src/main.c": Nothing, "tests/b.c": Nothing,
			"-tests/a.c": Nothing, ".npmrc": Anew, "a_test.go": Nothing, ".cargo/config.toml": Anew, "tests/new/b.c": Nothing},
		"cat requirements.txt":                 {"requirements.txt=a\r\nnew\r\nb": OnTop, "requirements.txt=a\n": Anew},
		"[ -d deps ] || cat go.mod":            {"go.mod=one\nnew": Anew},
		"cat src/*.c >built":                   {"src/main.c": Anew, "src/new.c": Anew, "-src/main.c": Anew, "tests/a.c": Nothing},
		"cat link":                             {"src/main.c": Anew},
		"ls docs":                              {"docs/a.md": Nothing, "docs/b.md": Anew, "-docs/a.md": Anew, "*docs/a.md": Anew},
		"sleep 0.02; ln src/main.c built":      {"src/main.c": Anew, "README": Nothing},
		"mv src moved; cat moved/main.c":       {"src/main.c": Anew},
		"[ ! -f docs/extra.txt ] || echo more": {"docs/extra.txt": Anew, "docs/other.txt": Nothing},
		"scripts/install":                      {"*scripts/install": Anew, "go.mod=one\nnew": Anew, "options/fast": Anew, "options/other": Nothing},
		"git archive HEAD >/dev/null":          {"docs/a.md": Anew, "go.mod": Anew},
		"git ls-files":                         {"docs/b.md": Anew},
		"git config core.hooksPath hooks":      {"docs/a.md": Nothing},
		// This is more than inotify's queue holds.
		"for ((i = 0; i < 10000; i++)); do : <README <docs/a.md; done; cat src/main.c": {"src/main.c": Anew},
	} {
		t.Run(setup, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			shell(t, dir, base)
			watch := Begin(dir)
			shell(t, dir, setup)
			in := watch.End()
			if need, _ := in.Of(nil, []string{setup}); need != Nothing {
				t.Errorf("the base itself needs %d", need)
			}
			for change, want := range needs {
				if need, _ := in.Of([]changeset.Entry{entryOf(change)}, []string{setup}); need != want {
					t.Errorf("%q needs %d, want %d; setup used %v", change, need, want, in.Used)
				}
			}
		})
	}
}

func TestTheGreatestNeedCounts(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, base)
	watch := Begin(dir)
	shell(t, dir, "cat go.mod src/main.c requirements.txt")
	in := watch.End()
	change := []changeset.Entry{entryOf("go.mod=one\nnew"), entryOf("src/main.c"), entryOf("requirements.txt=a\nb\nc\n")}
	if need, reason := in.Of(change, nil); need != Anew || reason != "src/main.c" {
		t.Errorf("the change needs %d, for %s", need, reason)
	}
}
