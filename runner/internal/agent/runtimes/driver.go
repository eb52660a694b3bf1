package runtimes

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/checkpoint"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/internal/workspace/worker"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/text"
)

// Driver runs a Program as the Agent's Runtime. The Agent's Tools are those that the program has no counterpart of.
type Driver struct {
	*agent.Agent
	Program *Program
	Sandbox *workspace.Sandbox
	Saves   checkpoint.Saves
	// Remark adds to the report.
	Remark func(format string, args ...any)

	// unusable names a session that the program would not resume.
	unusable string
	// untold is what the controls said when no hook was waiting.
	untold []string
}

// turn is one process of the program's, from its prompt to its last word.
type turn struct {
	*Driver
	visits <-chan *visit
	// putOff are the visits that came while a tool was running.
	putOff []*visit
	exited chan struct{}
	exit   process.Result
	lost   error

	session         journal.RuntimeSave
	marks           []mark
	resumed, unkept bool
	// hooked means that the prompt's hook has come, which shows that hooks are on.
	hooked bool
	// last is the model's latest reply, and said what of it the ledger still lacks.
	last *model.Reply
	said string
	// overflowed means that a request did not fit the context, and replies counts those since.
	overflowed bool
	replies    int
	// began is the number of messages at the start.
	began int
	// handed has the commands that stand in for those which the gate ran, by call.
	handed map[string]string
}

var (
	errNoResume = errors.New("the session could not be resumed")
	errFull     = errors.New("the session has outgrown the context")
)

// Turn runs the program until it has had the last word.
func (d *Driver) Turn(ctx context.Context) error {
	for {
		switch err := (&turn{Driver: d, began: len(d.Journal.Messages)}).run(ctx); {
		case errors.Is(err, errNoResume):
			d.startOver(d.Journal.Runtime.ID)
		case errors.Is(err, errFull):
			d.unusable = d.Journal.Runtime.ID
			d.Remark("%s filled the model's context, so it began a new session from the ledger's record.", d.Program.Title)
		default:
			return err
		}
	}
}

func (t *turn) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := errors.Join(t.Journal.Commit(), t.openSession(ctx)); err != nil {
		return err
	}
	box, err := t.Sandbox.Beside(ctx)
	if err != nil {
		return err
	}
	defer box.Close()
	if err := t.start(ctx, box); err != nil {
		return err
	}
	for {
		var v *visit
		if len(t.putOff) > 0 {
			v, t.putOff = t.putOff[0], t.putOff[1:]
		} else {
			v, err = t.await(ctx)
		}
		switch {
		case err != nil:
		case v == nil:
			return t.end(ctx)
		case v.isHook:
			err = t.hear(ctx, v)
		default:
			err = t.forward(ctx, v)
		}
		if err != nil {
			return err
		}
		if t.Journal.Finished() { // it has called finish, and is stopped before it makes another request
			return t.keepSession(ctx, false)
		}
	}
}

func (t *turn) start(ctx context.Context, box *workspace.Sandbox) error {
	proxy, err := box.Exec(ctx, process.Command{Script: `printf %s "$http_proxy"`, Timeout: time.Minute})
	if err != nil {
		return err
	}
	secret, deployment := rand.Text(), t.Pool.Current()
	s := setting{home: t.Sandbox.Paths.Runtime, workspace: t.Sandbox.Paths.Root, address: proxy.Output + "/" + secret,
		hook:     text.ShellWord(t.Sandbox.Paths.Self) + " guest-hook || exit 2", // only this code blocks a call
		protocol: deployment.Protocol(), subscription: t.Pool.Subscribed(), window: deployment.Context, instructions: instructions(t.Journal.System, t.Tools), resume: t.session.ID}
	_, s.model, _ = strings.Cut(deployment.Name(), "/")
	l := t.Program.launch(s)
	for name, content := range l.files {
		written, err := t.Sandbox.File(ctx, worker.FileCall{Tool: "write", Path: t.Sandbox.Paths.Runtime + "/" + name, Content: content})
		if err != nil || written.Failed {
			return errors.Join(err, fmt.Errorf("the settings of %s could not be written: %s", t.Program.Title, written.Text))
		}
	}
	command := process.Command{Script: withPath + "cd " + text.ShellWord(cmp.Or(l.dir, ".")) + " && exec " + t.Program.command, Timeout: patienceSeconds * time.Second,
		Env:   append(l.env, "HOME="+t.Sandbox.Paths.Runtime, addressVariable+"="+s.address),
		Input: strings.Join(append(t.untold, catchUp(t.Journal.Messages[t.session.Knows:])), "\n\n")}
	for _, arg := range l.args {
		command.Script += " " + text.ShellWord(arg)
	}
	t.visits, t.exited, t.handed, t.untold = serve(ctx, box.Connections(), secret, s.protocol), make(chan struct{}), map[string]string{}, nil
	t.Progress.Busy("starting " + t.Program.Title)
	go func() {
		defer close(t.exited)
		t.exit, t.lost = box.Exec(ctx, command)
	}()
	return nil
}

