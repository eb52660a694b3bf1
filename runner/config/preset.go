package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const (
	maxReviewerCount = 5
	maxRepairs       = 10
	maxAttempts      = 10
)

var (
	presetNames = []string{"cheap", "default", "thorough", "strict"}
	sizes       = []string{"small", "usual", "large"}
	risks       = []string{"low", "medium", "high"}
)

// Preset sets models by role, a budget, and the stages around the agent's work.
type Preset struct {
	Models Roles `json:"models,omitzero"`
	// TaskUSD and TaskTokens apply where Budget sets none.
	TaskUSD    float64 `json:"task_usd,omitempty"`
	TaskTokens int     `json:"task_tokens,omitempty"`

	Intake    bool      `json:"intake,omitempty"`
	Plan      bool      `json:"plan,omitempty"`
	Reviewers Reviewers `json:"reviewers,omitzero"`
	// Repairs bounds how often a failed check or a review sends the agent back.
	Repairs int `json:"repairs,omitempty"`
	// Attempts is how many a hard task with a check may take.
	Attempts int `json:"attempts,omitempty"`
	// A plan needs approval if its risk is above ApproveAboveRisk, or its estimate above ApproveAboveUSD, where those are set.
	ApproveAboveRisk string  `json:"approve_above_risk,omitempty"`
	ApproveAboveUSD  float64 `json:"approve_above_usd,omitempty"`
}

// Consults reports whether any stage asks a model of its own.
func (p Preset) Consults() bool { return p.Intake || p.Plan || p.Reviewers != Reviewers{} }

// Roles are each small, usual, large or PROVIDER/NAME. Easy, Mid and Hard do the work, as intake has rated it.
type Roles struct {
	Intake string `json:"intake,omitempty"`
	Plan   string `json:"plan,omitempty"`
	Easy   string `json:"easy,omitempty"`
	Mid    string `json:"mid,omitempty"`
	Hard   string `json:"hard,omitempty"`
	Review string `json:"review,omitempty"`
}

// Reviewers counts them by the task's rating. A task that was not rated is Mid.
type Reviewers struct {
	Easy int `json:"easy,omitempty"`
	Mid  int `json:"mid,omitempty"`
	Hard int `json:"hard,omitempty"`
}

func builtinPreset(name string) Preset {
	switch name {
	case "cheap":
		return Preset{Models: Roles{"small", "small", "small", "small", "small", "small"}, TaskUSD: 1, TaskTokens: 2_000_000}
	case "thorough":
		return Preset{Models: Roles{Intake: "small", Easy: "small", Hard: "large"}, TaskUSD: 10,
			Intake: true, Plan: true, Reviewers: Reviewers{1, 1, 2}, Repairs: 2, Attempts: 3}
	case "strict":
		return Preset{Models: Roles{Plan: "large", Hard: "large", Review: "large"}, TaskUSD: 15,
			Intake: true, Plan: true, Reviewers: Reviewers{1, 2, 3}, Repairs: 3, Attempts: 3, ApproveAboveRisk: "low", ApproveAboveUSD: 2}
	}
	return Preset{}
}

// Stages returns the chosen preset, with the config's changes to it.
func (c Config) Stages() Preset {
	name := cmp.Or(c.Preset, "default")
	if preset, changed := c.Presets[name]; changed {
		return preset
	}
	return builtinPreset(name)
}

// presets lays each one's keys over the built-in preset of its name.
func (d *decoder) presets(v value) map[string]Preset {
	presets, known := map[string]Preset{}, fields{}
	for _, name := range presetNames {
		known[name] = func(v value) { presets[name] = d.preset(v, builtinPreset(name)) }
	}
	d.assign(d.mapping(v), known)
	return presets
}

func (d *decoder) preset(v value, p Preset) Preset {
	role := func(choice *string) func(value) {
		return func(v value) {
			provider, name, named := strings.Cut(d.text(v), "/")
			*choice = strings.ToLower(provider)
			if named {
				*choice += "/" + name
			}
		}
	}
	count := func(n *int) func(value) {
		return func(v value) {
			*n = 0
			if d.text(v) != "0" {
				*n = d.whole(v)
			}
		}
	}
	m, r := &p.Models, &p.Reviewers
	d.assign(d.mapping(v), fields{
		"models": func(v value) {
			d.assign(d.mapping(v), fields{"intake": role(&m.Intake), "plan": role(&m.Plan), "easy": role(&m.Easy), "mid": role(&m.Mid),
				"hard": role(&m.Hard), "review": role(&m.Review)})
		},
		"reviewers": func(v value) {
			d.assign(d.mapping(v), fields{"easy": count(&r.Easy), "mid": count(&r.Mid), "hard": count(&r.Hard)})
		},
		"task_usd":           func(v value) { p.TaskUSD = d.number(v) },
		"task_tokens":        func(v value) { p.TaskTokens = d.whole(v) },
		"intake":             func(v value) { p.Intake = d.boolean(v) },
		"plan":               func(v value) { p.Plan = d.boolean(v) },
		"repairs":            count(&p.Repairs),
		"attempts":           func(v value) { p.Attempts = d.whole(v) },
		"approve_above_risk": func(v value) { p.ApproveAboveRisk = d.lowerText(v) },
		"approve_above_usd":  func(v value) { p.ApproveAboveUSD = d.number(v) },
	})
	return p
}

func (c Config) presetProblem() (p *problem) {
	if c.Preset != "" {
		p = oneOf("preset", presetNames)("preset", c.Preset)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Presets)) {
		p = cmp.Or(p, oneOf("preset", presetNames)("presets", name), c.Presets[name].problem("presets."+name+"."))
	}
	return p
}

func (p Preset) problem(prefix string) *problem {
	upTo := func(key string, n float64, limit int) *problem {
		if inRange(n, limit) {
			return nil
		}
		return problemAt(prefix+key, "%g is out of range", n).withFix("use a number up to %d", limit)
	}
	role := func(key, choice string) *problem {
		key = prefix + "models." + key
		if strings.Contains(choice, "/") {
			return checkModel(key, Model{Model: choice})
		} else if choice != "" && !slices.Contains(sizes, choice) {
			return problemAt(key, "%.60q is neither PROVIDER/NAME nor a size", choice).withFix("%s", suggest(choice, sizes))
		}
		return nil
	}
	m, r := p.Models, p.Reviewers
	found := cmp.Or(role("intake", m.Intake), role("plan", m.Plan), role("easy", m.Easy), role("mid", m.Mid), role("hard", m.Hard), role("review", m.Review),
		upTo("reviewers.easy", float64(r.Easy), maxReviewerCount), upTo("reviewers.mid", float64(r.Mid), maxReviewerCount),
		upTo("reviewers.hard", float64(r.Hard), maxReviewerCount), upTo("repairs", float64(p.Repairs), maxRepairs),
		upTo("attempts", float64(p.Attempts), maxAttempts), upTo("task_usd", p.TaskUSD, maxUSD),
		upTo("task_tokens", float64(p.TaskTokens), maxTokenCap), upTo("approve_above_usd", p.ApproveAboveUSD, maxUSD))
	if p.ApproveAboveRisk != "" {
		found = cmp.Or(found, oneOf("risk", risks)(prefix+"approve_above_risk", p.ApproveAboveRisk))
	}
	if !p.Plan && (p.ApproveAboveRisk != "" || p.ApproveAboveUSD > 0) {
		found = cmp.Or(found, problemAt(prefix+"plan", "the preset asks for approval of a plan, and makes none").withFix("write plan: true"))
	}
	return found
}
