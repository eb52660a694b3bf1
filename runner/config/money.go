package config

import "cmp"

const (
	defaultTaskUSD    = 5
	defaultTaskTokens = 10_000_000
	// tasksADay is also how many tasks can run at once on GitHub, where each reserves its whole budget.
	tasksADay   = 10
	maxTokenCap = 2_000_000_000
)

// Price is in US dollars for a million tokens. A cache price that is not set is that of Input.
type Price struct {
	Input      float64 `json:"input,omitempty"`
	Output     float64 `json:"output,omitempty"`
	CacheRead  float64 `json:"cache_read,omitempty"`
	CacheWrite float64 `json:"cache_write,omitempty"`
}

// Caps is the budget with its caps on money and tokens filled in. A task's are the preset's, or else $5 and 10 million
// tokens, and no more than the day's. A day has ten tasks' worth, whatever the preset. WithDefaults leaves them out, so
// that a later layer can raise one alone.
func (c Config) Caps() Budget {
	b, preset := c.Budget, c.Stages()
	b.DailyUSD = cmp.Or(b.DailyUSD, tasksADay*cmp.Or(b.TaskUSD, defaultTaskUSD))
	b.DailyTokens = cmp.Or(b.DailyTokens, tasksADay*cmp.Or(b.TaskTokens, defaultTaskTokens))
	b.TaskUSD = cmp.Or(b.TaskUSD, min(cmp.Or(preset.TaskUSD, defaultTaskUSD), b.DailyUSD))
	b.TaskTokens = cmp.Or(b.TaskTokens, min(cmp.Or(preset.TaskTokens, defaultTaskTokens), b.DailyTokens))
	return b
}

func checkPrice(key string, m Model) *problem {
	switch p := m.Price; {
	case p == Price{}:
		return nil
	case m.Free:
		return problemAt(key+".price", "the model is also marked free").withFix("keep one of the two")
	case !(p.Input > 0 && p.Output > 0 && p.CacheRead >= 0 && p.CacheWrite >= 0):
		return problemAt(key+".price", "a price needs both input and output, in dollars for a million tokens, as in {input: 3, output: 15}")
	case max(p.Input, p.Output, p.CacheRead, p.CacheWrite) > maxUSD:
		return problemAt(key+".price", "a price is over %d", maxUSD).withFix("give it in dollars for a million tokens")
	case p.Input < 0.0005:
		return problemAt(key+".price", "%g looks like the price of one token", p.Input).withFix("give it for a million, or write free: true")
	}
	return nil
}
