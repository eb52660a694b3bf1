package shell

import (
	"path"
	"strings"
)

// printed returns what a program prints, where that follows from its arguments and input.
func (w *walker) printed(name string, words []string) (out string, is bool) {
	switch name {
	case ":", "true":
		return "", true
	case "echo":
		return echo(words), true
	case "printf":
		return w.printf(words), true
	case "pwd":
		return w.now.dir + "\n", len(words) == 0
	case "cat":
		return w.stdin, len(words) == 0
	case "dirname":
		return dirname(words) + "\n", true
	case "realpath", "readlink":
		// Where links lead is not known, so the result must not be exact.
		args := parse(words)
		return w.resolve(anyOf(args.operands)) + "/" + below + "\n", name == "realpath" && args.only() || args.has("-f")
	case "date":
		return wild + "\n", !strings.ContainsAny(strings.Join(words, ""), "/D"+anything)
	case "sort", "uniq", "head", "tail", "tac":
		args := parse(words, table().takes[name]...)
		return someOf(w.afford(w.stdin)), len(args.operands) == 0 && !args.has("-c", "--count", "--bytes")
	case "grep", "egrep", "fgrep":
		args := parse(words, table().takes[name]...)
		return someOf(w.afford(w.stdin)), len(args.afterPattern()) == 0 && args.only("-v", "-E", "-F", "-i", "-e", "-w", "-x", "-z", "--")
	}
	return "", false
}

func echo(words []string) string {
	end, escapes := "\n", false
	for ; len(words) > 0 && len(words[0]) > 1 && words[0][0] == '-' && strings.Trim(words[0][1:], "neE") == ""; words = words[1:] {
		for _, option := range words[0][1:] {
			if option == 'n' {
				end = ""
			} else {
				escapes = option == 'e'
			}
		}
	}
	text := strings.Join(words, " ")
	if escapes {
		text = controlEscapes(text)
	}
	return text + end
}

// printf knows %s and %%.
func (w *walker) printf(words []string) string {
	if len(words) > 0 && words[0] == "--" {
		words = words[1:]
	} else if len(words) > 0 && strings.HasPrefix(words[0], "-") {
		return anything
	}
	if len(words) == 0 {
		return anything
	}
	format, values := controlEscapes(words[0]), words[1:]
	var out strings.Builder
	for w.spend(len(format) + 1) {
		unused := len(values)
		for i := 0; i < len(format); i++ {
			switch {
			case format[i] != '%':
				out.WriteByte(format[i])
			case strings.HasPrefix(format[i:], "%%"):
				out.WriteByte('%')
				i++
			case strings.HasPrefix(format[i:], "%s"):
				i++
				if len(values) > 0 {
					out.WriteString(values[0])
					values = values[1:]
				}
			default:
				return anything
			}
		}
		if len(values) == 0 || len(values) == unused {
			return out.String()
		}
	}
	return anything
}

func dirname(words []string) string {
	switch {
	case len(words) != 1 || unknown(words[0]):
		return anything
	case local(words[0]) && strings.Contains(words[0], below):
		return below
	case strings.Contains(words[0], ".."):
		return anything
	case strings.Contains(words[0], below):
		known, _, _ := strings.Cut(words[0], below)
		return path.Join(path.Dir(path.Dir(known)), below)
	case !exact(words[0]):
		return path.Dir(words[0])
	}
	// path.Dir would tidy the text, which dirname does not.
	dir, _ := path.Split(strings.TrimRight(words[0], "/"))
	if trimmed := strings.TrimRight(dir, "/"); trimmed != "" {
		return trimmed
	}
	return path.Dir(path.Clean(words[0]))
}
