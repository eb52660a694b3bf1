package lessons

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const maxInPlan = 5

// filler is what tasks and lessons hold whatever they are about.
const filler = " a about add adds all an and any are as at be by can change changes do does for from has have i if in into is it its make makes " +
	"must need needs new no not of on or should so task that the their then there this to touch touches use uses was we when which will with you your "

// Relevant returns the lessons whose "if" shares most with the task. A word that few lessons have counts for more,
// as does a lesson with better votes.
func (b *Book) Relevant(task string) []Lesson {
	active := slices.DeleteFunc(b.Lessons(), func(l Lesson) bool { return l.Evicted != "" })
	words, holders := map[string][]string{}, map[string]int{}
	for _, l := range active {
		words[l.ID] = keywords(l.If)
		for _, word := range words[l.ID] {
			holders[word]++
		}
	}
	asked, scores := keywords(task), map[string]float64{}
	for _, l := range active {
		weight := float64(l.Helpful+1) / float64(l.Helpful+l.Harmful+2) / math.Sqrt(float64(len(words[l.ID])))
		for _, word := range words[l.ID] {
			if _, shared := slices.BinarySearch(asked, word); shared {
				scores[l.ID] += weight * math.Log1p(float64(len(active))/float64(holders[word]))
			}
		}
	}
	active = slices.DeleteFunc(active, func(l Lesson) bool { return scores[l.ID] == 0 })
	slices.SortStableFunc(active, func(a, b Lesson) int { return cmp.Compare(scores[b.ID], scores[a.ID]) })
	return active[:min(len(active), maxInPlan)]
}

// Advice is what the planner is told, with the lessons' ids.
func Advice(lessons []Lesson) (text string, ids []string) {
	if len(lessons) == 0 {
		return "", nil
	}
	text = "The maintainers keep these lessons from earlier tasks. Put those that apply into the plan's constraints or criteria:"
	for _, l := range lessons {
		text, ids = text+fmt.Sprintf("\n- (%s) %s", l.ID, l), append(ids, l.ID)
	}
	return text, ids
}

// keywords are sorted. In scripts that have no spaces, each pair of characters is a word.
func keywords(text string) (words []string) {
	var spaced strings.Builder
	unspaced := func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }
	previous := ' '
	for _, r := range strings.ToLower(norm.NFC.String(text)) {
		if unspaced(r) && unspaced(previous) {
			words = append(words, string([]rune{previous, r}))
		}
		previous = r
		if unspaced(r) || !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) {
			r = ' '
		}
		spaced.WriteRune(r)
	}
	for word := range strings.FieldsSeq(spaced.String()) {
		if len(word) > 1 && !strings.Contains(filler, " "+word+" ") {
			words = append(words, root(word))
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// root makes one word of cache, caches, cached and caching.
func root(word string) string {
	for _, endings := range [][]string{{"s"}, {"ing", "ion", "ed", "ie", "e", "y"}} {
		for _, ending := range endings {
			if short, found := strings.CutSuffix(word, ending); found && len(short) >= 3 && !strings.HasSuffix(word, "ss") {
				word = short
				// logging is log, while calling is call
				if last := short[len(short)-1:]; (ending == "ing" || ending == "ed") && len(short) > 3 &&
					strings.Contains("bdgmnprt", last) && strings.HasSuffix(short, last+last) {
					word = short[:len(short)-1]
				}
				break
			}
		}
	}
	return word
}
