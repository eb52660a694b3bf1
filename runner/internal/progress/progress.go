// Package progress shows what a leg is doing, a line at a time.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/surehand-dev/surehand/runner/text"
)

const (
	maxLineRunes = 160
	clearLine    = "\r\x1b[K"
)

// Printer writes lines in which nothing from a model or a command can act on the terminal.
type Printer struct {
	// ShowOutput makes Live show what commands print.
	ShowOutput bool
	// Public is set by New, for a log of that type.
	Public bool

	mu       sync.Mutex
	out      io.Writer
	redact   *strings.Replacer
	terminal bool
	// clock redraws the last line of a terminal with the time spent on the current activity.
	clock *time.Timer
}

// Public is a log whose readers must not see the conversation.
type Public struct{ io.Writer }

// New prints to out, with secrets hidden by redact.
func New(out io.Writer, redact *strings.Replacer) *Printer {
	file, isFile := out.(*os.File)
	_, public := out.(Public)
	return &Printer{out: out, redact: redact, Public: public, terminal: isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"}
}

// Quote returns words from the conversation, or what stands for them in a Public log.
func (p *Printer) Quote(words string) string {
	if p.Public {
		return "[sealed]"
	}
	return words
}

// Stage announces a part of the leg.
func (p *Printer) Stage(format string, args ...any) {
	p.line("", fmt.Sprintf(format, args...), 1000)
	p.Busy("working")
}

// Action announces a tool call.
func (p *Printer) Action(number int, tool, description string) {
	if p.Public {
		description = tool
	}
	p.line(fmt.Sprintf("%4d  ", number), description, maxLineRunes)
	p.Busy("running")
}

// Failure shows the last line of a failed call's answer, which says how it ended.
func (p *Printer) Failure(answer string) {
	if p.Public {
		answer = "failed"
	}
	p.Detail(answer[strings.LastIndexByte(answer, '\n')+1:])
}

// Detail says more about the latest call.
func (p *Printer) Detail(text string) { p.line("      ", text, maxLineRunes) }

// Thought shows what the agent said beside its calls.
func (p *Printer) Thought(text string) {
	if strings.TrimSpace(text) != "" && !p.Public {
		p.line("      agent: ", text, maxLineRunes)
	}
}

// Busy shows, on a terminal, for how long an activity has gone on.
func (p *Printer) Busy(activity string) {
	if !p.terminal {
		return
	}
	p.Idle()
	p.mu.Lock()
	defer p.mu.Unlock()
	began := time.Now()
	var clock *time.Timer
	clock = time.AfterFunc(time.Second, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.clock == clock {
			fmt.Fprintf(p.out, "%s      %s, %s", clearLine, activity, time.Since(began).Round(time.Second))
			clock.Reset(time.Second)
		}
	})
	p.clock = clock
}

// Idle takes the clock off the screen.
func (p *Printer) Idle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.clock != nil {
		p.clock.Stop()
		p.clock = nil
		fmt.Fprint(p.out, clearLine)
	}
}

func (p *Printer) line(prefix, s string, limit int) {
	p.Idle()
	s = text.OneLine(p.redact.Replace(s), limit)
	p.mu.Lock()
	defer p.mu.Unlock()
	fmt.Fprintln(p.out, prefix+s)
}
