package language

import (
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

func TestImage(t *testing.T) {
	for language, tags := range map[source.Language]map[string]string{
		source.Go: {"": "1.26", "stable": "1.26", "1.x": "1.26", "1.23.x": "1.23", "^1.20": "1.26", "1.27rc1": "1.27", "1.23; touch x": "1.23"},
		source.Node: {"": "22", ">=14": "22", "^18 || ^20": "20", ">=24": "24", "16 - 20": "20", ">=16 <21": "20", "23": "23", "lts/*": "24",
			"lts/Iron": "20", "v20.11.0": "20", "=20.11.0": "20.11.0", "^20.19.0 || >=22.12.0": "22", "$(touch x)/image": "22"},
		source.Python: {"3.x": "3.13", "3.10": "3.10", ">=3.9,<3.12": "3.11", "==3.10.*": "3.10", "~=3.9": "3.13", "~=3.9.1": "3.9", "^3.14": "3.14",
			">=2.7, !=3.0.*, <4": "3.13", "pypy3.10": "3.10", "3.14t": "3.14", "python-3.11.4": "3.11", "<=3.12": "3.12"},
		source.Java:   {"": "21", "1.8": "8", "16": "17", "temurin-17.0.9+9": "17", "21.0.2-tem": "21", "24": "25", "openjdk64-11.0.2": "11"},
		source.Ruby:   {"ruby-3.3.0": "3.3.0", "~> 3.1": "3.4", "~> 3.1.0": "3.1", "jruby-9.4": "3.4", "head": "3.4", "4.0": "4.0"},
		source.Rust:   {"stable": "1", "1.80": "1.80", "nightly-2025-01-01": "1"},
		source.DotNet: {"8.0.x": "8.0", "9.x": "9.0", "=8.0.404": "8.0.404"},
		source.PHP:    {"^7.4 || ^8.0": "8.4", "^7.1": "7.4", "8.2": "8.2"},
		source.Elixir: {"1.17.3-otp-27": "1.17", "~> 1.14": "1.18"},
		source.Bun:    {"latest": "1", "1.2.3": "1.2"},
	} {
		for version, want := range tags {
			got := Image(source.Toolchain{Language: language, Version: version})
			if !strings.HasSuffix(got, ":"+want) && !strings.HasSuffix(got, "temurin-"+want) {
				t.Errorf("%s %q: got %s, want %s", language, version, got, want)
			}
		}
	}
}
