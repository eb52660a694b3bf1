package netgate

import (
	"bytes"
	"crypto/x509"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/furnish"
)

const maxBundleBytes = 4 << 20

// Authorities returns what a sandbox must trust, in DER: the gate's own authority, and those that this machine was told to trust.
// runners has more of the latter, in PEM, where this process cannot read them. The gate trusts those too from now on.
func (g *Gate) Authorities(runners []byte) [][]byte {
	return append([][]byte{g.authority().own.Raw}, g.roots.added(furnish.Certificates(runners))...)
}

// roots are the authorities by which the gate checks a real server. The gate's own is not among them.
type roots struct {
	mu       sync.Mutex
	searched bool
	told     [][]byte
	// pool is made when it is first needed, since that takes longer than a sandbox's start may.
	pool *x509.CertPool
}

// added takes in more, and returns all that the system itself may lack.
func (r *roots) added(more [][]byte) [][]byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.searched {
		r.searched, more = true, append(more, toldToTrust()...)
	}
	all := slices.Concat(r.told, more)
	slices.SortFunc(all, bytes.Compare)
	all = slices.CompactFunc(all, bytes.Equal)
	if len(all) > len(r.told) {
		r.told, r.pool = all, nil
	}
	return r.told
}

func (r *roots) all() *x509.CertPool {
	r.added(nil)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pool != nil {
		return r.pool
	}
	r.pool, _ = x509.SystemCertPool() // a machine may have none
	if r.pool == nil {
		r.pool = x509.NewCertPool()
	}
	for _, raw := range r.told {
		if certificate, err := x509.ParseCertificate(raw); err == nil {
			r.pool.AddCert(certificate)
		}
	}
	return r.pool
}

// toldToTrust returns the certificates that a variable names, and those in a folder for additions.
func toldToTrust() (certificates [][]byte) {
	var paths []string
	for _, name := range []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"} {
		paths = append(paths, os.Getenv(name))
	}
	for _, dir := range append(filepath.SplitList(os.Getenv("SSL_CERT_DIR")), furnish.Anchors...) {
		for _, depth := range []string{"/*", "/*/*"} {
			found, _ := filepath.Glob(dir + depth) // a name that is no pattern has no files
			if dir != "" {
				paths = append(paths, found...)
			}
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		content, _, _ := files.Head(path, maxBundleBytes) // tools pass over what they cannot read, too
		certificates = append(certificates, furnish.Certificates(content)...)
	}
	return certificates
}
