package model

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
)

func isSize(choice string) bool { return choice == "small" || choice == "large" }

// sized names a provider's small or large model, or is "" if it has none beside its default.
func sized(name, size string) string {
	p, _, err := resolve(name)
	if err != nil {
		return ""
	}
	return map[string]string{"small": p.Small, "large": p.Large}[size]
}

// For returns the pool for a role whose model is small, large or PROVIDER/NAME. That comes first, and the rest are
// there to fall back on. A role never leaves the models that a person has named: among those, a size goes by price.
func (p *Pool) For(choice string) *Pool {
	if p.roles[choice] == nil {
		role := &Pool{Deployments: p.ordered(choice)}
		if slices.Equal(role.Deployments, p.Deployments) {
			return p
		}
		role.current = role.Deployments[0]
		if p.roles == nil {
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
	if isSize(choice) && p.Deployments[0].Unlisted() {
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
		if own := sized(d.Provider, choice); own != "" {
			name = d.Provider + "/" + own
		} else if isSize(choice) || name == d.Name() {
			first = append(first, d)
			continue
		}
		rest = append(rest, d)
		if provider, _, err := resolve(name); err == nil && provider.Name == d.Provider {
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
