package workflow

import (
	"strings"
	"testing"
)

func TestExpressions(t *testing.T) {
	contexts := contextsFor("pull_request").with("matrix", texts("os", "Ubuntu-24.04", "n", "10", "big", strings.Repeat("a", maxTextBytes)))
	for source, want := range map[string]string{
		"matrix.OS":                           "Ubuntu-24.04",
		"matrix['n'] > 9 && 'new' || 'old'":   "new",
		"matrix.n > '9'":                      "false",
		"matrix.none == ''":                   "true",
		"!matrix.none && !(1 == 2)":           "true",
		"'false' && 'it''s }} text'":          "it's }} text",
		"'true' == true":                      "false",
		"startsWith(matrix.os, 'ubuntu')":     "true",
		`contains(fromJSON('[9, 10]'), '10')`: "true",
		`fromJSON('{"a": ["b"]}').a[0]`:       "b",
		"format('{0}-{{{1}}}', 'py', 3)":      "py-{3}",
		"failure() || cancelled()":            "false",
		"vars.A == 'b' && false":              "false",
		"vars.A || 'b'":                       unknownMark,
		"hashFiles('a')":                      unknownMark,
		"format('a{0}', secrets.A)":           secretMark,
		"format('{0}{0}', matrix.big)":        unknownMark,
		"(1 ==":                               unknownMark,
		strings.Repeat("!", 1000) + "true":    unknownMark,
	} {
		if got := resolve(textValue("${{ "+source+" }}"), contexts).text; got != want {
			t.Errorf("%.50s: got %.50s, want %s", source, got, want)
		}
	}
}
