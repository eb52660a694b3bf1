package testrun

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/text"
)

//go:embed hooks
var hookFiles embed.FS

// hooks get between a command and its runners through shims on PATH. Variables such as GOFLAGS would be overwritten by
// scripts, pasted into other commands by Makefiles, and inherited by the tests. A hook takes all of this out of the
// environment before any test runs.
type hooks struct {
	dir       string
	variables process.Variables
}

// CopyOf is a variable that names the checkout of which the tree is a copy, if commands can reach both. No test sees it.
const CopyOf = "SUREHAND_COPY_OF"

// shim leaves PATH first, so that it and a version manager's shim cannot call each other for ever.
const shim = `#!%s -p
PATH=:$PATH:; own=:%s:; PATH=${PATH//"$own"/:}; PATH=${PATH#:}; PATH=${PATH%%:}
%s
exec %s "$@"
`

func installHooks(found *checkout, command process.Command) (_ *hooks, err error) {
	dir, err := os.MkdirTemp("", "surehand-tests-")
	if err != nil {
		return nil, err
	}
	h := &hooks{dir: dir, variables: process.VariablesOf(command.Env)}
	scripts, _ := fs.Sub(hookFiles, "hooks") // fails only for a bad name
	// A test may run as another user, to whom a hook that cannot be read would be an error.
	err = errors.Join(os.Chmod(dir, 0o755), os.CopyFS(dir, scripts), os.Mkdir(filepath.Join(dir, recordsDir), 0o700),
		h.forGo(found), h.forNode(found), h.forPython(found, command.Script))
	delete(h.variables, CopyOf)
	if err != nil {
		os.RemoveAll(dir)
	}
	return h, err
}

func (h *hooks) forGo(found *checkout) error {
	if !found.kinds[".go"] {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return h.shims("go", fmt.Sprintf(`[[ $1 == test || $1 == -C && $3 == test || $1 == -C=* && $2 == test ]] && exec %s %s %s "$@"`,
		text.ShellWord(self), GoCommand, text.ShellWord(h.dir)), "go")
}

func (h *hooks) forNode(found *checkout) error {
	if !slices.ContainsFunc(strings.Fields(".js .mjs .cjs .jsx .ts .mts .cts .tsx"), func(kind string) bool { return found.kinds[kind] }) {
		return nil
	}
	// Under Node's permission model the hook could not be read.
	return h.shims("node", fmt.Sprintf(`hook=%s; [[ "$NODE_OPTIONS $*" == *-permission* || $NODE_OPTIONS == *"$hook"* ]] || `+
		`export NODE_OPTIONS="${NODE_OPTIONS:+$NODE_OPTIONS }$hook"`, text.ShellWord(`--require "`+h.dir+`/node/hook.cjs"`)), "node")
}

func (h *hooks) forPython(found *checkout, script string) error {
	if !found.kinds[".py"] {
		return nil
	}
	const name = "PYTHONPATH"
	dir := filepath.Join(h.dir, "python")
	if checkout := h.variables[CopyOf]; checkout != "" {
		if err := os.WriteFile(filepath.Join(dir, "moved"), []byte(checkout+"\x00"+found.root), 0o644); err != nil {
			return err
		}
	}
	// The variable also reaches .venv/bin/pytest. But to a script that reads it, unset is not the same as set.
	if h.variables[name] != "" {
		h.variables[name] = dir + ":" + h.variables[name]
	} else if !strings.Contains(script, name) && !found.mentions("", name) {
		h.variables[name] = dir
	}
	programs := []string{"python", "python3", "pytest", "coverage", "tox", "nox"}
	if !found.mentions(".env", name) { // these take from .env only what is unset
		programs = append(programs, "uv", "poetry", "pdm", "hatch", "pipenv")
	}
	return h.shims("python", fmt.Sprintf(`hook=%s; [[ $PYTHONPATH == "$hook"* ]] || export PYTHONPATH=$hook${PYTHONPATH:+:$PYTHONPATH}`,
		text.ShellWord(dir)), programs...)
}

// shims stand before those of the programs that are installed, and run the line first.
func (h *hooks) shims(language, line string, programs ...string) error {
	bash, err := exec.LookPath("bash")
	if err != nil {
		return err
	}
	dir, search := filepath.Join(h.dir, "bin-"+language), filepath.SplitList(h.variables["PATH"])
	programs = slices.DeleteFunc(programs, func(program string) bool {
		return !slices.ContainsFunc(search, func(folder string) bool {
			_, err := exec.LookPath(filepath.Join(folder, program))
			return filepath.IsAbs(folder) && err == nil
		})
	})
	if len(programs) == 0 {
		return nil
	}
	h.variables["PATH"] = dir + ":" + h.variables["PATH"]
	err = os.Mkdir(dir, 0o755)
	for _, program := range programs {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, program), fmt.Appendf(nil, shim, bash, text.ShellWord(dir), line, program), 0o755))
	}
	return err
}

// unhook takes the hooks in dir out of this process's environment.
func unhook(dir string) error {
	var err error
	for name, value := range process.VariablesOf(process.Inherit("PATH", "PYTHONPATH", "NODE_OPTIONS")) {
		if !strings.Contains(value, dir) {
			continue
		}
		value = strings.TrimSpace(strings.Replace(value, `--require "`+dir+`/node/hook.cjs"`, "", 1))
		value = strings.Join(slices.DeleteFunc(strings.Split(value, ":"), func(entry string) bool { return strings.HasPrefix(entry, dir) }), ":")
		if value == "" {
			err = errors.Join(err, os.Unsetenv(name))
		} else {
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	return err
}
