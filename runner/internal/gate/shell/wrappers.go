package shell

import (
	"cmp"
	"slices"
	"strings"
)

// wrapper follows a program that the table says runs another.
func (w *walker) wrapper(name string, words []string) (out string, is bool) {
	if name == "python" {
		args := leading(words, "-W", "-X")
		if !args.has("-m") || args.has("-c") || len(args.operands) == 0 {
			return "", false
		}
		return w.run(args.operands), true
	}
	skip, is := table().wrappers[name]
	if !is && len(words) > 0 {
		name, words = name+" "+words[0], words[1:]
		skip, is = table().wrappers[name]
	}
	if !is {
		return "", false
	}
	args := leading(words, table().takes[name]...)
	switch name {
	case "time":
		for _, file := range args.values("-o", "--output") {
			w.writes(name, Add, file, anything)
		}
	case "watch":
		w.repeated = true
		return w.script(strings.Join(args.operands, " ")), true
	case "flock":
		if len(args.operands) == 3 && args.operands[1] == "-c" {
			return w.shell("sh", args.operands[1:]), true
		}
	case "uv run", "poetry run", "pipenv run":
		w.now = w.now.with("VIRTUAL_ENV", w.now.dir, true)
	}
	if args.has("--directory", "--call") || name == "npx" && args.has("-c") || len(args.operands) <= skip {
		w.note(Opaque, name+" can do anything")
	}
	return w.run(args.operands[min(skip, len(args.operands)):]), true
}

func (w *walker) shell(name string, words []string) string {
	args := leading(words, "-o", "-O", "--rcfile", "--init-file")
	if name == "zsh" || name == "ksh" {
		w.note(Opaque, name+" reads a script in its own way")
	}
	// A profile may go to another folder.
	w.untraced = w.untraced || args.has("-l", "--login", "-i")
	w.now = w.now.keeping(func(_ string, v variable) bool { return v.exported })
	switch {
	case args.has("-c") && len(args.operands) == 0:
		w.note(Opaque, name+" -c is given no script that can be told from an option")
	case args.has("-n"):
		w.note(Read, name+" -n only reads")
	case args.has("-c"):
		w.now = w.now.withArguments(args.operands[min(2, len(args.operands)):])
		return w.script(args.operands[0])
	case len(args.operands) == 0 || args.has("-s"):
		source := w.stdin
		w.stdin = anything
		return w.script(source)
	default:
		w.verdict.commands = append(w.verdict.commands, args.operands)
		w.note(Opaque, "the script "+show(args.operands[0])+" can do anything")
	}
	return anything
}

func (w *walker) env(name string, words []string) string {
	args := leading(words, "-u", "--unset", "-C", "--chdir", "-S", "--split-string")
	command := args.operands
	if len(command) > 0 && command[0] == "-" {
		command, w.now = command[1:], w.now.bare()
	}
	if args.has("-i", "--ignore-environment") {
		w.now = w.now.bare()
	}
	w.forget(args.values("-u", "--unset"))
	w.goTo(args.values("-C", "--chdir"))
	for _, line := range args.values("-S", "--split-string") {
		w.note(Opaque, "env -S splits its command in its own way")
		command = append(strings.Fields(line), command...)
	}
	w.note(Read, name+" only reads")
	return w.run(w.settings(command))
}

// settings takes the NAME=value words from the front of a command.
func (w *walker) settings(words []string) []string {
	for ; len(words) > 0 && strings.Contains(words[0], "="); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		if !exact(name) {
			w.note(Opaque, "it sets a variable whose name is only known at run time")
		}
		w.assign(name, value, true)
	}
	return words
}

// goTo is a program's own change of folder, in which ".." follows links and a failure ends the program.
func (w *walker) goTo(dirs []string) {
	for _, dir := range dirs {
		w.now = w.now.in(w.absolute(dir))
	}
}

func (w *walker) sudo(name string, words []string) string {
	args := leading(words, "-u", "--user", "-g", "--group", "-D", "--chdir", "-C", "-h", "-p", "-R", "-T", "-U")
	changes := w.changes
	w.now = w.now.bare()
	w.goTo(args.values("-D", "--chdir"))
	if len(args.operands) == 0 || args.has("-i", "--login", "-s", "--shell", "-e", "--edit") {
		w.note(Opaque, name+" starts a shell or an editor")
	}
	out := w.run(w.settings(args.operands))
	if w.changes > changes {
		w.outside(name + " acts as another user")
	}
	return out
}

func (w *walker) xargs(_ string, words []string) string {
	args := leading(words, "-a", "--arg-file", "-d", "--delimiter", "-E", "-I", "-L", "-n", "--max-args", "-P", "--max-procs",
		"-s", "--max-chars", "-i?", "-e?", "-l?")
	input, command := anything, args.operands
	if !args.has("-a", "--arg-file") {
		input = w.afford(w.stdin)
	}
	if len(command) == 0 {
		command = []string{"echo"}
	}
	w.stdin, w.repeated = anything, true
	if slots := args.values("-I", "-i", "--replace"); len(slots) > 0 {
		return someOf(w.run(w.fill(command, cmp.Or(slots[0], "{}"), anyOf(lines(input)))))
	}
	items := strings.Fields(input)
	if args.has("-0", "--null", "-d", "--delimiter") {
		items = lines(input)
	}
	return someOf(w.run(slices.Concat(command, items)))
}

func (w *walker) fill(command []string, slot, item string) []string {
	filled := make([]string, len(command))
	for i, word := range command {
		if !w.spend(len(word) + strings.Count(word, slot)*len(item)) {
			return nil
		}
		filled[i] = strings.ReplaceAll(word, slot, item)
	}
	return filled
}
