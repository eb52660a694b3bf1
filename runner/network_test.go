//go:build ci && containers

package runner_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

// The agent changes what setup reads, so one check starts from the snapshot and the other runs setup again.
func TestSandboxOnlyReadsInSetupWorkAndCheck(t *testing.T) {
	const secret = "a-planted-token"
	w, image := newSandboxWorld(t, tree{"manifest": "first\n"})
	var writes atomic.Int32
	serve := func(wanted string) (host string) {
		server := httptest.NewTLSServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet {
				writes.Add(1)
			} else if r.Header.Get("Authorization") != wanted {
				rw.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprintln(rw, r.URL.Path, wanted)
		}))
		t.Cleanup(server.Close)
		must(t, os.WriteFile(w.root+"/ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
		return server.Listener.Addr().String()
	}
	registry, docs := serve("Bearer "+secret), serve("")
	const curl = "curl -sS --fail-with-body --noproxy '' https://"
	upload := curl + docs + " --data-binary @manifest"
	w.write(tree{config.Path: fmt.Sprintf("setup: [%q, %q]\naccept: %q\nnetwork: {read: %q}\nregistries: {host: %q, secret: SUREHAND_SECRET_NPM}\n",
		curl+registry+"/$(cat manifest) >/tmp/package", "! "+upload,
		curl+registry+" && "+curl+docs+" && ! "+upload+" && grep second /tmp/package", docs, registry)})
	w.play(bash("cat /tmp/package; echo second >manifest; " + upload + " -X PUT"))
	contains(t, w.command(2, "run", task, "--image", image), "the registry "+registry+" needs the secret SUREHAND_SECRET_NPM")

	w.setenv("SUREHAND_SECRET_NPM="+secret, "SSL_CERT_FILE="+w.root+"/ca.pem")
	e := w.run(0, "--image", image).expect(result.Pass, result.Clean, "manifest")

	allow := fmt.Sprintf("network: {effect: [%q], read: [%[1]q]}", docs)
	contains(t, w.heard("tool")[0], "/first Bearer "+strings.Repeat("*", len(secret)), "403", allow)
	contains(t, e.stderr.String(), "Setup runs again")
	contains(t, e.Text(), "a write (PUT). To allow it", allow, "a write (POST) from setup, a check")
	equal(t, "the number of writes", writes.Load(), 0)
	lacks(t, e.stdout.String()+e.stderr.String()+fmt.Sprint(contents(t, w.state)), secret)

	equal(t, "a verification", w.start("verify", "--json", "--image", image).wait(0).Check.Passed(), true)
}
