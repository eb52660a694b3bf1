// Package actions is a step's side of the Actions runner: inputs, outputs, the
// summary, and a log in which no text can become a workflow command.
package actions

import (
	"crypto/rand"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/sethvargo/go-githubactions"
)

const (
	maxOutputBytes  = 1_000_000
	maxSummaryBytes = 1 << 20 // past this, the runner drops the whole summary
)

// Job is the running step. It is safe for concurrent use. Everything bound for
// the log has to pass through it, since the runner also obeys stderr.
type Job struct {
	getenv func(string) string
	runner *githubactions.Action

	mu           sync.Mutex
	stdout       io.Writer
	log          defuser
	midLine      bool
	logErr       error
	summaryBytes int
}

// New returns the step that has this environment and standard output.
func New(getenv func(string) string, stdout io.Writer) *Job {
	return &Job{getenv: getenv, stdout: stdout, runner: githubactions.New(githubactions.WithGetenv(getenv))}
}

// Input returns one of the action's inputs, without surrounding white space.
func (j *Job) Input(name string) string {
	return j.runner.GetInput(name)
}

// SetOutput sets one of the step's outputs to exactly this value.
func (j *Job) SetOutput(name, value string) error {
	const nameChars = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	if name == "" || strings.Trim(name, nameChars) != "" {
		return fmt.Errorf("output %q: a name has only letters, digits, - and _", name)
	}
	if len(value) > maxOutputBytes {
		return fmt.Errorf("output %s has %d bytes, and GitHub takes %d", name, len(value), maxOutputBytes)
	}
	// The library's SetOutput has a fixed delimiter, which a value could contain.
	delimiter := rand.Text()
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.appendTo("GITHUB_OUTPUT", "output", name+"<<"+delimiter+"\n"+value+"\n"+delimiter)
}

// Summary adds to the job's summary. It refuses text that would take the
// summary past GitHub's limit, so that what is already there still shows.
func (j *Job) Summary(markdown string) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	total := j.summaryBytes + len(markdown) + len("\n")
	if total > maxSummaryBytes {
		return fmt.Errorf("the job summary would have %d bytes, and GitHub shows at most %d", total, maxSummaryBytes)
	}
	if err := j.appendTo("GITHUB_STEP_SUMMARY", "step-summary", markdown); err != nil {
		return err
	}
	j.summaryBytes = total
	return nil
}

// appendTo issues a file command. The library reports a failed write by panicking.
func (j *Job) appendTo(variable, command, text string) (err error) {
	if j.getenv(variable) == "" {
		return fmt.Errorf("%s is not set: run this as a step of a GitHub Actions job", variable)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s: %v", variable, cause)
		}
	}()
	j.runner.IssueFileCommand(&githubactions.Command{Name: command, Message: text})
	return nil
}
