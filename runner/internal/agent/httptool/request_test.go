package httptool

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

var parameters = []config.Parameter{
	{Name: "p", Type: "string", Description: `A "path".`}, {Name: "n", Type: "integer", Optional: true},
	{Name: "x", Type: "number", Optional: true}, {Name: "b", Type: "boolean", Optional: true},
	{Name: "c", Type: "string", Choices: []string{"a&b"}, Optional: true},
}

func TestArgumentsStayData(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s %s %v %s%s", r.Method, r.RequestURI, body, r.Header.Get("X-Key") == secret, r.Header.Get("X-Team"), r.Header.Get("Authorization"))
	})
	const arguments = `{"c": "a&b", "p": "a/b?c=#{effect_id} {n}\n", "n": 12345678901234567890, "x": null, "b": true}`
	const address = "/v/a%2Fb%3Fc=%23%7Beffect_id%7D%20%7Bn%7D%0A?q=a%2Fb%3Fc%3D%23%7Beffect_id%7D+%7Bn%7D%0A&id=t-1"
	for method, want := range map[string]string{
		"PUT":    address + ` {"n":12345678901234567890,"b":true,"c":"a&b"}`,
		"DELETE": address + "&n=12345678901234567890&b=true&c=a%26b ",
	} {
		tool := config.Tool{
			Method: method, URL: server.URL + "/v/{p}?q={p}&id={effect_id}", Parameters: parameters,
			SecretHeader: "X-Key", Headers: map[string]string{"x-team": "blue"},
		}
		if got := requestOf(t, tool, arguments).Send(t.Context(), "t-1"); got.Text != "HTTP 200 OK\n"+method+" "+want+" true blue" {
			t.Errorf("got %q", got.Text)
		}
	}
}

func TestBadArgumentsAreExplained(t *testing.T) {
	set := setOf(t, config.Tool{URL: "https://example.com/{p}", Parameters: parameters})
	for arguments, want := range map[string]string{
		`[]`: "JSON object", `{"p":"a"`: "JSON object", `{}`: `needs the argument "p"`, `{"p":"a","z":1}`: `no argument "z"`,
		`{"p":1}`: "type string", `{"p":"a","n":1.5}`: "type integer", `{"p":"a","n":"1"}`: "type integer", `{"p":"a","x":[1]}`: "type number",
		`{"p":"a","b":"true"}`: "type boolean", `{"p":"a","c":"z"}`: "one of", `{"p":""}`: "path", `{"p":".."}`: "path", `{"p":"a/../b"}`: "path",
		`{"p":"` + strings.Repeat("x", maxAddressBytes) + `"}`: "address of over", strings.Repeat(" ", maxArgumentBytes+1): "are over",
	} {
		if _, err := set.Parse(model.Call{Name: "act", Arguments: arguments}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", arguments, err, want)
		}
	}
}

func TestTheSetDescribesItsTools(t *testing.T) {
	set := setOf(t, config.Tool{URL: "https://example.com", Parameters: parameters[:2]})
	const want = `{"type":"object","properties":{"p":{"type":"string","description":"A \"path\"."},"n":{"type":"integer"}},"required":["p"]}`
	if got := set.Definitions(); len(got) != 1 || string(got[0].Schema) != want || !set.Has("act") || set.Has("bash") || !slices.Equal(set.Secrets(), []string{secret}) {
		t.Errorf("got %s", got)
	}
	for value, want := range map[string]string{" ": "SUREHAND_SECRET_A, which is not set: export it", "a\nb": "one line"} {
		if _, err := Declared(config.Config{Tools: []config.Tool{{Secret: "SUREHAND_SECRET_A"}}}, func(string) string { return value }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v", err)
		}
	}
}
