package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/text"
)

// keyboard is what a person can do to a running leg.
type keyboard struct {
	pause       chan string
	interrupted chan struct{}
	stop        func()
}

// listen makes the first Ctrl-C a pause. A second one, or SIGTERM, ends the context.
func listen(ctx context.Context) (context.Context, *keyboard) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	interrupts := make(chan os.Signal, 2)
	signal.Notify(interrupts, os.Interrupt)
	k := &keyboard{pause: make(chan string, 1), interrupted: make(chan struct{}), stop: stop}
	go func() {
		<-interrupts
		k.pause <- "You pressed Ctrl-C."
		close(k.interrupted)
		fmt.Fprintln(os.Stderr, "\nPausing after this step. Press Ctrl-C again to stop at once.")
		<-interrupts
		signal.Stop(interrupts)
		stop()
	}()
	return ctx, k
}

// person is nil when nobody is there to ask.
func (k *keyboard) person() func(context.Context, result.Need) result.Answer {
	if !atTerminal() {
		return nil
	}
	return func(ctx context.Context, need result.Need) result.Answer {
		fmt.Fprintf(os.Stderr, "\n%s needs your approval: %s\n\n%s\nAllow it? [y]es, [n]o, or Enter to answer later: ",
			need.ID, text.OneLine(need.Why, 500), verbatim(need.Action))
		typed := make(chan string, 1)
		go func() {
			line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // the end of input puts the question off
			typed <- strings.ToLower(strings.TrimSpace(line))
		}()
		select {
		case word := <-typed:
			return map[string]result.Answer{"y": result.Approve, "yes": result.Approve, "n": result.Deny, "no": result.Deny}[word]
		case <-k.interrupted:
		case <-ctx.Done():
		}
		return ""
	}
}

// atTerminal reports whether someone can both see a question and answer it.
func atTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
}
