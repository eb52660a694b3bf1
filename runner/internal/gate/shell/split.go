package shell

import "strings"

// splitter gathers the pieces of words into fields.
type splitter struct {
	// whole turns off splitting and globs.
	whole   bool
	fields  []string
	field   strings.Builder
	started bool
}

func (f *splitter) end() {
	if f.started {
		f.fields = append(f.fields, f.field.String())
	}
	f.field.Reset()
	f.started = false
}

func (f *splitter) quoted(text string) {
	for i, item := range splitItems(text) {
		if i > 0 {
			f.end()
		}
		f.field.WriteString(item)
		f.started = true
	}
}

// literal takes unquoted text as it was typed.
func (f *splitter) literal(text string) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			f.field.WriteByte(text[i])
		case !f.whole && (c == '*' || c == '?' || c == '[' && i+1 < len(text)):
			f.field.WriteString(wild)
		default:
			f.field.WriteByte(c)
		}
		f.started = true
	}
}

// unquoted takes the result of an expansion.
func (f *splitter) unquoted(text string) {
	if f.whole {
		f.quoted(text)
		return
	}
	for _, r := range text {
		switch {
		case strings.ContainsRune(" \t\n"+gap, r):
			f.end()
		case strings.ContainsRune("*?[", r):
			f.quoted(wild)
		default:
			f.field.WriteRune(r)
			f.started = true
		}
	}
}

func splitItems(list string) []string { return strings.Split(list, gap) }

// unescape drops each backslash that protects one of the special characters.
func unescape(text, special string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(special, text[i+1]) >= 0 {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// controlEscapes reads the backslashes on which $'...', echo -e and printf agree.
func controlEscapes(text string) string {
	var out strings.Builder
	for {
		plain, rest, escaped := strings.Cut(text, `\`)
		out.WriteString(plain)
		if !escaped {
			return out.String()
		}
		if rest == "" || !strings.Contains(`ntr\`, rest[:1]) {
			return anything
		}
		out.WriteByte("\n\t\r\\"[strings.Index(`ntr\`, rest[:1])])
		text = rest[1:]
	}
}
