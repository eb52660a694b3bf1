package command

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/surehand-dev/surehand/workflows/internal/foreign/markdown"
)

// pullRequestVerbs match a request at the start of a text, and capture the rest. Plain words count only where nothing
// else can be meant: "fix conflict detection" and "fix CI caching" are tasks.
var pullRequestVerbs = sync.OnceValue(func() map[Verb]*regexp.Regexp {
	const (
		hyphen = `[\p{Pd}_]`
		ask    = `(?:please,? +)?(?:fix|resolve|solve) +(?:(?:all|the|these|this) +)*`
		stop   = `[.!?,:;]*`
		// anyMore follows a command's own name. clause follows plain words, once their sentence could have ended.
		anyMore = stop + `(?:\s+(.*))?$`
		clause  = `(?:,? +please)?(?:` + stop + `$|(?:[.!?,:;]+\s| *\n)(.*)| +((?:and|but|then|keeping)\s.*))`
	)
	either := func(patterns ...string) *regexp.Regexp {
		return regexp.MustCompile(`(?is)^(?:` + strings.Join(patterns, "|") + `)`)
	}
	return map[Verb]*regexp.Regexp{
		FixCI: either("`?fix"+hyphen+"ci`?"+anyMore, ask+`ci`+clause),
		Merge: either("`?fix"+hyphen+"conflicts?`?"+anyMore, ask+`(?:merge +)?conflicts?`+clause,
			ask+`merge +conflicts? +((?:in|on|with|by)\s.*)`, ask+`conflicts? +(with +(?:main|master|(?:the +)?base)(?:[.!,]?(?:\s.*)?))$`),
	}
})

// ParseComment reads the text that Find returned, and returns nil if it is a task. As with Parse, what is nearly
// a command is an error.
func ParseComment(text string) (*Command, error) {
	text = strings.TrimSpace(withPlainSpaces(text))
	for verb, pattern := range pullRequestVerbs() {
		if match := pattern.FindStringSubmatch(text); match != nil {
			return &Command{Verb: verb, More: strings.TrimSpace(strings.Join(match[1:], ""))}, nil
		}
	}
	words := split(strings.TrimRight(opening(text), ".!? "))
	if n := len(words); n > 1 && (words[n-1] == "please" || words[n-1] == "now") {
		words = append(words[:n-2], strings.TrimSuffix(words[n-2], ","))
	} else if n == 2 && words[0] == "please" {
		words = words[1:]
	}
	if strings.Trim(text, ".!? ") == "" || slices.Equal(words, []string{"help"}) || slices.Equal(words, []string{"--help"}) {
		return &Command{Verb: Help}, nil
	}
	return parseWords(words, true)
}

// opening is the first line, with the second if that carries on its sentence.
func opening(text string) string {
	first, rest, _ := strings.Cut(text, "\n")
	second, _, _ := strings.Cut(rest, "\n")
	first, second = strings.TrimSpace(first), strings.TrimSpace(second)
	if r, _ := utf8.DecodeRuneInString(second); unicode.IsLower(r) && strings.TrimRight(first, ".!?") == first {
		return first + " " + second
	}
	return first
}

// withPlainSpaces undoes what phones and mail programs do to spaces and line endings.
func withPlainSpaces(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, markdown.Lines(text))
}
