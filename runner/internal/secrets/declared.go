package secrets

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

const maxSecretBytes = 16 << 10

// Read returns the value of the variable that the config names as owner's secret, or "" if it names none.
func Read(owner, variable string, getenv func(string) string) (string, error) {
	if variable == "" {
		return "", nil
	}
	secret := strings.TrimSpace(getenv(variable))
	if secret == "" {
		return "", fmt.Errorf("%s needs the secret %[2]s, which is not set: export it, or on GitHub store it as a "+
			"repository secret and add `%[2]s: ${{ secrets.%[2]s }}` to the env of the workflow's run step", owner, variable)
	}
	if len(secret) > maxSecretBytes || strings.ContainsFunc(secret, unicode.IsControl) {
		return "", fmt.Errorf("the secret %s cannot go in a header: set it to one line of up to %d KiB", variable, maxSecretBytes>>10)
	}
	return secret, nil
}

// Spellings lists the secrets as a server may echo them, the longest first because one may hold another.
func Spellings(values ...string) (all []string) {
	for _, secret := range values {
		// A secret such as "Basic abc" may come back without its scheme.
		if _, token, ok := strings.Cut(secret, " "); ok && len(token) >= 8 {
			secret = token
		}
		quoted, _ := json.Marshal(secret) // text always encodes
		for _, spelling := range []string{secret, string(quoted[1 : len(quoted)-1]), strings.ReplaceAll(secret, "/", `\/`), url.QueryEscape(secret)} {
			if !slices.Contains(all, spelling) {
				all = append(all, spelling)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b string) int { return len(b) - len(a) })
	return all
}
