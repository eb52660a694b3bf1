package result

import (
	"fmt"
	"strings"
	"time"
)

func (r *Result) usedSection() section {
	s, u := section{title: "Used"}, r.Used
	tokens := count(u.Tokens, "token")
	if u.CachedTokens > 0 {
		tokens += " (" + grouped(u.CachedTokens) + " cached)"
	}
	s.say(own(strings.Join([]string{u.cost(), count(u.Requests, "request"), tokens, duration(u.Seconds)}, " · ")))
	var facts line
	for _, fact := range [][2]string{{"Task", r.Task}, {"Model", r.Model}, {"Image", r.Image}} {
		if fact[1] != "" {
			facts = append(facts, own(" · "), own(fact[0]+" "), code(fact[1]))
		}
	}
	if url := r.delivery().RunURL; url != "" {
		facts = append(facts, own(" · "), link("Run log", url))
	}
	if len(facts) > 0 {
		s.say(facts[1:]...)
	}
	return s
}

// cost never shows an unknown amount, or a small one, as $0.
func (u Used) cost() string {
	if !u.priced() {
		return "Cost unknown"
	}
	amount := fmt.Sprintf("$%.2f", *u.CostUSD)
	switch usd := *u.CostUSD; {
	case usd > 0 && usd < 0.005:
		amount = "under $0.01"
	case usd >= 1e9:
		amount = fmt.Sprintf("$%.3g", usd)
	}
	if u.PricedRequests < u.Requests {
		return fmt.Sprintf("Cost %s for %d of %d requests, unknown for the rest", amount, u.PricedRequests, u.Requests)
	}
	return "Cost " + amount
}

func (r *Result) actionsSection() section {
	s, a := section{title: "Actions"}, r.Actions
	if a == (Actions{}) {
		return s
	}
	text := fmt.Sprintf("%s: %d read, %d local, %d remote", count(a.Total, "tool call"), a.Reads, a.Local, a.Remote)
	if a.NotRun > 0 {
		text += fmt.Sprintf(", %d not run", a.NotRun)
	}
	s.say(own(text + "."))
	return s
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

func grouped(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func duration(seconds float64) string {
	seconds = min(max(finite(seconds), 0), 1e9)
	if seconds < 10 {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}
