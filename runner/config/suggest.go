package config

import (
	"fmt"
	"strings"
)

// suggest names the nearest of the choices, or all of them when none is near.
func suggest(typed string, choices []string) string {
	typed = strings.ToLower(typed[:min(len(typed), 60)])
	nearest, least := "", len(typed)/4+2
	for _, choice := range choices {
		d := editDistance(typed, choice)
		if len(typed) >= 3 && strings.HasPrefix(choice, typed) {
			d = min(d, 1)
		}
		if d < least {
			nearest, least = choice, d
		}
	}
	if nearest == "" {
		return "use one of " + strings.Join(choices, ", ")
	}
	return fmt.Sprintf("did you mean %q?", nearest)
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
