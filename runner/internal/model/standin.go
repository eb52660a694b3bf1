package model

import (
	"regexp"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/model/prices"
)

// sold finds a model that nobody can run on a machine of their own, also behind a gateway's prefix.
var sold = regexp.MustCompile(`(?:^|[/.])(?:(?P<anthropic>claude-)|(?P<openai>gpt-\d|o\d(?:-|$))|(?P<gemini>gemini-))`)

// priceAsGateway leaves the price unknown if the name could be that of a model on one's own server.
func (d *Deployment) priceAsGateway(name string) {
	name = strings.ToLower(name)
	at := sold.FindStringSubmatchIndex(name)
	for i, maker := range sold.SubexpNames() {
		if maker == "" || at == nil || at[2*i] < 0 {
			continue
		}
		own := maker + "/" + name[at[2*i]:]
		if maker == "anthropic" {
			own = strings.ReplaceAll(own, ".", "-")
		}
		d.listed = prices.Lookup(own)
		d.estimate(prices.Dearest(own), "its maker's dearest price")
		d.estimate(d.listed.Price, "its maker's list price")
	}
}

// CountInDollars gives a model of unknown price a high one, so that a budget in dollars binds it too.
func (d *Deployment) CountInDollars() {
	if d.Basis == Unknown && d.KeyVariable != SubscriptionVariable {
		d.estimate(prices.Dearest("anthropic/"), "a dear model's price")
	}
}

func (d *Deployment) estimate(price config.Price, standIn string) {
	if price != (config.Price{}) {
		d.Basis, d.Price, d.StandIn = Estimated, price, standIn
	}
}
