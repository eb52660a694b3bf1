package secrets

import (
	"bytes"
	"encoding/base64"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const (
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	base62 = upper + "abcdefghijklmnopqrstuvwxyz" + digits
)

func generator() func(alphabet string, n int) string {
	source := rand.New(rand.NewPCG(1, 2))
	return func(alphabet string, n int) string {
		out := make([]byte, n)
		for i := range out {
			out[i] = alphabet[source.IntN(len(alphabet))]
		}
		return string(out)
	}
}

func TestEveryCheckFindsAndRedacts(t *testing.T) {
	pick := generator()
	untested := Checks()
	for _, c := range []struct{ check, before, secret, after string }{
		{"provider-key", "KEY=sk-ant-api03-", pick(base62+"-_", 95), ""},
		{"provider-key", "sk-", pick(digits+"abcdef", 32), ""},
		{"github-token", "\x00\xffghp_", pick(base62, 36), "\x00"},
		{"github-token", "token: ghs_", "1234_" + pick(base62, 30) + "." + pick(base62, 400) + "." + pick(base62, 80), ""},
		{"gitlab-token", "glpat-", pick(base62, 20), ""},
		{"slack-token", "xoxb-", pick(digits, 12) + "-" + pick(digits, 12) + "-" + pick(base62, 24), ""},
		{"gitlab-token", "glcbt-64_", pick(base62, 20), ""},
		{"slack-token", "xoxc-", pick(digits, 12) + "-" + pick(digits+"abcdef", 64), ""},
		{"npm-token", "_authToken=npm_", pick(base62, 36), ""},
		{"stripe-key", `"\nsk_live_`, pick(base62, 24), `"`},
		{"cloud-key", "AKIA", pick(upper+"234567", 16), ""},
		{"cloud-key", "?key=AIza", pick(base62, 35), "&a"},
		{"private-key", `"-----BEGIN ` + `PRIVATE KEY-----\n`, pick(base62, 64) + `\n` + pick(base62, 64), `\n-----END`},
		{"jwt", "eyJhbGciOiJIUzI1NiJ9.eyJ", pick(base62, 40) + "." + pick(base62, 43), ""},
		{"bearer-token", "Authorization: Bearer ", pick(base62, 40), ""},
		{"url-credentials", "postgres://app:", pick(base62, 16), "@db.example.com/app"},
		{"assignment", "AWS_SECRET_ACCESS_KEY = '", pick(base62+"+/", 40), "'"},
		{"assignment", `"clientSecret": "`, pick(digits+"abcdef", 40), `"`},
	} {
		text := "one\r\ntwo\n" + c.before + c.secret + c.after
		if got := Find([]byte(text)); !slices.Equal(got, []Finding{{c.check, 3}}) {
			t.Errorf("%q: got %v, want %s", text, got, c.check)
		}
		if got := Redact(text); strings.Contains(got, c.secret[:8]) || strings.Contains(got, c.secret[len(c.secret)-8:]) || !strings.HasPrefix(got, "one\r\ntwo\n") {
			t.Errorf("%s: redacted to %q", c.check, got)
		}
		untested = slices.DeleteFunc(untested, func(check Check) bool { return check.Name == c.check })
	}
	if len(untested) > 0 {
		t.Errorf("no case for %v", untested)
	}
}

func TestLookAlikesPass(t *testing.T) {
	pick := generator()
	for _, text := range []string{
		"AKIA" + "IOSFODNN7EXAMPLE", "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY",
		"ghp_" + strings.Repeat("x", 36), "ghp_" + "0123456789abcdefghijklmnopqrstuvwxyz", "sk-ant-your-key-goes-here-0123456789-abc",
		"postgres://user:password@localhost", "postgres://user:password@db.example.com", "https://x:${TOKEN}@example.com", "amqp://app:Xk29dLq0@rabbit:5672",
		"Authorization: Bearer $TOKEN", "token = os.environ['GITHUB_TOKEN']", "token: ${{ secrets.GITHUB_TOKEN }}",
		"token = parseOAuth2TokenFromHTTP2Request(r)", "password = DEFAULT_DATABASE_PASSWORD_V2", "secret: my-app-tls-certificate-2024",
		`"integrity": "sha512-` + pick(base62, 86) + `=="`, "example.com/token v1.0.0 h1:" + pick(base62, 43) + "=",
		"  AuthToken: " + pick(digits+"abcdef", 40), `"nextPageToken": "` + pick(base62, 40) + `"`,
		"token = '550e8400-e29b-41d4-a716-446655440000'", ".sk-fading-circle-with-12-dots-and-a-long-name", "task-" + pick(base62, 40),
		`if line == "-----BEGIN ` + `PRIVATE KEY-----" {`, "-----BEGIN RSA " + "PRIVATE KEY-----\n...\n-----END RSA PRIVATE KEY-----",
		"token", "Bearer ", "://", "://a:", "eyJ", "token=",
	} {
		if got := Find([]byte(text)); got != nil || Redact(text) != text {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestProseIsSearchedWider(t *testing.T) {
	pick := generator()
	for text, want := range map[string]string{
		"https://app:hunter2@example.com": "url-credentials", "amqp://app:" + pick(base62, 20) + "@rabbit": "url-credentials",
		"MISTRAL_KEY=" + pick(base62, 32): "assignment", "the API key: " + pick(base62, 32): "assignment",
		"DB_PASS=x!" + pick(base62, 40): "assignment", "https://example.com/b?sig=" + pick(base62, 43) + "%3D": "assignment",
		"postgres://postgres:postgres@localhost": "", "https://user:password@example.com": "", "https://x:$TOKEN@example.com": "",
		"https://x:***@example.com": "", "cache key: " + pick(digits+"abcdef", 64): "", "commit=" + pick(digits+"abcdef", 40): "",
		"--- PASS: TestHTTP2ServerRejectsBadFrames": "", "key: linux-go-1.26-modules-and-build-cache": "",
	} {
		got := FindInProse(text)
		if (want == "" && got != nil) || (want != "" && !slices.Equal(got, []Finding{{want, 1}})) || FindInProse(RedactProse(text)) != nil {
			t.Errorf("%q: got %v, want %q", text, got, want)
		}
	}
}

func TestRandomDataPasses(t *testing.T) {
	data := make([]byte, 4<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	if got := Find(base64.StdEncoding.AppendEncode(data, data)); got != nil {
		t.Errorf("got %v", got)
	}
}

func BenchmarkFind(b *testing.B) {
	for name, unit := range map[string]string{
		"code":     "func (s *Server) handle(w http.ResponseWriter, r *http.Request) { token := s.next(r) }\n",
		"keywords": "token=sk-eyJ://Bearer ",
	} {
		text := bytes.Repeat([]byte(unit), 10<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Find(text)
			}
		})
	}
}
