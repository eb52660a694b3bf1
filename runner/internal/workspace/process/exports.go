package process

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/surehand-dev/surehand/runner/text"
)

// maxExportBytes bounds the variables that a command leaves.
const maxExportBytes = 1 << 20

// Exports is how commands have changed their variables.
type Exports struct {
	Set   Variables `json:"set,omitempty"`
	Unset []string  `json:"unset,omitempty"`
}

// Apply makes the same changes to v.
func (e Exports) Apply(v Variables) {
	maps.Copy(v, e.Set)
	for _, name := range e.Unset {
		delete(v, name)
	}
}

// exporting lists the variables when the script ends, by its last line or by exit, and also where it has a trap of its
// own. It uses no program, since the script may have changed PATH. It is one line, so the script's keep their numbers.
const exporting = `_surehand_list() { { set +eux; local _name IFS=$'\n'; for _name in $(compgen -e); do ` +
	`printf '%%s=%%s\0' "$_name" "${!_name}"; done >|%s; return "$1"; } 2>/dev/null; }; trap '{ _surehand_list $?; } 2>/dev/null' EXIT; ` +
	`eval %s; { _surehand_list $?; } 2>/dev/null`

// RunExporting is Run for a command whose variables are to last.
func RunExporting(ctx context.Context, dir string, command Command) (Result, Exports, error) {
	list, err := os.CreateTemp("", "surehand-exports")
	if err != nil {
		return Result{}, Exports{}, err
	}
	list.Close()
	defer os.Remove(list.Name())
	command.Script = fmt.Sprintf(exporting, text.ShellWord(list.Name()), text.ShellWord(command.Script))
	ran, err := Run(ctx, dir, command)
	listed, _ := os.ReadFile(list.Name()) // a shell that was killed or replaced has listed nothing
	if err != nil || len(listed) == 0 {
		return ran, Exports{}, err
	}
	if len(listed) > maxExportBytes {
		return ran, Exports{}, fmt.Errorf("setup exported over %d KiB of variables; keep long values in files", maxExportBytes>>10)
	}
	return ran, difference(VariablesOf(command.Env), VariablesOf(strings.Split(string(listed), "\x00"))), nil
}

func difference(before, after Variables) Exports {
	shellsOwn := []string{"_", "PWD", "OLDPWD", "SHLVL"}
	e := Exports{Set: Variables{}}
	for name, value := range after {
		if old, was := before[name]; (!was || old != value) && !slices.Contains(shellsOwn, name) {
			e.Set[name] = value
		}
	}
	for name := range before {
		// The shell passes on a name such as a.b without listing it.
		if _, is := after[name]; !is && syntax.ValidName(name) {
			e.Unset = append(e.Unset, name)
		}
	}
	return e
}
