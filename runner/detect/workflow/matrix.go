package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

// maxCombinations is counted before exclude. GitHub runs at most 256 after it.
const maxCombinations = 4096

// oddSign is the oddness of a nightly, an experiment or the like.
const oddSign = 1000

// newestPython is the newest that is surely released. Matrices name the next one plainly, with allow-prereleases.
var newestPython = []int{3, 14}

var (
	digits      = text.Pattern(`\d+`)
	versionLike = text.Pattern(`(?i)^(?:(?:[~^>=v]*|py|python|node|ruby-?|go|jdk|php|net)\d+(?:\.(?:\d+|x|\*))*|stable|oldstable|lts/.*|latest|current)$`)
	// unusual matches a matrix's value, or the name of a switch that is on, for anything but the plain build.
	unusual = text.Pattern(`(?i)(?:^|[^a-z])(?:nightly|beta|alpha|rc|dev|devel|head|tip|gotip|master|main|next|canary|edge|ea|pre|preview|` +
		`snapshot|experimental|unstable|allow.?fail\w*|pypy|graal\w*|jruby|truffle\w*|min|minimal|minimum|lowest|oldest|msrv|legacy|` +
		`musl\w*|alpine|arm|aarch|i686|386|wasm|wasi|android|cross|[atm]san|ubsan|\w*sanitize\w*|valgrind|fuzz\w*|bench\w*|lint\w*|` +
		`docs?|mypy|typing|e2e|integration|system|browser)(?:$|[^a-z])|\d\.\d+(?:t|[ab]\d+)$`)
	shardKey = text.Pattern(`(?i)shard|split|partition|chunk|slice|index|^group$|^part$|node_total`)
	// remarkKey names what does not change how the suite runs.
	remarkKey = text.Pattern(`(?i)^(?:os|name|label|runner|runs.on|platform)$`)
	// extraKey names a switch for steps that are passed over anyway.
	extraKey = text.Pattern(`(?i)cov|lint`)
)

// combinations lists a matrix's combinations, the plainest and newest first.
func combinations(matrix value) ([]value, error) {
	if matrix.kind != object {
		return []value{matrix}, nil
	}
	all, axes := []value{{kind: object}}, value{}
	for i, key := range matrix.keys {
		if key == "include" || key == "exclude" {
			continue
		}
		choices := matrix.items[i].items
		if matrix.items[i].kind != list {
			choices = []value{unknown}
		}
		if len(all)*len(choices) > maxCombinations {
			return nil, fmt.Errorf("a matrix has more than %d combinations", maxCombinations)
		}
		var product []value
		for _, combination := range all {
			for _, choice := range choices {
				product = append(product, combination.with(key, choice))
			}
		}
		all, axes = product, axes.with(key, value{})
	}
	if len(matrix.get("include").items)+len(matrix.get("exclude").items) > maxKeys {
		return nil, fmt.Errorf("a matrix includes and excludes more than %d combinations", maxKeys)
	}
	all = slices.DeleteFunc(all, func(combination value) bool {
		return len(axes.keys) == 0 || slices.ContainsFunc(matrix.get("exclude").items, func(x value) bool { return matches(combination, x) })
	})
	all = include(all, axes, matrix.get("include"))
	return markChoices(rank(all)), nil
}

// matches reports whether v has all that pattern has.
func matches(v, pattern value) bool {
	if pattern.kind != object {
		return v.String() == pattern.String()
	}
	return !slices.ContainsFunc(pattern.keys, func(key string) bool { return !matches(v.get(key), pattern.get(key)) })
}

// include adds each entry to the combinations whose axes it agrees with, or as a new one if there is none.
func include(all []value, axes, entries value) []value {
	if !entries.known() && len(all) == 0 {
		return []value{unknown}
	}
	original := len(all)
	for _, entry := range entries.items {
		added := false
		for i, combination := range all[:original] {
			if !slices.ContainsFunc(entry.keys, func(key string) bool { return axes.has(key) && !matches(combination.get(key), entry.get(key)) }) {
				all[i], added = combination.plus(entry), true
			}
		}
		if !added {
			all = append(all, entry)
		}
	}
	return all
}

func rank(all []value) []value {
	type ranked struct {
		value
		oddness  int
		versions []int
	}
	ranks := make([]ranked, len(all))
	for i, combination := range all {
		ranks[i] = ranked{combination, oddness(combination), versions(combination)}
	}
	slices.SortStableFunc(ranks, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(a.oddness, b.oddness), slices.Compare(b.versions, a.versions))
	})
	for i := range ranks {
		all[i] = ranks[i].value
	}
	return all
}

// oddness grows with each sign that a combination is a special one, and a little with each further setting.
func oddness(combination value) (sum int) {
	for i, key := range combination.keys {
		switch v := combination.items[i]; {
		case v.kind == object:
			sum += oddness(v)
		case !v.truthy(), extraKey().MatchString(key):
		case v.kind == boolean && unusual().MatchString(key), unusual().MatchString(v.String()),
			strings.Contains(key, "py") && strings.HasPrefix(v.text, "3.") && slices.Compare(numbers(v.text)[:2], newestPython) > 0:
			sum += oddSign
		case !remarkKey().MatchString(key) && !versionLike().MatchString(v.text):
			sum++
		}
	}
	return sum
}

// versions are the numbers of a combination's versions in turn, for comparing.
func versions(combination value) (all []int) {
	for _, scalar := range combination.scalars() {
		if versionLike().MatchString(scalar) {
			all = append(all, numbers(scalar)...)
		}
	}
	return all
}

// numbers gives the three parts of a version. The current stable release is above every number.
func numbers(version string) []int {
	parts := make([]int, 3)
	if version == "stable" || version == "lts/*" {
		parts[0] = 1 << 20
	}
	for i, part := range digits().FindAllString(version, len(parts)) {
		parts[i], _ = strconv.Atoi(part) // too large a number counts as the largest
	}
	return parts
}

// markChoices makes shards unknown, so that nothing built on one is taken, and marks other choices that are not versions.
func markChoices(all []value) []value {
	first, differs := map[string]string{}, map[string]bool{}
	for _, combination := range all {
		for i, key := range combination.keys {
			if first[key] == "" {
				first[key] = combination.items[i].String()
			}
			differs[key] = differs[key] || first[key] != combination.items[i].String()
		}
	}
	for i, combination := range all {
		all[i].items = slices.Clone(combination.items)
		for k, key := range combination.keys {
			if item := &all[i].items[k]; differs[key] && shardKey().MatchString(key) {
				*item = unknown
			} else {
				item.varies = item.varies || differs[key] && !versionLike().MatchString(item.text)
			}
		}
	}
	return all
}
