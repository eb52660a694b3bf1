//go:build containers

package container

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate/registries"
)

// newVerifiedRegistry wants a login, over TLS that the engine trusts. Under .ci/with-engine its address is loopback.
func newVerifiedRegistry(t *testing.T) (image string) {
	address := net.IPv4(203, 0, 113, 9)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{address}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	listener, err := net.Listen("tcp", address.String()+":0")
	must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: oneImage(t, needsLogin)},
		TLS: &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}}
	server.StartTLS()
	t.Cleanup(server.Close)
	trusted := "/etc/docker/certs.d/" + listener.Addr().String() // Podman reads it too
	must(t, os.MkdirAll(trusted, 0o755))
	t.Cleanup(func() {
		os.RemoveAll(trusted)
		os.Remove(path.Dir(trusted)) // if it is empty
		os.Remove("/etc/docker")
	})
	must(t, os.WriteFile(trusted+"/ca.crt", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o644))
	return listener.Addr().String() + "/app:1"
}

func TestAPullUsesTheSecretOfItsOwnVerifiedRegistry(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	pullWith := func(host, image string) error {
		logins, err := registries.Read(config.Config{Registries: []config.Registry{{Host: host, Secret: "SUREHAND_SECRET_A"}}}, func(string) string { return "me:hunter2" })
		must(t, err)
		engine, err := connect(t.Context())
		must(t, err)
		defer engine.Close()
		_, err = ensureImage(WithLogins(t.Context(), logins), engine, Spec{Image: image})
		return err
	}
	image := newVerifiedRegistry(t)
	plain := newRegistry(t, func(_ http.ResponseWriter, r *http.Request) bool {
		t.Errorf("the registry without TLS was asked for %s", r.URL)
		return false
	})
	wantError(t, pullWith(registryOf(plain), image), "if it is private", "registries")
	wantError(t, pullWith(registryOf(plain), plain), "does not verify TLS", "SUREHAND_SECRET_A")
	must(t, pullWith(registryOf(image), image))
}

func TestAStoredLoginIsNoticed(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "DOCKER_CONFIG", "XDG_RUNTIME_DIR", "REGISTRY_AUTH_FILE"} {
		t.Setenv(name, home)
	}
	before := HasLogin(t.Context())
	if err := os.WriteFile(home+"/config.json", []byte(`{"auths": {"a.example.com": {"auth": "bWU6YQ=="}}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if after := HasLogin(t.Context()); before || !after {
		t.Errorf("without a login: %v; with one: %v", before, after)
	}
}
