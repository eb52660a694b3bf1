package result

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

// JSON returns the result as one line with no line ending. Secrets are redacted in every field that is not tagged
// exact. An effect's action is cut to 2,000 bytes.
func (r *Result) JSON() []byte {
	out := copyOf(*r, copier{classes: []string{classClaimed, classChecked, classOwn}, forJSON: true})
	out.Schema = cmp.Or(r.Schema, Schema)
	for i, effect := range out.Effects {
		// Marshal would turn each stray byte into three, past the limit.
		out.Effects[i].Action = text.Clip(strings.ToValidUTF8(effect.Action, "\ufffd"), maxEffectActionBytes)
	}
	if !r.Used.priced() {
		out.Used.CostUSD = nil
	}
	// Marshal can fail only on a number that is not finite, and none is left.
	data, _ := json.Marshal(out)
	// The Actions runner obeys ##[ anywhere in a line of the log.
	return bytes.ReplaceAll(data, []byte("##["), []byte(`#\u0023[`))
}

func finite(n float64) float64 {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return 0
	}
	return n
}

func (u Used) priced() bool {
	return u.CostUSD != nil && finite(*u.CostUSD) == *u.CostUSD && (*u.CostUSD > 0 || u.PricedRequests > 0)
}
