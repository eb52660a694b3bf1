package laptop

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/gate/controls"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// Instructions is the standing instruction for the agent.
const Instructions = `## Surehand

Surehand's hooks apply this repository's controls to your tool calls, and record the calls.

- ` + "`surehand policy`" + ` lists the rules.
- If a call is refused, do not reach the same end in another way. Go on without it, or stop and say so.
- If you are sent back when you finish, fix the cause. Do not weaken the check.
- Leave .github/surehand.yml and the hooks as they are, unless the person asks for a change to them.
- A task can be relayed between people, agents and GitHub. Given one's id, run ` + "`surehand continue ID`" + ` and read its baton.
  While you hold it, commit and run ` + "`surehand save --done TEXT --next TEXT`" + ` before you stop. Do not push its branch yourself.
  Run ` + "`surehand offer`" + ` to hand it on, or ` + "`surehand end`" + ` if it is finished, when the person says so.
`

const (
	opening      = "<!-- surehand:begin -->"
	closing      = "<!-- surehand:end -->"
	maxFileBytes = 1 << 20
)

type plannedFile struct {
	name, path    string
	before, after []byte
}

// Install adds the hooks and the instruction, and says what they cannot do. It checks both files before it writes one.
func (h Harness) Install(p Project, printOnly bool, out io.Writer) error {
	if home, _ := os.UserHomeDir(); home != "" && files.Resolve(home) == p.Root {
		return errors.New("the repository is your home folder, where hooks would apply to every project; name another with --project")
	}
	if err := controls.Check(journal.Spec{Config: p.Config}, nil); err != nil {
		return err
	}
	hooks, hooksErr := plan(p.Root, h.hooksFile, h.withHooks)
	instructions, instructionsErr := plan(p.Root, h.instructionsFile, withInstructions)
	if err := errors.Join(hooksErr, instructionsErr); err != nil {
		return err
	}
	for _, file := range []plannedFile{hooks, instructions} {
		switch {
		case printOnly:
			fmt.Fprintf(out, "%s would hold:\n%s\n", file.name, file.after)
		case bytes.Equal(file.before, file.after):
			fmt.Fprintf(out, "%s is up to date.\n", file.name)
		default:
			if err := files.Write(file.path, file.after); err != nil {
				return err
			}
			fmt.Fprintf(out, "Wrote %s.\n", file.name)
		}
	}
	fmt.Fprintln(out, h.firstStep)
	if _, err := exec.LookPath("surehand"); err != nil {
		fmt.Fprintln(out, "Put surehand on PATH. Until then, every tool call is blocked.")
	}
	fmt.Fprintln(out, "\nWhat differs under hooks:")
	for _, gap := range h.gaps(p.Config) {
		fmt.Fprintf(out, "- %s\n", gap)
	}
	return nil
}

// plan keeps a file's BOM and its line endings.
func plan(root, name string, edit func([]byte) ([]byte, error)) (file plannedFile, err error) {
	file = plannedFile{name: name, path: files.Resolve(filepath.Join(root, name))}
	if !files.Inside(root, file.path) {
		return file, fmt.Errorf("%s links to a place outside the project; make it a file of the project's own", name)
	}
	if _, err := os.Lstat(file.path); !errors.Is(err, os.ErrNotExist) {
		var whole bool
		file.before, whole, err = files.Head(file.path, maxFileBytes)
		if err != nil || !whole {
			return file, errors.Join(fmt.Errorf("%s must be a readable file of at most 1 MiB", name), err)
		}
	}
	body := bytes.TrimPrefix(file.before, []byte("\ufeff"))
	plain := bytes.ReplaceAll(body, []byte("\r\n"), []byte("\n"))
	edited, err := edit(plain)
	switch {
	case err != nil:
		return file, fmt.Errorf("%s: %w; fix that, and run this again", name, err)
	case bytes.Equal(edited, plain):
		edited = body
	case len(plain) < len(body):
		edited = bytes.ReplaceAll(edited, []byte("\n"), []byte("\r\n"))
	}
	file.after = slices.Concat(file.before[:len(file.before)-len(body)], edited)
	return file, nil
}

func withInstructions(content []byte) ([]byte, error) {
	block := []byte(opening + "\n" + Instructions + closing)
	before, rest, opened := bytes.Cut(content, []byte(opening))
	if !opened {
		if len(content) > 0 {
			content = slices.Concat(bytes.TrimSuffix(content, []byte("\n")), []byte("\n\n"))
		}
		return slices.Concat(content, block, []byte("\n")), nil
	}
	_, after, closed := bytes.Cut(rest, []byte(closing))
	if !closed {
		return nil, fmt.Errorf("it has %s without %s", opening, closing)
	}
	return slices.Concat(before, block, after), nil
}

// gaps names each rule of the config that a hook cannot apply in full.
func (h Harness) gaps(settings config.Config) []string {
	const (
		noPutBack = "file tools are refused, and so are commands that plainly change the path. Other writes are not put back."
		noAsking  = "a hook of Codex cannot ask, so the call is blocked."
		noRemote  = "Copilot does not mark its MCP tools, so they are opaque, not remote."
	)
	gaps := []string{"There is no sandbox. The settings for models, runtime, budget, network, image, setup, presets, tools and MCP do not apply."}
	note := func(applies bool, subject, gap string) {
		if applies {
			gaps = append(gaps, subject+": "+gap)
		}
	}
	note(len(settings.Protect) > 0, "protect", noPutBack)
	note(!h.canAsk && len(settings.Ask.Classes)+len(settings.Ask.Commands)+len(settings.Ask.Tools) > 0, "ask", noAsking)
	note(settings.Accept != nil && !slices.ContainsFunc(settings.Controls, func(c config.Control) bool { return c.Require == "accept" }),
		"accept", "it does not run, unless a control has `require: accept`.")
	note(h.flat && slices.Contains(settings.Ask.Classes, "remote"), "ask", noRemote)
	for _, c := range settings.Controls {
		name := "control " + c.Name
		note(h.flat && slices.Contains(c.BlockClasses, "remote"), name, noRemote)
		note(len(c.BlockWrite) > 0, name, noPutBack)
		note(len(c.BlockRead) > 0, name, "a search of a folder, or a file that you attach, can still show its files.")
		note(c.Require+c.Coverage.Run != "", name, "it runs in your checkout, not on a fresh copy.")
		note(c.Context != "", name, "after compaction it is given again only with the next prompt.")
		note(c.Context != "" && h.flat, name, "it is given after the first tool call.")
		note(slices.Contains(c.Hooks, "start") && h.flat, name, "it cannot refuse a prompt, so it blocks the tool calls.")
		note(slices.Contains(c.Hooks, "stop") && h.flat, name, "it is not shown the agent's last message.")
		note((c.AfterEdit != "" || slices.Contains(c.Hooks, "after_tool")) && h.name != "claude-code", name, "it may not run after a call that failed.")
		note(!h.canAsk && (c.Verdict == "ask" || slices.Contains(c.Hooks, "before_tool")), name, noAsking)
		note(c.Limit.Then == "ask" || c.Run != "", name, "a question that is not about a tool call stops the work until your next prompt.")
	}
	return gaps
}
