package workspace

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/furnish"
)

const maxBundleBytes = 4 << 20

// authorities returns the certificates that this machine was told to trust: by a variable, or in a folder for additions.
// runners is that folder's content where this process cannot read it.
func authorities(runners []byte) [][]byte {
	certificates := furnish.Certificates(runners)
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
	for _, path := range paths {
		content, _, _ := files.Head(path, maxBundleBytes) // tools pass over what they cannot read, too
		certificates = append(certificates, furnish.Certificates(content)...)
	}
	slices.SortFunc(certificates, bytes.Compare)
	return slices.CompactFunc(certificates, bytes.Equal)
}
