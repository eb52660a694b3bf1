package process

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	headBytes = 6 << 10
	tailBytes = 10 << 10
)

// Output keeps both ends of any amount of bytes, in constant memory. It is safe for concurrent use.
type Output struct {
	mu         sync.Mutex
	head, tail []byte
	total      int64
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	size := len(p)
	o.total += int64(size)
	room := min(headBytes-len(o.head), size)
	o.head, p = append(o.head, p[:room]...), p[room:]
	p = p[max(0, len(p)-tailBytes):]
	if excess := len(o.tail) + len(p) - tailBytes; excess > 0 {
		o.tail = o.tail[:copy(o.tail, o.tail[excess:])]
	}
	o.tail = append(o.tail, p...)
	return size, nil
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	omitted := o.total - int64(len(o.head)+len(o.tail))
	if omitted == 0 {
		return Printable(string(o.head) + string(o.tail))
	}
	return fmt.Sprintf("%s\n[%d of %d bytes of output left out here; send it to a file to search it]\n%s",
		Printable(string(o.head)), omitted, o.total, Printable(string(o.tail)))
}

var colourCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]") })

// Printable drops colour codes, and spells out bytes that are not text as \xNN.
func Printable(text string) string {
	if strings.Contains(text, "\x1b") {
		text = colourCodes().ReplaceAllString(text, "")
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || unicode.IsControl(r) && r != '\n' && r != '\t' && r != '\r' {
			size = 1
			fmt.Fprintf(&out, `\x%02x`, text[0])
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}
