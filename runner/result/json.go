package result

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/secrets"
)

const (
	maxJSONBytes = 32 << 20
	// maxJSONTokens is many times what a change of the greatest size needs.
	maxJSONTokens = 1_000_000
)

// OK reports whether nothing failed and nothing waits. A pause waits for nobody once the next leg has been started.
func (r *Result) OK() bool {
	ended := r.Ended == Clean || (r.Ended == Paused && r.delivery().Continued)
	return r.Outcome != Fail && ended && len(r.Refused) == 0 && len(r.NeedsYou) == 0 && r.delivery().Problem == ""
}

func (r *Result) delivery() Delivery {
	if r.Delivery == nil {
		return Delivery{}
	}
	return *r.Delivery
}

// JSON returns the result as one line with no line ending. Secrets are redacted in Said, the checks' output,
// needs, effects, claims and the stages' texts. An effect's action is cut to 2,000 bytes.
func (r *Result) JSON() []byte {
	out := *r
	out.Schema = cmp.Or(r.Schema, Schema)
	out.Said = secrets.Redact(r.Said)
	out.Baseline, out.Check = r.Baseline.forJSON(), r.Check.forJSON()
	out.Changed, out.NeedsYou = listed(r.Changed), listed(r.NeedsYou)
	for i, need := range out.NeedsYou {
		out.NeedsYou[i].Action, out.NeedsYou[i].Why = secrets.Redact(need.Action), secrets.Redact(need.Why)
	}
	out.Effects = listed(r.Effects)
	for i, effect := range out.Effects {
		// Marshal would turn each stray byte into three, past the limit.
		out.Effects[i].Action = clip(secrets.Redact(strings.ToValidUTF8(effect.Action, "\ufffd")), maxEffectActionBytes)
	}
	out.redactStages()
	out.Used.Seconds = finite(r.Used.Seconds)
	if !r.Used.priced() {
		out.Used.CostUSD = nil
	}
	// Marshal can fail only on a number that is not finite, and none is left.
	data, _ := json.Marshal(out)
	// The Actions runner obeys ##[ anywhere in a line of the log.
	return bytes.ReplaceAll(data, []byte("##["), []byte(`#\u0023[`))
}

// listed returns a copy that is never nil.
func listed[T any](items []T) []T { return append([]T{}, items...) }

func finite(n float64) float64 {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return 0
	}
	return n
}

func (u Used) priced() bool {
	return u.CostUSD != nil && finite(*u.CostUSD) == *u.CostUSD && (*u.CostUSD > 0 || u.PricedRequests > 0)
}

func (c *Check) forJSON() *Check {
	if c == nil {
		return nil
	}
	out := *c
	out.Output, out.Seconds = secrets.Redact(c.Output), finite(c.Seconds)
	return &out
}

// Decode reads a result of up to 32 MiB from a source that need not be trusted. It checks the form, not the truth:
// the caller must hold a Pass against the tree that it has, and set Delivery itself.
func Decode(data []byte) (*Result, error) {
	if len(data) > maxJSONBytes || tooManyTokens(data) {
		return nil, fmt.Errorf("the result is past the limits of %d MiB and %d JSON tokens; split the task", maxJSONBytes>>20, maxJSONTokens)
	}
	var r Result
	err := json.Unmarshal(data, &r)
	// A newer schema may have changed a field's type, so it explains such an error.
	if r.Schema != Schema && (err == nil || r.Schema != "") {
		return nil, fmt.Errorf("the result has schema %q, and this Surehand reads %q; use one version of Surehand in every job",
			Headline(r.Schema, 40), Schema)
	}
	if err == nil {
		err = r.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the result is damaged: %s; run the task again", Headline(err.Error(), 200))
	}
	return &r, nil
}

// tooManyTokens finds a flood of tiny values before they are allocated.
func tooManyTokens(data []byte) bool {
	if len(data) <= maxJSONTokens {
		return false
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	for range maxJSONTokens + 1 {
		if _, err := decoder.Token(); err != nil {
			return false
		}
	}
	return true
}

func (r *Result) validate() error {
	u, a, d := r.Used, r.Actions, r.delivery()
	err := cmp.Or(
		oneOf("outcome", r.Outcome, Pass, Fail, NotChecked),
		oneOf("ending", r.Ended, Clean, Paused, Limit, Crash, Killed, Other),
		notNegative("used", u.Requests, u.Tokens, u.CachedTokens, u.PricedRequests, u.ListedRequests, u.FreeRequests, u.UnpricedTokens),
		notNegative("used", u.Seconds, *cmp.Or(u.CostUSD, new(float64))),
		notNegative("actions", a.Total, a.Reads, a.Local, a.Remote, a.NotRun),
		notNegative("delivery", d.PullRequest),
		// An exit code may be negative: that is how a process that was killed ends.
		notNegative("a check", cmp.Or(r.Baseline, &Check{}).Seconds, cmp.Or(r.Check, &Check{}).Seconds),
	)
	for _, f := range r.Changed {
		err = cmp.Or(err, notNegative("changed", f.Added, f.Removed), oneOf("status", f.Status, "", "added", "modified", "deleted"))
		for _, flag := range f.Flags {
			err = cmp.Or(err, oneOf("flag", flag, "test", "manifest", "instructions", "binary", "symlink", "submodule", "executable"))
		}
	}
	for _, need := range r.NeedsYou {
		err = cmp.Or(err, oneOf("kind", need.Kind, "approval", "unknown", "question"))
	}
	for _, host := range r.RefusedHosts {
		err = cmp.Or(err, notNegative("refused_hosts", host.Count))
	}
	return cmp.Or(err, r.validateMemory(), r.validateReplies(), r.validateStages())
}

func oneOf[T ~string](name string, value T, known ...T) error {
	if !slices.Contains(known, value) {
		return fmt.Errorf("unknown %s %.40q", name, value)
	}
	return nil
}

func notNegative[T int | float64](name string, numbers ...T) error {
	if slices.Min(numbers) < 0 {
		return errors.New(name + " has a negative number")
	}
	return nil
}
