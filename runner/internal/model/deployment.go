package model

import (
	"cmp"
	"crypto/sha256"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/prices"
)

// Basis says where a cost comes from.
type Basis string

// Free also covers a model on one's own machine.
const (
	Unknown  Basis = ""
	Reported Basis = "reported"
	Listed   Basis = "list"
	Free     Basis = "free"
)

const (
	// usualOutput stands for the longest reply where a request sets no limit.
	usualOutput = 16_000
	// someMoney keeps a model of unknown price from being asked once the money is gone.
	someMoney = 1e-6
)

// Deployment is one model behind one key.
type Deployment struct {
	Model
	// KeyVariable is empty if no key is sent.
	Provider, KeyVariable string
	// Basis is Listed if Price is set, from the config or the table. A cost that the provider reports wins over either.
	Basis Basis
	Price config.Price
	// Context starts as the model's window, and shrinks when the provider refuses that much.
	Context int

	endpoint  string
	maxOutput int
	replayed  bool
	// lastCost is the latest that was reported. lastUnpriced means that the latest reply counted as tokens.
	lastCost     float64
	lastUnpriced bool

	failure *Error
	// back is when it may be asked again, unless it is gone for this leg.
	back time.Time
	gone bool
	// tried is how hard it has been tried since the pool's last reply.
	tried effort
}

func deploy(entry config.Model, variable string, env Env) (*Deployment, error) {
	c, err := newClient(entry, variable, env.Get)
	if err != nil {
		return nil, err
	}
	d := &Deployment{Model: c, Provider: c.provider.name, KeyVariable: variable, Context: c.window,
		endpoint: c.endpoint, maxOutput: cmp.Or(c.provider.maxOutput, usualOutput)}
	alwaysFree := d.Provider == "ollama" && !strings.HasSuffix(c.model, "cloud") || d.isOpenRoutersFree()
	if variable == SubscriptionVariable {
		d.Basis = Unknown // no request has a price, so the caps on tokens apply
	} else if entry.Free || alwaysFree && entry.Price == (config.Price{}) {
		d.Basis = Free
	} else if d.Price = cmp.Or(entry.Price, prices.Lookup(c.Name()).Price); d.Price != (config.Price{}) {
		d.Basis = Listed
	}
	return d, nil
}

func (d *Deployment) isOpenRoutersFree() bool {
	return d.Provider == "openrouter" && strings.HasSuffix(d.Name(), ":free")
}

// Label names the key too, unless it is the provider's first.
func (d *Deployment) Label() string {
	if d.KeyVariable == "" || strings.HasSuffix(d.KeyVariable, "_API_KEY") {
		return d.Name()
	}
	return d.Name() + " (" + d.KeyVariable + ")"
}

// Quote is the most that a request can spend, with no help from the cache. An output of 0 means the longest reply.
func (d *Deployment) Quote(input, output int) ledger.Spend {
	if d.replayed {
		return ledger.Spend{}
	}
	output = cmp.Or(output, d.maxOutput)
	quote := ledger.Spend{USD: d.lastCost}
	switch d.Basis {
	case Listed:
		quote.USD = max(quote.USD, (float64(input)*max(d.Price.Input, d.Price.CacheWrite)+float64(output)*d.Price.Output)/1e6)
	case Unknown:
		quote.USD = max(quote.USD, someMoney)
	}
	if d.lastUnpriced || d.Basis != Listed && d.lastCost == 0 {
		quote.Tokens = input + output
	}
	return quote
}

// Affords is the longest reply that room pays for, or 0 if it needs no limit.
func (d *Deployment) Affords(room ledger.Spend, input int) int {
	quote, longest := d.Quote(input, 0), d.maxOutput
	if room.Covers(quote) {
		return 0
	}
	if d.Basis == Listed {
		longest = min(longest, int((room.USD*1e6-float64(input)*max(d.Price.Input, d.Price.CacheWrite))/d.Price.Output))
	}
	if quote.Tokens > 0 {
		longest = min(longest, room.Tokens-input)
	}
	return max(1, longest)
}

// Recall lets the next quote learn from a reply, also from one of an earlier leg. It ignores those of other models.
func (d *Deployment) Recall(usage Usage) {
	if usage.Model != d.Name() {
		return
	}
	if usage.Basis == Reported {
		d.lastCost = usage.Spend().USD
	}
	// A price that was set since would have covered a reply whose tokens were counted.
	d.lastUnpriced = usage.Spend().Tokens > 0 && (d.Basis != Listed || usage.Input == 0)
}

// Bill labels a reply's cost. The estimate of its tokens is for a server that counts none.
func (d *Deployment) Bill(usage *Usage, estimate int) {
	usage.Model, usage.Key, usage.Replayed = d.Name(), d.KeyVariable, d.replayed
	if usage.Input == 0 {
		usage.Guessed = estimate
	}
	switch {
	// Proxies report 0 for a model whose price they do not know.
	case usage.CostUSD != nil && *usage.CostUSD > 0 && !d.replayed:
		usage.Basis = Reported
	case d.Basis == Free:
		usage.Basis, usage.CostUSD = Free, new(0.0)
	case d.Basis == Listed && usage.Input > 0:
		p, fresh := d.Price, max(0, usage.Input-usage.CacheRead-usage.CacheWrite)
		usage.Basis, usage.CostUSD = Listed, new((float64(fresh)*p.Input+float64(usage.Output)*p.Output+
			float64(usage.CacheRead)*cmp.Or(p.CacheRead, p.Input)+float64(usage.CacheWrite)*cmp.Or(p.CacheWrite, p.Input))/1e6)
	default:
		usage.Basis, usage.CostUSD = Unknown, nil
	}
	d.Recall(*usage)
}

// Spend is what a request counts against the budgets: its cost, or its tokens if it has none.
func (u Usage) Spend() ledger.Spend {
	switch {
	case u.Replayed:
		return ledger.Spend{}
	case u.CostUSD != nil && *u.CostUSD > 0:
		return ledger.Spend{USD: *u.CostUSD}
	}
	return ledger.Spend{Tokens: u.Input + u.Output + u.Guessed}
}

// Protocol is the wire that the deployment speaks.
func (d *Deployment) Protocol() Protocol { return d.Model.(*client).provider.wire.protocol() }

// over is a copy that speaks another protocol to the same server.
func (d Deployment) over(protocol Protocol) *Deployment {
	old := d.Model.(*client)
	p := *old.provider
	p.wire = map[Protocol]wire{Messages: messagesWire{}, Responses: responsesWire{}}[protocol]
	d.endpoint = strings.Replace(old.endpoint, string(Chat), string(protocol), 1)
	d.Model = &client{provider: &p, model: old.model, key: old.key, keyVariable: old.keyVariable, endpoint: d.endpoint,
		window: old.window, stall: old.stall, sleep: old.sleep, refused: map[[sha256.Size]byte]bool{}}
	return &d
}

func (d *Deployment) sameAccount(other *Deployment) bool {
	return d.Provider == other.Provider && d.KeyVariable == other.KeyVariable && d.endpoint == other.endpoint
}
