package config

import (
	"slices"
	"strings"
	"testing"
)

func TestRegistriesAreReadAndMergeByHost(t *testing.T) {
	upper, err := Parse("c.yml", []byte("registries: {host: NPM.example.com, secret: SUREHAND_SECRET_NPM}"))
	lower := Config{Registries: []Registry{{"npm.example.com:443", "SUREHAND_SECRET_OLD"}, {"npm.example.com:8443", "SUREHAND_SECRET_B"}}}
	if got := upper.Over(lower).Registries; err != nil || !slices.Equal(got, []Registry{{"npm.example.com", "SUREHAND_SECRET_NPM"}, lower.Registries[1]}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestABadRegistryIsNamed(t *testing.T) {
	const secret, good = ", secret: SUREHAND_SECRET_A}", "{host: a.example.com, secret: SUREHAND_SECRET_A}"
	for text, want := range map[string]string{
		`{secret: SUREHAND_SECRET_A}`:                         "no host",
		`{host: a.example.com}`:                               "no secret",
		`{host: a.example.com, secret: hunter2}`:              "SUREHAND_SECRET_NAME",
		`{host: a.example.com, secret: "${{ secrets.NPM }}"}`: "only in a workflow",
		`{host: "https://me:hunter2@a.example.com/"` + secret: `write "a.example.com"`,
		`{host: "http://a.example.com"` + secret:              "in the clear",
		`{host: "me:hunter2@a.example.com"` + secret:          "not one host",
		`{host: "*.example.com"` + secret:                     "not one host",
		`{host: a.example.com/npm` + secret:                   "not one host",
		"[" + good + ", " + good + "]":                        "twice",
		good + "\nnetwork: {effect: '*.example.com'}":         "network.effect too",
	} {
		if _, err := Parse("c.yml", []byte("registries: "+text)); err == nil || !strings.HasPrefix(err.Error(), "c.yml:1:") || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestWhichConfigsReachPrivateHosts(t *testing.T) {
	for text, want := range map[string]bool{
		`network: {read: ["*.example.com", 192.0.2.1], effect: example.com}`: false,
		`registries: {host: a.example.com, secret: SUREHAND_SECRET_A}`:       true,
		`network: {read: 10.0.0.0/8}`:                                        true,
		`network: {read: "*.team.internal"}`:                                 true,
		`network: {effect: "localhost:8080"}`:                                true,
	} {
		if c, err := Parse("c.yml", []byte(text)); err != nil || c.ReachesPrivateHosts() != want {
			t.Errorf("%s: want %v (%v)", text, want, err)
		}
	}
}
