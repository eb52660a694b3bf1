package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/namespaces"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/internal/workspace/share"
	"github.com/surehand-dev/surehand/runner/internal/workspace/worker"
)

// LocalAvailable says why this machine cannot have `image: local`, with the fix. It takes a few milliseconds.
func LocalAvailable() error { return namespaces.Available() }

// LocalLacks names a setting that only a container can meet, with the fix.
func LocalLacks(settings config.Config) error {
	const fix = "set `image` to a container's, or "
	switch {
	case len(settings.Services) > 0:
		return fault.WithFix(errors.New("`services` are containers, which `image: local` does not start"), fix+"start the server in `accept`")
	case len(settings.Toolchains) > 0:
		return fault.WithFix(errors.New("`toolchains` are images, and `image: local` has this machine's own"), fix+"remove `toolchains`")
	case settings.User == config.Root:
		return fault.WithFix(errors.New("`image: local` has no root"), fix+"remove `user: root`")
	}
	return nil
}

// local makes each sandbox new namespaces on this machine, with its toolchains and a copy of source at the checkout's own path.
type local struct {
	isolated
	// shared is nil before Start.
	shared func() share.Shared
	// early is a keeper that no sandbox has taken yet.
	early *localPipe
	// unkept is set once no sandbox could start from a snapshot.
	unkept bool
}

func newLocal(spec Spec) *local {
	l := &local{}
	l.isolated = newIsolated(spec, l.launchFrom)
	return l
}

// Traits ask for no snapshot where there is no setup to spare.
func (l *local) Traits() Traits {
	return Traits{Isolated: true, Personal: !l.Disposable, Snapshots: len(l.Config.Setup) > 0 && !l.unkept, Where: "on this machine"}
}

// Start has the keeper start, and the machine surveyed, while the person's checkout is being read.
func (l *local) Start(ctx context.Context) error {
	if err := LocalLacks(l.Config); err != nil {
		return err
	}
	if l.shared == nil {
		l.shared = l.survey()
	}
	early, err := startKeeper()
	if err != nil {
		return err
	}
	l.early = early
	if err := l.isolated.Start(ctx); err != nil {
		l.early = nil
		early.Close()
		return err
	}
	return nil
}

func (l *local) keeper() (*localPipe, error) {
	if early := l.early; early != nil {
		l.early = nil
		return early, nil
	}
	return startKeeper()
}

func (l *local) survey() func() share.Shared {
	machine := share.Machine{Checkout: l.Checkout, State: files.Resolve(string(l.Folder)), Inherited: process.VariablesOf(bareEnvironment()),
		Variables: process.VariablesOf(slices.DeleteFunc(os.Environ(), hasCredentials))}
	surveyed := make(chan func([]string) share.Shared, 1)
	go func() { surveyed <- share.Survey(machine) }()
	return sync.OnceValue(func() share.Shared {
		finish := <-surveyed
		if l.person == nil {
			return finish(nil)
		}
		return finish(l.person.Beginning.Ignored)
	})
}

func (l *local) launchFrom(ctx context.Context, from origin) (_ *Sandbox, err error) {
	shared := l.shared()
	view, fill := shared.View, l.fill
	kept, resumes := from.files.(*keptLayers)
	if resumes {
		view = kept.under(view, from.ready)
	}
	if from.ready {
		fill = kept.fill
	} else {
		from.base = "" // the workspace is made anew
	}
	conn, err := l.keeper()
	if err != nil {
		return nil, err
	}
	err = conn.build(view, l.copies())
	// The worker starts meanwhile.
	inside := &worker.Container{Authorities: l.Network.Authorities(nil), Local: true, Lent: shared.Lent}
	if err == nil {
		err = cmp.Or(fill(conn.workspace()), namespaces.Give(conn.workspace()))
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	box, err := l.openAt(ctx, conn, shared.Workspace, from, inside)
	if err != nil {
		return nil, err
	}
	box.Paths.Home, box.Paths.Self, box.Lent, box.local = shared.Home, namespaces.Self, shared.Lent, conn
	box.another = func(context.Context) (pipe, error) {
		second, err := conn.sandbox.Worker()
		return besidePipe{second, &conn.stderr}, err
	}
	return box, nil
}

// fill gives a new workspace the source, and the ignored files that are no overlays.
func (l *local) fill(dir string) error {
	source, err := l.source()
	if err != nil {
		return err
	}
	shared := l.shared()
	if large := shared.TooLarge; len(large) > 0 && l.Lacks != nil {
		l.Lacks(fmt.Sprintf("The sandbox lacks some of what git ignores in this checkout, such as %.200q, since there is too much of it.", large[0]))
	}
	if err := copySource(source, dir); err != nil {
		return fmt.Errorf("cannot copy %s into the sandbox: %w", source, err)
	}
	for _, name := range shared.Copied {
		// The person may have deleted it since.
		if err := copyInto(dir, shared.Workspace, name); err != nil && !errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("cannot copy %s into the sandbox: %w", name, err)
		}
	}
	return exclude(dir, shared.Lent)
}

// exclude keeps git ignoring what is lent, also where no rule names it, as for a .venv that is merely untracked.
func exclude(dir string, lent []string) error {
	if len(lent) == 0 {
		return nil
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?")
	info := filepath.Join(dir, ".git/info")
	theirs, _ := os.ReadFile(filepath.Join(info, "exclude")) // there may be none
	rules := bytes.NewBuffer(theirs)
	for _, name := range lent {
		rules.WriteString("/" + literal.Replace(name) + "\n")
	}
	return cmp.Or(os.MkdirAll(info, 0o755), os.WriteFile(filepath.Join(info, "exclude"), rules.Bytes(), 0o644))
}
