package result

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const sampleToken = "ghp_" + "k3Jd8Wq0Zr5Tn2Xb7Vc1" + "Lm9Hs4Gf6Py0Ue8A"

func TestProseRefusalsNameFieldLineAndCheck(t *testing.T) {
	for text, check := range map[string]string{
		sampleToken: "github-token", "https://app:hunter2@example.com": "url-credentials",
		"User: hello\nAssistant: hi": "transcript", "**Human:** hello\n\n**Claude:** hi": "transcript", "## User\nhello\n## Assistant": "transcript",
		`[{"role": "user"}, {"role":"assistant"}]`: "transcript", "<|im_start|>user\n<|im_start|>assistant": "transcript",
		"a\u202eb": "bidi", "a\u2066b": "bidi", "a\x1b[2J": "control", "a\x00": "control", "a\rb": "control", "a\u0085": "control",
		"a\u200bb": "control", "a\U000E0041": "control", "caf\xe9": "control",
	} {
		text = "\ufeffone\r\ntwo\n" + text
		err := (&Baton{DeadEnds: text}).Check()
		if err == nil || !strings.HasPrefix(err.Error(), "dead_ends, line 3, fails the check "+check+": ") || strings.Contains(err.Error(), sampleToken[4:12]) {
			t.Errorf("%q: got %v, want %s", text, err, check)
		}
		if !slices.ContainsFunc(ProseChecks(), func(c ProseCheck) bool { return c.Name == check }) {
			t.Errorf("%s is not listed", check)
		}
		if isSecret := check == "github-token" || check == "url-credentials"; (CheckSecrets("task", text) != nil) != isSecret {
			t.Errorf("%q: CheckSecrets gave %v", text, CheckSecrets("task", text))
		}
		if safe := SafeProse(text); checkProse("x", safe) != nil || !strings.HasPrefix(safe, "one\ntwo\n") {
			t.Errorf("%q became %q", text, safe)
		}
	}
}

func TestOrdinaryProsePasses(t *testing.T) {
	for _, text := range []string{
		"", "a\r\n\tb\r\n", "👩\u200d💻 ❤\ufe0f", "שלום مرحبا می\u200cخواهم", "\U0001F3F4\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F", "\ufffd",
		"user: postgres\nsystem: linux\ntool: make", `send "role": "assistant" last`, "Assistant: the class to rename", strings.Repeat("修", 2000),
	} {
		if err := (&Baton{Goal: text}).Check(); err != nil {
			t.Errorf("%.40q: %v", text, err)
		}
	}
	if err := (&Baton{Done: strings.Repeat("x", 2001)}).Check(); err == nil || err.Error() != "done has 2,001 characters, and the limit is 2,000: shorten it" {
		t.Error(err)
	}
	if err := (*Baton)(nil).Check(); err != nil {
		t.Error(err)
	}
}

func TestSafeProseAlwaysPasses(t *testing.T) {
	source := rand.New(rand.NewPCG(5, 6))
	parts := []string{sampleToken, sampleToken[:9] + "\u200b" + sampleToken[9:], "\nUser: a", "\nAssistant: b", strings.Repeat("é ", 490)}
	for range 500 {
		text := "start"
		for range source.IntN(8) {
			text += hostileText(source) + " " + parts[source.IntN(len(parts))] + " "
		}
		got := SafeProse(text)
		if err := (&Baton{Goal: got}).Check(); err != nil || !strings.HasPrefix(got, "start") || strings.Contains(got, sampleToken[12:]) {
			t.Fatalf("%q became %q: %v", text, got, err)
		}
	}
}
