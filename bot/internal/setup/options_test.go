package setup

import (
	"strings"
	"testing"
)

func TestOptionsInTheirPlainForm(t *testing.T) {
	for _, typed := range []string{"https://bot.example.com", " HTTPS://Bot.Example.com/\r\n", "https://bot.example.com/webhook/"} {
		got, err := Options{URL: typed, Organization: " example-org "}.Checked()
		want := Options{URL: "https://bot.example.com/webhook", Organization: "example-org", Name: "surehand-example-org", ServerURL: publicServer, APIURL: publicAPI}
		if err != nil || got != want {
			t.Errorf("%q: %+v, %v", typed, got, err)
		}
	}
	for organization, want := range map[string]string{"": "surehand", strings.Repeat("a", 39): "surehand-" + strings.Repeat("a", 25)} {
		if got := defaultName(organization); got != want {
			t.Errorf("the name for %q is %q", organization, got)
		}
	}
}

func TestOptionsThatCannotWork(t *testing.T) {
	const good = "https://bot.example.com"
	for options, want := range map[Options]string{
		{}:                       "--url must be",
		{URL: "bot.example.com"}: "--url must be",
		{URL: "https://me:hunter2@bot.example.com"}:                 "--url must be",
		{URL: good + "/?a=b"}:                                       "--url must be",
		{URL: good + "/" + strings.Repeat("a", maxURL)}:             "at most 1000 bytes",
		{URL: "http://localhost:8080"}:                              "GitHub cannot reach",
		{URL: "http://[::1]:8080"}:                                  "GitHub cannot reach",
		{URL: good, Organization: "example/repo"}:                   "--org must be",
		{URL: good, Name: strings.Repeat("n", maxName+1)}:           "--name must be",
		{URL: good, Name: "two\nlines"}:                             "--name must be",
		{URL: good, ServerURL: "https://github.example.com"}:        "set both",
		{URL: good, APIURL: "https://github.example.com/api/v3"}:    "set both",
		{URL: good, ServerURL: "github.example.com", APIURL: "api"}: "GITHUB_SERVER_URL must be",
	} {
		if _, err := options.Checked(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: %v, want %q", options, err, want)
		}
	}
}
