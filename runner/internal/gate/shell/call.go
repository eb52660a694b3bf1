package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) call(c *syntax.CallExpr) string {
	words := w.fields(c.Args)
	before := w.now
	for _, a := range c.Assigns {
		if len(words) > 0 && words[0] == "read" && a.Name != nil && a.Name.Value == "IFS" {
			w.unsplit(a.Value)
			continue
		}
		w.assignment(a, len(words) > 0)
	}
	if len(words) == 0 {
		return ""
	}
	out := w.named(words)
	for _, a := range c.Assigns {
		if a.Name != nil {
			old := before.variables[a.Name.Value]
			w.now = w.now.without(a.Name.Value).with(a.Name.Value, before.get(a.Name.Value), old.exported)
		}
	}
	return out
}

// named follows a command that may be a function.
func (w *walker) named(words []string) string {
	f := w.functions[words[0]]
	if f == nil {
		return w.run(words)
	}
	// The definition may have been in a branch that was not taken.
	if isKnown(words[0]) {
		w.apart(func() string { return w.run(words) })
	}
	return w.invoke(f, words[1:])
}

// run follows a builtin or a program.
func (w *walker) run(words []string) string {
	w.depth++
	defer func() { w.depth-- }()
	if len(words) == 0 || !w.spend(statementCost+8*len(words)) {
		return anything
	}
	w.verdict.commands = append(w.verdict.commands, words)
	if words[0] != "echo" && words[0] != "printf" {
		w.mention(words[1:]...)
	}
	if out, is := w.builtin(words[0], words[1:]); is {
		w.note(Read, words[0]+" only reads")
		return out
	}
	return w.apart(func() string {
		dir, name := path.Split(words[0])
		if !exact(name) {
			w.note(Opaque, "it runs a program whose name is only known at run time")
			return anything
		}
		w.locate(dir, name)
		return w.program(withoutVersion(name), words[1:])
	})
}

// locate doubts a program that is called by its path, unless that is where such tools are installed.
func (w *walker) locate(dir, name string) {
	dir = strings.TrimSuffix(dir, "/")
	switch {
	case dir == "" || strings.HasSuffix(dir, "node_modules/.bin") || strings.HasSuffix(dir, "vendor/bin"):
	case dir == "." && (name == "gradlew" || name == "mvnw"):
	case strings.HasSuffix(dir, "env/bin"):
		w.now = w.now.with("VIRTUAL_ENV", w.resolve(path.Dir(dir)), true)
	case !path.IsAbs(dir) || !strings.HasSuffix(dir, "bin") || !w.place.Outside(dir):
		w.note(Opaque, show(dir+"/"+name)+" can do anything")
	}
}

// withoutVersion turns python3.12 into python.
func withoutVersion(name string) string {
	if short := strings.TrimRight(name, "0123456789."); short == "python" || short == "pip" {
		return short
	}
	return name
}

// handlers follow the programs that the table's rules cannot describe.
var handlers map[string]func(w *walker, name string, words []string) string

// The handlers lead back to their own table, so it cannot be filled where it is declared.
func init() {
	handlers = map[string]func(*walker, string, []string) string{
		"sh": (*walker).shell, "bash": (*walker).shell, "dash": (*walker).shell, "ash": (*walker).shell, "zsh": (*walker).shell, "ksh": (*walker).shell,
		"env": (*walker).env, "sudo": (*walker).sudo, "doas": (*walker).sudo, "xargs": (*walker).xargs, "find": (*walker).find,
		"git": (*walker).git, "curl": (*walker).request, "wget": (*walker).request,
		"rm": (*walker).remove, "unlink": (*walker).remove, "cp": (*walker).copy, "mv": (*walker).copy,
		"tee": (*walker).tee, "dd": (*walker).dd, "mktemp": (*walker).mktemp,
		"sed": (*walker).sed, "gsed": (*walker).sed, "awk": (*walker).awk, "gawk": (*walker).awk, "mawk": (*walker).awk,
	}
}

func isKnown(name string) bool { return handlers[name] != nil || table().rules[name] != nil }

func (w *walker) program(name string, words []string) string {
	if isKnown(name) && (slices.Equal(words, []string{"--version"}) || slices.Equal(words, []string{"--help"})) {
		w.note(Read, name+" only reads")
		return anything
	}
	if handle := handlers[name]; handle != nil {
		return handle(w, name, words)
	}
	if out, is := w.wrapper(name, words); is {
		return out
	}
	out := w.lookUp(name, words)
	if known, is := w.printed(name, words); is {
		return known
	}
	return out
}
