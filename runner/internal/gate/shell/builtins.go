package shell

import (
	"path"
	"slices"
	"strings"
)

// builtin follows the builtins that change the shell itself. The others are in the table.
func (w *walker) builtin(name string, words []string) (out string, is bool) {
	switch name {
	case "cd":
		return w.cd(words), true
	case "pushd":
		stack := w.now.get("DIRSTACK") + gap + w.now.dir
		if len(words) != 1 || strings.IndexAny(words[0], "+-") == 0 {
			words, stack = []string{anything}, anything
		}
		w.cd(words)
		w.assign("DIRSTACK", stack, false)
	case "popd":
		stack := splitItems(w.now.get("DIRSTACK"))
		if len(words) > 0 || len(stack) == 1 {
			stack = []string{anything, anything}
		}
		w.cd(stack[len(stack)-1:])
		w.assign("DIRSTACK", strings.Join(stack[:len(stack)-1], gap), false)
	case "command", "builtin", "exec":
		if args := leading(words, "-a"); !args.has("-v", "-V") {
			if name == "exec" && args.has("-c") {
				w.now = w.now.bare()
			}
			return w.run(args.operands), true
		}
	case "eval":
		return w.script(strings.Join(words, " ")), true
	case "trap":
		w.trap(leading(words).operands)
	case "source", ".":
		w.source(words)
	case "read":
		w.read(parse(words, "-a", "-d", "-n", "-N", "-p", "-t", "-u"))
	case "unset", "mapfile", "readarray", "getopts", "export", "declare", "local", "let":
		w.forget(words)
	case "printf":
		if len(words) < 2 || words[0] != "-v" {
			return "", false
		}
		w.forget(words[1:2])
	case "shift":
		w.now = w.now.withArguments(nil)
	case "set":
		if args := leading(words, "-o"); len(args.operands) > 0 || args.has("--") {
			w.now = w.now.withArguments(nil)
		}
		w.untraced = w.untraced || slices.Contains(words, "physical") || leading(words, "-o").has("-P")
	case "break", "continue", "return":
		w.jumps = append(w.jumps, w.now)
	default:
		return "", false
	}
	return anything, true
}

// cd is taken to succeed. Verdict.Entered lets a probe make sure.
func (w *walker) cd(words []string) (out string) {
	args := leading(words)
	target := w.now.get("HOME")
	if len(args.operands) > 0 {
		target = args.operands[0]
	}
	if target == "-" {
		target, out = w.now.get("OLDPWD"), anything
	}
	w.assign("OLDPWD", w.now.dir, false)
	w.now = w.now.in(w.resolve(target))
	w.untraced = w.untraced || args.has("-P") || len(args.operands) > 1
	if exact(w.now.dir) {
		w.verdict.Entered = append(w.verdict.Entered, w.now.dir)
	}
	return out
}

func (w *walker) trap(operands []string) {
	if len(operands) < 2 || operands[0] == "-" {
		return
	}
	w.apart(func() string {
		w.repeated = true
		return w.script(operands[0])
	})
}

// source takes the file to leave the folder and the variables alone: it is opaque anyway.
func (w *walker) source(words []string) {
	w.note(Opaque, "a sourced script can do anything")
	w.verdict.commands = append(w.verdict.commands, words)
	if len(words) > 0 && strings.HasSuffix(words[0], "/bin/activate") {
		w.assign("VIRTUAL_ENV", w.resolve(path.Dir(path.Dir(words[0]))), true)
	}
}

func (w *walker) read(args arguments) {
	w.forget(append(args.values("-a"), args.operands...))
	if len(args.operands) == 1 && !args.has("-u", "-n", "-N") && w.spend(len(w.stdin)) {
		w.assign(args.operands[0], someOf(anyOf(lines(w.stdin))), false)
	}
}

// forget takes each word for the name of a variable that gets an unknown value.
func (w *walker) forget(words []string) {
	for _, word := range words {
		if !exact(word) {
			w.now = w.now.bare()
		}
		name, _, _ := strings.Cut(word, "=")
		w.assign(name, anything, false)
	}
}
