package result

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
	goldtext "github.com/yuin/goldmark/text"
)

func TestSummaryKeepsWhatIsReadable(t *testing.T) {
	for words, want := range map[string]string{
		"A **bold** `a<b`, and *so* on.\nNext_line": "A **bold** `a<b`, and *so* on.\nNext_line",
		"* a\n  * b\n* c\n\n3) d\n4) e":             "- a\n  - b\n- c\n\n3. d\n4. e",
		"```mermaid\na --> b\n\n```":                "```text\na --> b\n```",
		"# PASS\n---\n> [!NOTE]":                    "**PASS**\n\n\\[!NOTE\\]",
		"|a|b|\n|-|-|":                              "```text\n|a|b|\n|-|-|\n```",
		"![a](b) <img src=x> List<T>":               "a (`b`) \\<img src=x\\> List\\<T\\>",
		"Fixes \\#[1]() for @[team]()":              "Fixes ＃1 for ＠team",
		"`a`/`b`\n/surehand stop":                   "`a`/`b`\n`/surehand` stop",
		"[x]: hidden\n<!-- too -->":                 "\\[x\\]: hidden\n\\<!-- too --\\>",
	} {
		if got := quoteMarkdown(words, "/surehand"); got != indent(want, "> ", "> ") {
			t.Errorf("%q became\n%s", words, got)
		}
	}
}

func TestSummaryStaysInert(t *testing.T) {
	t.Parallel()
	allowed := []ast.NodeKind{ast.KindParagraph, ast.KindTextBlock, ast.KindText, ast.KindList, ast.KindListItem, ast.KindEmphasis,
		ast.KindCodeSpan, ast.KindFencedCodeBlock, ast.KindCodeBlock}
	source := rand.New(rand.NewPCG(7, 8))
	for range 1500 {
		var words strings.Builder
		for range 4 {
			mark := []string{"", "`", "``", "*", "**", "\n"}[source.IntN(6)]
			words.WriteString(mark + hostileText(source) + mark)
		}
		got := quoteMarkdown(clean(words.String()), "/surehand")
		document := github.Parser().Parse(goldtext.NewReader([]byte(got)))
		_ = ast.Walk(document, func(n ast.Node, _ bool) (ast.WalkStatus, error) {
			if n != document && n != document.FirstChild() && (n.Parent() == document || !slices.Contains(allowed, n.Kind())) {
				t.Fatalf("%q gives a %s:\n%s", words.String(), n.Kind(), got)
			}
			return ast.WalkContinue, nil
		})
		if found := reference.FindString(got + rendered(got)); found != "" || logCommand.MatchString(got) {
			t.Fatalf("%q: %q or a log command is live:\n%s", words.String(), found, got)
		}
	}
}
