package shell

import (
	"slices"
	"strings"
)

// arguments are a command's words after its name, read as getopt would.
type arguments struct {
	options  []option
	operands []string
}

type option struct{ name, value string }

// oneDash among a program's options says that -abc is one option, and not three.
const oneDash = "-="

// parse reads options anywhere among the words. Those in takes have a value; "-i?" has one only if it is attached.
func parse(words []string, takes ...string) arguments { return readOptions(words, takes, false) }

// leading reads options only up to the first operand, as a program must that runs another.
func leading(words []string, takes ...string) arguments { return readOptions(words, takes, true) }

func readOptions(words, takes []string, stopAtOperand bool) (args arguments) {
	for i := 0; i < len(words); i++ {
		word, isOperand := words[i], len(words[i]) < 2 || words[i][0] != '-'
		switch {
		case word == "--":
			args.options = append(args.options, option{name: word})
			args.operands = append(args.operands, words[i+1:]...)
			return args
		case isOperand && stopAtOperand:
			args.operands = words[i:]
			return args
		case isOperand:
			args.operands = append(args.operands, word)
		case args.read(word, takes) && i+1 < len(words):
			i++
			args.options[len(args.options)-1].value = words[i]
		}
	}
	return args
}

// read adds the options in one word, and reports whether the next word is the value of the last.
func (a *arguments) read(word string, takes []string) (wantsValue bool) {
	if long := word[1] == '-'; long || slices.Contains(takes, oneDash) {
		name, value, attached := strings.Cut(word, "=")
		if long && slices.Contains(takes, oneDash) {
			name = name[1:]
		}
		a.options = append(a.options, option{name, value})
		return !attached && slices.Contains(takes, name)
	}
	for i := 1; i < len(word); i++ {
		name := "-" + word[i:i+1]
		if required := slices.Contains(takes, name); required || slices.Contains(takes, name+"?") {
			a.options = append(a.options, option{name, word[i+1:]})
			return required && i+1 == len(word)
		}
		a.options = append(a.options, option{name: name})
	}
	return false
}

func (a arguments) has(names ...string) bool { return len(a.values(names...)) > 0 }

// mayHave is has, but also takes a shortened long option such as --recur.
func (a arguments) mayHave(names ...string) bool {
	return slices.ContainsFunc(a.options, func(o option) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return name == o.name || len(o.name) > 2 && o.name[1] == '-' && strings.HasPrefix(name, o.name)
		})
	})
}

func (a arguments) only(names ...string) bool { return len(a.values(names...)) == len(a.options) }

func (a arguments) values(names ...string) (values []string) {
	for _, o := range a.options {
		if slices.Contains(names, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// afterPattern is the operands of a program whose first is a pattern or mode, unless an option gave that.
func (a arguments) afterPattern() []string {
	if len(a.operands) == 0 || a.has("-e", "-f", "--regexp", "--reference") {
		return a.operands
	}
	return a.operands[1:]
}

// doubtOptions is for a program whose class depends on its options, when an operand might turn out to be one.
func (w *walker) doubtOptions(name string, args arguments) {
	if !args.has("--") && slices.ContainsFunc(args.operands, func(word string) bool { return strings.HasPrefix(word, anything) }) {
		w.note(Opaque, name+" has an argument that is only known at run time")
	}
}
