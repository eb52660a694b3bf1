package lend

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// desk has the folders checkout, copy and elsewhere, whose paths its scripts find in variables of those names.
type desk struct {
	*Lender
	t     testing.TB
	root  string
	began int64
}

func newDesk(t testing.TB, script string) *desk {
	d := &desk{t: t, root: files.Resolve(t.TempDir()), began: math.MaxInt64}
	d.sh("mkdir checkout copy elsewhere; cd checkout; " + script)
	d.Lender = New(d.root+"/checkout", d.root+"/copy", func() int64 { return d.began })
	return d
}

func (d *desk) sh(script string) string {
	d.t.Helper()
	cmd := exec.Command("bash", "-ec", "checkout=$PWD/checkout copy=$PWD/copy elsewhere=$PWD/elsewhere; "+script)
	cmd.Dir = d.root
	output, err := cmd.CombinedOutput()
	if err != nil {
		d.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(strings.ReplaceAll(string(output), d.root, ""))
}

// next readies the tree of one more check.
func (d *desk) next(paths ...string) (tooLarge []string) {
	d.t.Helper()
	d.Recall()
	files.RemoveTree(d.To)
	if err := os.Mkdir(d.To, 0o755); err != nil {
		d.t.Fatal(err)
	}
	tooLarge, err := d.Lend(d.t.Context(), paths)
	if err != nil {
		d.t.Fatal(err)
	}
	return tooLarge
}

func (d *desk) want(script, want string) {
	d.t.Helper()
	if got := d.sh(script); got != want {
		d.t.Errorf("%s gives:\n%s\nwant:\n%s", script, got, want)
	}
}

func TestACheckReachesNeitherThePersonsFilesNorTheNextCheck(t *testing.T) {
	d := newDesk(t, `mkdir -p out/deep out/empty pkg/deps; echo 1 | tee out/a out/b out/deep/c pkg/deps/d dev.db ../elsewhere/e
		chmod +x out/a; ln -s $checkout/out/deep out/whole; ln -s ../elsewhere data; mkfifo out/pipe; truncate -s 9M out/large`)
	const state = `find -L out pkg dev.db data ! -type p -printf '%p %y %m\n' -type f -exec cksum {} + | sort`
	paths, want := []string{"out/", "pkg/deps/", "dev.db", "data"}, d.sh("cd checkout; "+state)
	for _, check := range []string{
		"rm -rf out/* data/*; echo x > dev.db",
		"echo 2 | tee out/a out/whole/c data/e dev.db; touch -r $checkout/out/a out/a; chmod -x out/a",
		"mkdir -p out/.tool/cache out/lock; touch out/.tool/cache/entry; mv out/deep out/moved; chmod 0 out/empty",
		"rm -r out/deep out/b dev.db; ln -s $checkout/out/deep out/deep; mkdir out/b dev.db",
		"rm -r out pkg; ln -s $checkout/out $checkout/pkg .",
		"",
	} {
		d.next(paths...)
		d.want("cd copy; "+state, want)
		d.sh("cd copy; " + check)
		d.want("cd checkout; "+state, want)
	}
}

func TestWhatACheckLeftAloneIsNotCopiedAgain(t *testing.T) {
	d := newDesk(t, "mkdir deps; touch deps/a dev.db")
	d.next("deps/", "dev.db")
	d.sh("rm -r checkout/*")
	d.next("deps/", "dev.db")
	d.want("ls copy/deps/a copy/dev.db", "copy/deps/a\ncopy/dev.db")
}

func TestWhatLeadsIntoTheCheckoutLeadsIntoTheCopy(t *testing.T) {
	d := newDesk(t, `mkdir -p deps/@scope packages/a; echo "$checkout/src" > deps/editable.pth; printf '\0%s' $checkout > deps/binary
		ln -s ../../packages/a deps/@scope/relative; ln -s $checkout/packages/a deps/whole; ln -s ../../elsewhere deps/outside
		ln -s $checkout/packages/a $elsewhere/global; ln -s $elsewhere/global deps/linked; ln -s packages/a top`)
	d.next("deps/", "top")
	d.want("cd copy; cat deps/editable.pth; readlink deps/{@scope/relative,whole,outside,linked} top; cmp {.,$checkout}/deps/binary",
		"/copy/src\n../../packages/a\n/copy/packages/a\n/elsewhere\n/copy/packages/a\npackages/a")
}

func TestOnlyTheCheckoutsOwnPathIsMoved(t *testing.T) {
	for text, want := range map[string]string{
		"#!/app/.venv/bin/python": "#!/copy/.venv/bin/python", "/app:/app/src": "/copy:/copy/src", `{"a": "/app"}`: `{"a": "/copy"}`,
		"cc -I/app/include": "cc -I/copy/include", "file:///app": "file:///copy", "/app/app/x": "/copy/app/x",
		"/apple /app-old /app.bak": "", "/mnt/old/app/x": "", "require('./app')": "", "from 'next/app'": "", "/x/app/app": "",
	} {
		if want == "" {
			want = text
		}
		if got := (Move{"/app", "/copy"}).Text(text); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}

func TestNothingOfTheAgentsIsLent(t *testing.T) {
	d := newDesk(t, "mkdir deps; echo old | tee deps/kept deps/edited")
	d.next("deps/")
	for last := ChangedAt(d.From + "/deps/edited"); d.began == math.MaxInt64 || d.began <= last; time.Sleep(time.Millisecond) {
		d.sh("touch mark")
		d.began = ChangedAt(d.root + "/mark")
	}
	d.sh("cd checkout/deps; mkdir .cache; echo new | tee .cache/entry edited new; touch -t 200001010000 edited new")
	d.next("deps/")
	d.want("cd copy; grep -r . deps | sort", "deps/edited:old\ndeps/kept:old")
	if changed := d.Changed([]string{"deps/"}); !slices.Equal(changed, []string{"deps/edited"}) {
		t.Errorf("changed: %q", changed)
	}

	d.Lender = New(d.From, d.To, d.since) // a later leg has no copy of the old file
	d.next("deps/")
	d.want("cd copy; grep -r . deps", "deps/kept:old")
}

func TestWhatIsTooLargeIsNamedAndCostsNothingElse(t *testing.T) {
	d := newDesk(t, "mkdir data deps; truncate -s 900 data/set; truncate -s 200 deps/a; truncate -s 9G huge")
	d.room.bytes = 1000
	for range 2 {
		if tooLarge := d.next("data/", "deps/", "huge"); !slices.Equal(tooLarge, []string{"data", "huge"}) {
			t.Errorf("too large: %q", tooLarge)
		}
		d.want("ls copy", "deps")
	}
}

// BenchmarkLend has 30,000 files of 4 KB.
func BenchmarkLend(b *testing.B) {
	d := newDesk(b, "mkdir -p deps/{0..2999}")
	for i := range 30_000 {
		if err := os.WriteFile(filepath.Join(d.From, "deps", fmt.Sprint(i/10), fmt.Sprint(i)), []byte(strings.Repeat("text", 1000)), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	b.Run("first check", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			d.sh("rm -rf copy/deps")
			d.Lender = New(d.From, d.To, d.since)
			b.StartTimer()
			d.next("deps/")
		}
	})
	b.Run("later check", func(b *testing.B) {
		for b.Loop() {
			d.next("deps/")
		}
	})
}
