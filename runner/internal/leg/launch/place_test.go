package launch

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/workspace/container"
)

func TestWhereATaskRuns(t *testing.T) {
	allowed, answers := func() error { return nil }, func(context.Context) error { return nil }
	forbidden := func() error { return fault.WithFix(errors.New("namespaces are forbidden"), "allow them") }
	silent := func(context.Context) error {
		return container.Unusable{Cause: fault.WithFix(errors.New("no engine answers"), "start one")}
	}
	both, onlyLocal, onlyEngine, neither := machine{allowed, answers}, machine{allowed, silent}, machine{forbidden, answers}, machine{forbidden, silent}
	with := func(settings config.Config) Options { return Options{Spec: journal.Spec{Config: settings}} }
	services := config.Config{Services: map[string]config.Service{"db": {Image: "postgres:17"}}}
	for name, c := range map[string]struct {
		machine machine
		options Options
		// says is in the error if there is no image, and otherwise in the explanation.
		image, says string
	}{
		"the default":            {both, Options{}, config.Local, ""},
		"a named image":          {onlyLocal, with(config.Config{Image: "node:22"}), "node:22", ""},
		"the host, by name":      {neither, with(config.Config{Image: config.Host}), config.Host, ""},
		"no namespaces":          {onlyEngine, Options{}, "detected", "because namespaces are forbidden."},
		"services":               {both, with(services), "detected", "services"},
		"a question":             {onlyLocal, Options{Spec: journal.Spec{Ask: true, Config: services}}, config.Local, ""},
		"a task with no image":   {both, Options{Resumed: true}, config.Host, ""},
		"local, by name":         {onlyEngine, with(config.Config{Image: config.Local}), "", "allow them"},
		"services and no engine": {onlyLocal, with(services), "", "no engine answers; start one.\n"},
		"no sandbox of any kind": {neither, Options{}, "", "forbidden; allow them.\n  A container: no engine answers; start one.\n"},
	} {
		chosen, err := c.machine.choose(t.Context(), settingsToPlace(c.options))
		said := ""
		if err != nil {
			said = err.Error()
		} else if chosen.notLocal != nil {
			chosen.image += "detected"
			said = chosen.explain(chosen.image)
		}
		if chosen.image != c.image || !strings.Contains(said, c.says) || c.says == "" && said != "" {
			t.Errorf("%s: got %q, saying %q", name, chosen.image, said)
		}
	}
}
