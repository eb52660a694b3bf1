package githubtest_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestArtifactService(t *testing.T) {
	s := newServer(t)
	run := s.StartRun()
	claims, err := base64.RawURLEncoding.DecodeString(strings.Split(run.RuntimeToken, ".")[1])
	check(t, err)
	ids := regexp.MustCompile(`Actions\.Results:([\w-]+):([\w-]+)`).FindSubmatch(claims)
	named := func(name, more string) string {
		return fmt.Sprintf(`{"workflow_run_backend_id": %q, "workflow_job_run_backend_id": %q, "name": %q%s}`, ids[1], ids[2], name, more)
	}
	service := caller{t, run.ResultsURL + "twirp/github.actions.results.api.v1.ArtifactService/", run.RuntimeToken}

	create := named("state", `, "version": 4`)
	service.with(s.Token(writer)).want("POST CreateArtifact", create, 401)
	service.with(s.StartRun().RuntimeToken).want("POST CreateArtifact", create, 403)
	service.want("POST CreateArtifact", named("a/b", `, "version": 4`), 400)
	reply, _ := service.want("POST CreateArtifact", create, 200)
	service.want("POST CreateArtifact", create, 409)
	var created struct {
		URL string `json:"signed_upload_url"`
	}
	check(t, json.Unmarshal([]byte(reply), &created))

	blob := caller{t: t, base: created.URL}
	blob.want("PUT ", "data", 400, "MissingRequiredHeader")
	blob.want("PUT &comp=blocklist", "<BlockList><Latest>YQ==</Latest></BlockList>", 400, "InvalidBlockList")
	blob.want("GET ", "", 403)
	s.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		r.Header.Set("X-Ms-Blob-Type", "BlockBlob")
		next.ServeHTTP(w, r)
	})
	blob.want("PUT ", "data", 201)

	finalize := func(size int, data string) string {
		return named("state", fmt.Sprintf(`, "size": "%d", "hash": "sha256:%x"`, size, sha256.Sum256([]byte(data))))
	}
	service.want("POST FinalizeArtifact", finalize(5, "data"), 400, "size")
	service.want("POST FinalizeArtifact", finalize(4, "other"), 400, "hash")
	service.want("POST ListArtifacts", named("", ""), 200, `"artifacts":[]`)
	service.want("POST FinalizeArtifact", finalize(4, "data"), 200)
	if got := s.Artifacts(run.ID); len(got) != 1 || string(got[0].Zip) != "data" {
		t.Errorf("Artifacts = %v", got)
	}
	s.DeleteArtifacts(run.ID, "state")
	service.want("POST CreateArtifact", create, 200)
}
