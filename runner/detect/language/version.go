package language

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// series is a major and a minor version as one number that sorts: 3.13 is 3013.
type series int

const (
	oneMajor  series = 1000
	unbounded        = oneMajor * oneMajor
)

func (s series) major() int     { return int(s / oneMajor) }
func (s series) String() string { return fmt.Sprintf("%d.%d", s/oneMajor, s%oneMajor) }

// span is the series that a range allows, with both ends.
type span struct{ low, high series }

// choose returns the first of the preferred versions that a range allows. If it allows none, that is its own newest lower bound.
// It reads the ranges of npm, Python, RubyGems, Composer and Mix, down to the minor version.
func choose(versions string, preferred list) series {
	spans := parseRange(versions)
	for _, version := range preferred.all() {
		want := parseRange(version)[0]
		for _, s := range spans {
			if s.low <= want.high && want.low <= s.high {
				return want.low
			}
		}
	}
	newest := slices.MaxFunc(spans, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	return cmp.Or(newest.low, parseRange(preferred.all()[0])[0].low)
}

// parseRange returns a span for each alternative. Text with no number allows everything.
func parseRange(versions string) (spans []span) {
	comparison := regexp.MustCompile(`([<>=!~^]*)\s*[a-z-]*(\d{1,3})(?:\.(\d{1,3}))?(?:\.(\d+))?[\w.*+-]*`)
	versions = strings.NewReplacer("||", "|", " or ", "|", " - ", " <=").Replace(versions)
	for alternative := range strings.SplitSeq(versions, "|") {
		s := span{0, unbounded}
		for i, groups := range comparison.FindAllStringSubmatch(alternative, -1) {
			operator := groups[1]
			if i == 0 && operator == "" && strings.Contains(alternative, "<") {
				operator = ">="
			}
			allowed := compare(operator, groups[2], groups[3], groups[4])
			s = span{max(s.low, allowed.low), min(s.high, allowed.high)}
		}
		spans = append(spans, s)
	}
	return spans
}

func compare(operator, major, minor, patch string) span {
	low := series(number(major))*oneMajor + series(number(minor))
	endOfMajor := series(number(major)+1)*oneMajor - 1
	high := low
	if minor == "" {
		high = endOfMajor
	}
	switch operator {
	case "!=":
		return span{0, unbounded}
	case ">=", ">":
		return span{low, unbounded}
	case "<=":
		return span{0, high}
	case "<":
		if number(patch) > 0 {
			return span{0, low}
		}
		return span{0, low - 1}
	case "^":
		return span{low, endOfMajor}
	case "~>", "~=":
		if patch == "" {
			return span{low, endOfMajor}
		}
	}
	return span{low, high}
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// exact returns the whole of a version such as =20.11.1, for tools that refuse any other patch release.
func exact(version string) string { return match(version, `^=\s*(\d{1,2}\.\d{1,2}\.\d{1,3})$`) }
