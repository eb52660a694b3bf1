package openapitest

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/surehand-dev/surehand/internal/githubtest"
)

// CheckEvent fails t if the description does not allow the event's payload. Like Check, it needs GITHUB_OPENAPI.
func CheckEvent(t testing.TB, event githubtest.Event) {
	t.Helper()
	described := loaded(t)
	if described == nil {
		return
	}
	var payload map[string]any
	if err := json.Unmarshal(event.Payload, &payload); err != nil {
		t.Fatal(err)
	}
	action, _ := payload["action"].(string)
	name := strings.ReplaceAll(event.Name+"-"+action, "_", "-")
	if described.Webhooks[name] == nil {
		t.Fatalf("GitHub describes no event %s", name)
	}
	route, err := described.route(http.MethodPost, "/"+name, described.Webhooks[name])
	if err != nil {
		t.Fatal(err)
	}
	schema := route.Operation.RequestBody.Value.Content.Get("application/json").Schema.Value
	if err := schema.VisitJSON(payload, openapi3.MultiErrors(), openapi3.SetSchemaErrorMessageCustomizer(brief)); err != nil {
		t.Errorf("%s is not as GitHub describes it: %v", name, err)
	}
}
