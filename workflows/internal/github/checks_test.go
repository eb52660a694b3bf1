package github

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/surehand-dev/surehand/internal/githubtest"
)

func TestFailedJobs(t *testing.T) {
	w := newWorld(t)
	own := w.StartRun().ID
	for _, check := range []githubtest.Check{
		{Name: "test", Log: "first attempt\n"},
		{Name: "flaky", Log: "first attempt\n"},
		{Name: "lost"},
		{Name: "old", LogExpired: true, Conclusion: "timed_out"},
		{Name: "coverage", App: "coverage", Title: "Too low", Summary: "61%", Text: "pool.go"},
		{Name: "report", App: "github-actions", Title: "1 failed"},
		{Name: "test", Log: "##[error]one\r\nFAIL pool\n##[error]exit code 1\nCleaning up\n"},
		{Name: "flaky", Conclusion: "success"},
		{Name: "stopped", Conclusion: "cancelled"},
		{Name: "admit", RunID: own},
	} {
		check.SHA = w.head
		w.AddCheck(check)
	}
	w.AddCheck(githubtest.Check{SHA: w.git("rev-parse", "main"), Name: "of another commit"})
	w.costs(4, func() {
		equal(t, must(w.api.Actions().FailedJobs(t.Context(), w.head, ownRun(own))), []FailedJob{
			{"test", "##[error]one\nFAIL pool\n##[error]exit code 1\n"},
			{"report", "1 failed"},
			{"coverage", "Too low\n\n61%\n\npool.go"},
			{"old", "(The log has expired.)"},
			{"lost", "(GitHub has no log of this job: it was deleted, or the runner was lost.)"},
		})
	})
}

func TestFailedJobsOfALargeMatrix(t *testing.T) {
	w := newWorld(t)
	for i := range 120 {
		check := githubtest.Check{SHA: w.head, Name: fmt.Sprint("test ", i), Log: "failed\n"}
		if i >= 10 {
			check.Conclusion = "success"
		}
		w.AddCheck(check)
	}
	w.costs(7, func() { equal(t, len(must(w.api.Actions().FailedJobs(t.Context(), w.head, ownRun(0)))), 5) })
}

func TestLogTail(t *testing.T) {
	noise, oneLine := strings.Repeat("2026-01-02T03:04:05.1234567Z 修正\n", 50_000), strings.Repeat("修", 100_000)
	for log, end := range map[string]string{
		noise + "##[error]failed\n" + noise: "修正\n修正\n##[error]failed\n",
		noise + "no error":                  "修正\nno error",
		oneLine + "##[error]x\n" + oneLine:  "修##[error]x\n",
	} {
		tail := must(logTail(strings.NewReader(log), maxLogBytes))
		if !strings.HasSuffix(tail, end) || len(tail) > tailBytes || len(tail) < tailBytes-3 || !utf8.ValidString(tail) {
			t.Errorf("want %d bytes that end in %q, got %d", tailBytes, end, len(tail))
		}
	}
	equal(t, must(logTail(strings.NewReader("one\ntwo\n"), 4)), "one\n\n(Only the first 4 bytes of the log were read.)")
}

func ownRun(own int64) func(int64, string) bool {
	return func(run int64, _ string) bool { return run == own }
}
