package config

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// suggest names the nearest of the choices, or all of them when none is near.
func suggest(typed string, choices []string) string {
	typed = strings.ToLower(typed[:min(len(typed), 60)])
	nearest, least := "", len(typed)/4+2
	for _, choice := range choices {
		d := levenshtein.ComputeDistance(typed, choice)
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
