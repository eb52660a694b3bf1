package steps

import (
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
)

func TestWhichSettingsLetTheAgentReadPrivately(t *testing.T) {
	const public = "network: {read: [example.com, '*.example.com', 'example.org:8443']}"
	for text, want := range map[string]bool{
		"":     false,
		public: false,
		"network: {read: [wiki.example.com, 10.0.0.0/8]}":                        true,
		"network: {read: ['192.168.1.5:8080']}":                                  true,
		"network: {read: [wiki]}":                                                true,
		"network: {effect: [example.com]}":                                       true,
		"registries: [{host: npm.example.com, secret: SUREHAND_SECRET_NPM}]":     true,
		"tools: [{name: a, description: A, url: 'https://example.com/a'}]":       true,
		"mcp_servers: [{name: tracker, url: 'https://tracker.example.com/mcp'}]": true,
	} {
		settings, err := config.ParseRepository(config.Path, []byte(text))
		if err != nil || readsPrivately(settings, false) != want {
			t.Errorf("%q: want %v, error %v", text, want, err)
		}
		if text == public && !readsPrivately(settings, true) {
			t.Error("a self-hosted runner's hosts count as public")
		}
	}
}
