package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/surehand-dev/surehand/runner/result"
)

// errReported makes the exit code 1 when the output has already said why.
var errReported = errors.New("")

func printResult(stdout io.Writer, outcome *result.Result, asJSON bool) error {
	text := "\n" + outcome.Text()
	if asJSON {
		text = escapeInvisible(string(outcome.JSON()))
	}
	if _, err := fmt.Fprintln(stdout, strings.TrimRight(text, "\n")); err != nil {
		return err
	}
	if !outcome.OK() {
		return errReported
	}
	return nil
}

// verbatim indents text whole, with what a terminal would act on or hide spelt out.
func verbatim(text string) string {
	var out strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		out.WriteString("    " + escapeInvisible(strings.ReplaceAll(line, "\t", "    ")) + "\n")
	}
	return out.String()
}

// escapeInvisible escapes, in JSON's way, what a terminal may act on, such as U+009B.
func escapeInvisible(line string) string {
	var out strings.Builder
	for _, r := range line {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

func printFaults(out io.Writer, faults []string) {
	for _, fault := range faults {
		fmt.Fprintln(out, escapeInvisible(fault))
	}
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
