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
	w.apart(func() string {
		if isKnown(words[0]) {
			w.run(words)
		}
		return ""
	})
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

// handler follows a program that the table's rules cannot describe.
type handler func(w *walker, name string, words []string) string

func handlerOf(name string) handler {
	switch name {
	case "sh", "bash", "dash", "ash", "zsh", "ksh":
		return (*walker).shell
	case "env":
		return (*walker).env
	case "sudo", "doas":
		return (*walker).sudo
	case "xargs":
		return (*walker).xargs
	case "find":
		return (*walker).find
	case "git":
		return (*walker).git
	case "curl", "wget":
		return (*walker).request
	case "rm", "unlink":
		return (*walker).remove
	case "cp", "mv":
		return (*walker).copy
	case "tee":
		return (*walker).tee
	case "dd":
		return (*walker).dd
	case "mktemp":
		return (*walker).mktemp
	case "sed", "gsed":
		return (*walker).sed
	case "awk", "gawk", "mawk":
		return (*walker).awk
	}
	return nil
}

func isKnown(name string) bool { return handlerOf(name) != nil || table().rules[name] != nil }

func (w *walker) program(name string, words []string) string {
	if isKnown(name) && (slices.Equal(words, []string{"--version"}) || slices.Equal(words, []string{"--help"})) {
		w.note(Read, name+" only reads")
		return anything
	}
	if handle := handlerOf(name); handle != nil {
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
