package result

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/surehand-dev/surehand/runner/text"
)

const maxTextExcerptBytes = 256 << 10

// Text returns the report for a terminal or a log. Its only control character is the line feed.
func (r *Result) Text() string {
	var out strings.Builder
	for i, s := range r.sections() {
		if i > 0 {
			out.WriteString("\n")
		}
		out.WriteString(s.title + "\n")
		for _, b := range s.blocks {
			for _, l := range b.plain() {
				out.WriteString(strings.TrimRight("  "+l, " ") + "\n")
			}
		}
	}
	return breakLogCommands(out.String())
}

func (b block) plain() (lines []string) {
	if b.paragraph != nil {
		return []string{b.paragraph.plain()}
	}
	if b.rows != nil {
		return plainTable(b.rows)
	}
	// The bar keeps quoted text from passing for a part of the report.
	for l := range strings.Lines(text.Clip(b.excerpt, maxTextExcerptBytes)) {
		lines = append(lines, "| "+strings.ReplaceAll(strings.TrimSuffix(l, "\n"), "\t", "    "))
	}
	for _, item := range b.items {
		lines = append(lines, "- "+item.plain())
	}
	if b.omitted > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", b.omitted))
	}
	if len(b.excerpt) > maxTextExcerptBytes && b.form == actionForm {
		lines = append(lines, cutWarning(b.excerpt, maxTextExcerptBytes).plain())
	} else if len(b.excerpt) > maxTextExcerptBytes {
		lines = append(lines, shortenedNotice)
	}
	return lines
}

func plainTable(rows [][]line) []string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(table, cell.plain(), "\t")
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // a Builder takes every write
	return strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
}

func (l line) plain() string {
	var out strings.Builder
	for _, s := range l {
		out.WriteString(s.trigger + text.Clip(s.text, maxSpanBytes))
		if s.style == linkStyle {
			out.WriteString(": " + s.url)
		}
	}
	return strings.TrimSpace(out.String())
}
