package model

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
)

// sizes names each provider's small and large model, where it has one beside its default.
var sizes = map[string]map[string]string{
	"small": {"anthropic": "claude-haiku-5-5", "openai": "gpt-6-luna", "gemini": "gemini-3.5-flash-lite",
		"openrouter": "anthropic/claude-haiku-5.5", "groq": "openai/gpt-oss-20b", "mistral": "mistral-small-latest"},
	"large": {"anthropic": "claude-opus-5-6", "openai": "gpt-6.3-astra", "gemini": "gemini-3.1-pro-preview",
		"openrouter": "anthropic/claude-opus-5.6", "deepseek": "deepseek-v4-pro"},
}

// For returns the pool for a role whose model is small, large or PROVIDER/NAME. That comes first, and the rest are
// there to fall back on. A role never leaves the models that a person has named: among those, a size goes by price.
func (p *Pool) For(choice string) *Pool {
	if p.roles[choice] == nil {
		role := &Pool{Deployments: p.ordered(choice)}
		if slices.Equal(role.Deployments, p.Deployments) {
			return p
		}
		if role.current = role.Deployments[0]; p.roles == nil {
			p.roles = map[string]*Pool{}
		}
		p.roles[choice] = role
	}
	return p.roles[choice].pastFailures()
}

// pastFailures spares an account that another role has found exhausted.
func (p *Pool) pastFailures() *Pool {
	resting := func(d *Deployment) bool { return d.gone || d.back.After(time.Now()) }
	usable := func(d *Deployment) bool {
		return !resting(d) && !slices.ContainsFunc(p.Deployments, func(other *Deployment) bool {
			return resting(other) && other.failure != nil && d.shares(other, other.failure)
		})
	}
	if i := slices.IndexFunc(p.Deployments, usable); i >= 0 && !usable(p.current) {
		p.current = p.Deployments[i]
	}
	return p
}

func (p *Pool) ordered(choice string) []*Deployment {
	if p.env.Get == nil {
		return p.ranked(choice)
	}
	return p.withSiblings(choice)
}

// ranked sorts the models that a person has named.
func (p *Pool) ranked(choice string) []*Deployment {
	if sizes[choice] != nil && p.Deployments[0].Unlisted() {
		return p.Deployments // nothing says that another is cheaper or dearer than the first choice
	}
	rank := func(d *Deployment) float64 {
		switch choice {
		case "small":
			return d.priceOr(math.Inf(1))
		case "large":
			return -d.priceOr(math.Inf(-1))
		case d.Name():
			return -1
		}
		return 0
	}
	return slices.SortedStableFunc(slices.Values(p.Deployments), func(a, b *Deployment) int { return cmp.Compare(rank(a), rank(b)) })
}

// withSiblings puts the chosen model of each account before the default ones.
func (p *Pool) withSiblings(choice string) []*Deployment {
	var first, rest []*Deployment
	for _, d := range p.Deployments {
		name := choice
		if sized := sizes[choice][d.Provider]; sized != "" {
			name = d.Provider + "/" + sized
		} else if sizes[choice] != nil || name == d.Name() {
			first = append(first, d)
			continue
		}
		rest = append(rest, d)
		if provider, _, err := resolve(name); err == nil && provider.name == d.Provider {
			if sibling, err := deploy(config.Model{Model: name}, d.KeyVariable, p.env); err == nil {
				first = append(first, sibling)
			}
		}
	}
	return append(first, rest...)
}

func (d *Deployment) priceOr(unknown float64) float64 {
	if d.Unlisted() {
		return unknown
	}
	return d.Price.Input
}
