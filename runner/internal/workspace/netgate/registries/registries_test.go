package registries

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/surehand-dev/surehand/runner/config"
)

var oneRegistry = config.Config{Registries: []config.Registry{{Host: "npm.example.com", Secret: "SUREHAND_SECRET_NPM"}}}

func TestTheFormsOfASecret(t *testing.T) {
	for secret, want := range map[string]struct{ header, hidden, kept string }{
		" planted-token\r\n":          {"Bearer planted-token", "planted-token", "Bearer"},
		"bearer planted:token":        {"bearer planted:token", "planted:token", "bearer"},
		"a-company:pass:word/1":       {"Basic YS1jb21wYW55OnBhc3M6d29yZC8x", `pass:word/1 pass:word\/1 pass%3Aword%2F1 YS1jb21wYW55OnBhc3M6d29yZC8x`, "@a-company/app"},
		"me:test":                     {"Basic bWU6dGVzdA==", "bWU6dGVzdA", "test"},
		"planted-token:x-oauth-basic": {"Basic cGxhbnRlZC10b2tlbjp4LW9hdXRoLWJhc2lj", "planted-token", "x-oauth-basic"},
		"Basic bWU6cGxhbnRlZC13b3Jk":  {"Basic bWU6cGxhbnRlZC13b3Jk", "planted-word bWU6cGxhbnRlZC13b3Jk", "Basic"},
	} {
		logins, err := Read(oneRegistry, func(string) string { return secret })
		if err != nil {
			t.Fatal(err)
		}
		mask := Mask(logins.Secrets())
		if logins[0].Authorization != want.header || strings.Trim(mask.Text(want.hidden), "* ") != "" || mask.Text(want.kept) != want.kept {
			t.Errorf("%q gives %q, and hides %q", secret, logins[0].Authorization, mask)
		}
	}
}

func TestASecretThatCannotBeUsed(t *testing.T) {
	for secret, want := range map[string]string{"": "the registry npm.example.com needs the secret SUREHAND_SECRET_NPM", "short": "too short", "two\nlines here": "one line"} {
		if _, err := Read(oneRegistry, func(string) string { return secret }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", secret, err, want)
		}
	}
	if _, err := Read(config.Config{Image: config.Host}.Over(oneRegistry), func(string) string { return "" }); err != nil {
		t.Errorf("on the host: %v", err)
	}
}

func TestASecretIsMaskedWhereverAReadEnds(t *testing.T) {
	const secret = "planted-token"
	masked := func(from io.Reader) ([]byte, error) {
		reply := &http.Response{Header: http.Header{}, Body: io.NopCloser(from)}
		if err := (Mask{secret}).Reply(reply); err != nil {
			t.Fatal(err)
		}
		return io.ReadAll(reply.Body)
	}
	content := strings.Repeat(secret+"planted-", 4000) + secret
	for _, pieces := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
		if got, err := masked(pieces(strings.NewReader(content))); err != nil || string(got) != strings.ReplaceAll(content, secret, "*************") {
			t.Errorf("got %.80q, %v", got, err)
		}
	}
	if got, err := masked(io.MultiReader(strings.NewReader(secret[:12]), iotest.ErrReader(io.ErrUnexpectedEOF))); err == nil || len(got) > 0 {
		t.Errorf("a broken reply gives %q, %v", got, err)
	}
}
