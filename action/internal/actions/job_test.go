package actions

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func newJob(env map[string]string) (*Job, *bytes.Buffer) {
	var stdout bytes.Buffer
	return New(func(name string) string { return env[name] }, &stdout), &stdout
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("error = %v, want one with %q", err, text)
	}
}

func hostileText(random *rand.Rand) string {
	pieces := []string{
		":", "::", "#", "##", "[", "]", "##[add-mask]x", "::set-output name=a::b", "\n", "\r", "\r\n", " ", "\t", "\v",
		"\u00a0", "\u0085", "\u3000", "\u200b", "\ufeff", "\x00", "\xff", "%0A", "%", "a", "修", "a=b", "a<<b",
		"\n_GitHubActionsFileCommandDelimeter_\n",
	}
	var text strings.Builder
	for range random.IntN(12) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestInput(t *testing.T) {
	job, _ := newJob(map[string]string{"INPUT_GITHUB-TOKEN": " value\r\n"})
	if got := job.Input("github-token"); got != "value" {
		t.Errorf("Input = %q", got)
	}
}

func TestOutputsKeepTheirValues(t *testing.T) {
	path := filepath.Join(t.TempDir(), "output")
	job, _ := newJob(map[string]string{"GITHUB_OUTPUT": path})
	random := rand.New(rand.NewPCG(1, 2))
	want := map[string]string{}
	for i := range 500 {
		name := fmt.Sprint("out-", i)
		want[name] = hostileText(random)
		if err := job.SetOutput(name, want[name]); err != nil {
			t.Fatal(err)
		}
	}
	wantError(t, job.SetOutput("a=b\nc", "x"), "a name has only")
	wantError(t, job.SetOutput("big", strings.Repeat("x", maxOutputBytes+1)), "GitHub takes")
	if got, err := parseOutputs(read(t, path)); err != nil || !maps.Equal(got, want) {
		t.Errorf("the runner reads %q, %v", got, err)
	}
}

func TestSummaryStaysWithinTheLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "summary")
	job, _ := newJob(map[string]string{"GITHUB_STEP_SUMMARY": path})
	half := strings.Repeat("x", maxSummaryBytes/2)
	if err := job.Summary(half); err != nil {
		t.Fatal(err)
	}
	wantError(t, job.Summary(half), "at most")
	if err := job.Summary("end"); err != nil || read(t, path) != half+"\nend\n" {
		t.Errorf("the summary lost text: %v", err)
	}
}

func TestMissingFilesAreErrors(t *testing.T) {
	for _, path := range []string{"", filepath.Join(t.TempDir(), "no", "folder")} {
		job, _ := newJob(map[string]string{"GITHUB_OUTPUT": path, "GITHUB_STEP_SUMMARY": path})
		wantError(t, job.SetOutput("a", "b"), "GITHUB_OUTPUT")
		wantError(t, job.Summary("a"), "GITHUB_STEP_SUMMARY")
	}
}

func TestClosedLog(t *testing.T) {
	_, closed := io.Pipe()
	closed.Close()
	job := New(os.Getenv, closed)
	job.Error("must not panic")
	_, err := fmt.Fprint(job.Log(), "text")
	wantError(t, err, "closed pipe")
}

func TestLogChangesOnlyCommands(t *testing.T) {
	for text, want := range map[string]string{
		"std::vector ## a[0] #[derive] 修正\n: x::y": "std::vector ## a[0] #[derive] 修正\n: x::y",
		"a\r \t::add-mask::x":                      "a\r \t: :add-mask::x",
		"a ###[error]b":                            "a ### [error]b",
	} {
		job, stdout := newJob(nil)
		if n, err := fmt.Fprint(job.Log(), text); n != len(text) || err != nil || stdout.String() != want {
			t.Errorf("%q was logged as %q (%d, %v), want %q", text, stdout, n, err, want)
		}
	}
}

func TestNoTextBecomesACommand(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	withoutSpaces := strings.NewReplacer(" ", "").Replace
	dangerous := 0
	for range 5000 {
		job, stdout := newJob(nil)
		text, message := hostileText(random), hostileText(random)
		dangerous += len(parseCommands(text))
		write := func() {
			for chunk := range slices.Chunk([]byte(text), 1+random.IntN(8)) {
				_, _ = job.Log().Write(chunk)
			}
		}
		write()
		if withoutSpaces(stdout.String()) != withoutSpaces(text) {
			t.Fatalf("%q was logged as %q", text, stdout)
		}
		job.Error(message)
		write()
		job.Notice(message)
		got := parseCommands(stdout.String())
		if len(got) != 2 || got[0].name != "error" || got[1].name != "notice" {
			t.Fatalf("the runner finds %q in %q", got, stdout)
		}
		for _, c := range got {
			if parseCommands(c.data) != nil || withoutSpaces(c.data) != withoutSpaces(visible(message)) {
				t.Fatalf("the message %q arrived as %q", message, c.data)
			}
		}
	}
	if dangerous < 500 {
		t.Errorf("only %d of the texts were commands to begin with", dangerous)
	}
}

func TestConcurrentWritersFormNoCommand(t *testing.T) {
	job, stdout := newJob(nil)
	var writers sync.WaitGroup
	for _, piece := range []string{":", "\n", "#", "[x]", "x::"} {
		writers.Go(func() {
			for range 2000 {
				fmt.Fprint(job.Log(), piece)
			}
		})
	}
	writers.Wait()
	if got := parseCommands(stdout.String()); got != nil {
		t.Errorf("the runner finds %q", got)
	}
}

func BenchmarkLog(b *testing.B) {
	log := New(os.Getenv, io.Discard).Log()
	line := bytes.Repeat([]byte("one endless line ##["), 1<<20)
	b.SetBytes(int64(len(line)))
	b.ReportAllocs()
	for b.Loop() {
		_, _ = log.Write(line)
	}
}