// await returns nil once the program has ended.
func (t *turn) await(ctx context.Context) (*visit, error) {
	for {
		select {
		case v := <-t.visits:
			return v, nil
		case <-t.exited:
			return nil, ctx.Err()
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(max(time.Until(t.Deadline), time.Second)): // a program that hangs makes no visit at which to stop it
			if err := t.MayGoOn(); err != nil {
				return nil, err
			}
		}
	}
}

// forward answers a model request.
func (t *turn) forward(ctx context.Context, v *visit) error {
	if !t.hooked {
		return t.stop("did not run Surehand's hooks, so it was stopped before its first request. Remove what switches hooks off from the image, " +
			"such as managed settings, or use " + t.Program.Package() + ".")
	}
	if agent := v.header.Get("User-Agent"); !strings.Contains(agent, "/"+t.Program.version+" ") {
		t.Remark("This is not the version of %s that Surehand is tested with, which is %s.", t.Program.Title, t.Program.version)
	}
	raw, err := model.ParseRaw(t.Pool.Current().Protocol(), v.body, v.header)
	if err != nil {
		t.Remark("A model request from the sandbox was refused, because it had a tool or content that the provider might run or fetch, or was malformed.")
		v.refuse("invalid_request", err)
		return nil
	}
	if err := t.keepSession(ctx, false); err != nil {
		return err
	}
	reply, err := t.Forward(ctx, raw)
	if errors.Is(err, agent.ErrOverflow) {
		t.overflowed, t.replies = true, 0
		v.refuse("context_length_exceeded", err)
		return nil
	} else if err != nil {
		return err
	}
	t.last, t.said, t.replies = &reply, reply.Message.Text, t.replies+1
	if calls := reply.Message.Calls; len(calls) > 0 && calls[0].ID != "" {
		t.marks = append(t.marks, mark{calls[0].ID, len(t.Journal.Messages)})
	}
	v.answer <- answer{http.StatusOK, reply.Raw}
	return nil
}

// end takes the model's last reply as the program's last word.
func (t *turn) end(ctx context.Context) error {
	failed := t.exit.ExitCode != 0
	full := failed && t.overflowed && t.replies <= 1 // the first reply after an overflow is only a summary
	if t.overflowed && t.Program.failsAfterOverflow && t.exit.ExitCode == 1 {
		failed = false
	}
	switch {
	case t.lost != nil:
		return t.lost
	case full && (t.resumed || len(t.Journal.Messages) > t.began):
		return errFull
	case full:
		return t.stop("does not fit the model's context, even in a new session. Use a model with a larger one, or the built-in runtime.")
	case t.resumed && t.last == nil:
		return errNoResume
	case t.last == nil || !t.last.CutOff && (failed || len(t.last.Message.Calls) > 0):
		return t.stop(fmt.Sprintf("ended early, with exit code %d. It printed:\n%s", t.exit.ExitCode, t.Progress.Quote(clip(strings.TrimSpace(t.exit.Output+t.exit.Reply), 1500))))
	}
	word := model.Reply{Message: model.Message{Role: model.Assistant, Text: t.said}, CutOff: t.last.CutOff}
	t.Journal.Note(journal.Note{Message: &word.Message})
	kept := t.keepSession(ctx, true) // first, since the session does not have what Consider may say
	return cmp.Or(t.Consider(word), kept)
}

func (t *turn) stop(what string) error {
	return &result.Stop{Ending: result.Other, Reason: t.Program.Title + " " + what}
}
