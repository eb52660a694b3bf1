package seal

import (
	"slices"
	"strings"
	"testing"
)

func TestOnlyTheFirstKindWithAStrongSecretLocks(t *testing.T) {
	const chosen, model, spare, tool = "0f3a9c1e7b5d2486a0c4e8f1b3d5", "sk-" + "aB3dE5fG7hJ9kL1mN3pQ5r", "AIza" + "bCdEfGhIjKlMnOpQrStUvW", "user:" + "Z9y8X7w6V5u4T3s2R1q0"
	placeholders := []string{"", "ollama", "sk-1234", "sk-no-key-required", "sk-" + strings.Repeat("1", 48), "the-key-of-our-own-gateway"}
	for _, test := range []struct {
		secrets Secrets
		want    []string
	}{
		{Secrets{[]string{chosen}, []string{model}, []string{tool}}, []string{chosen}},
		{Secrets{nil, append(placeholders, model, spare), []string{tool}}, []string{model, spare}},
		{Secrets{nil, placeholders, []string{tool}}, []string{tool}},
		{Secrets{nil, placeholders, placeholders}, nil},
	} {
		if got := test.secrets.Locking(); !slices.Equal(got, test.want) {
			t.Errorf("%v locks with %q", test.secrets, got)
		}
	}
	if got := (Secrets{[]string{chosen}, []string{model}, []string{tool}}).Opening(); len(got) != 3 {
		t.Errorf("a job that has gained a better secret opens with %q", got)
	}
}
