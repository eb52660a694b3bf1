package furnish

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

const (
	// Bundle and JavaStore hold the image's certificate authorities and the machine's, once Trust has run.
	Bundle    = ownDir + "/authorities.pem"
	JavaStore = ownDir + "/authorities.jks"
)

var (
	// systemBundles are those of Debian and Alpine, Fedora, and SUSE.
	systemBundles = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}
	// Anchors are the folders for additions to them.
	Anchors = []string{"/usr/local/share/ca-certificates", "/etc/pki/ca-trust/source/anchors"}
)

// Trust adds certificates, in DER, to those that the image trusts.
func Trust(certificates [][]byte) (err error) {
	var known [][]byte
	for _, path := range systemBundles {
		content, readErr := os.ReadFile(path)
		if readErr == nil {
			known = append(known, Certificates(content)...)
			err = errors.Join(err, edit(path, func(old string) string { return withLine(old, string(toPEM(lacking(certificates, known)...))) }))
		}
	}
	added := lacking(certificates, known)
	for _, dir := range Anchors {
		err = errors.Join(err, os.MkdirAll(dir, 0o755))
		for i, certificate := range added {
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, fmt.Sprintf("surehand-%d.crt", i)), toPEM(certificate), 0o644))
		}
	}
	all := append(known, added...)
	return errors.Join(err, os.WriteFile(Bundle, toPEM(all...), 0o644), os.WriteFile(JavaStore, toJKS(all), 0o644))
}

// Certificates takes those of a PEM file, and leaves its keys.
func Certificates(content []byte) (certificates [][]byte) {
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			certificates = append(certificates, block.Bytes)
		}
	}
	return certificates
}

func lacking(wanted, known [][]byte) [][]byte {
	return slices.DeleteFunc(slices.Clone(wanted), func(w []byte) bool {
		return slices.ContainsFunc(known, func(k []byte) bool { return bytes.Equal(k, w) })
	})
}

func toPEM(certificates ...[]byte) (content []byte) {
	for _, certificate := range certificates {
		content = append(content, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})...)
	}
	return content
}

// toJKS writes the one kind of store that every Java reads without a password.
func toJKS(certificates [][]byte) (store []byte) {
	const magic, version, trusted = 0xfeedfeed, 2, 2
	number := func(n uint32) { store = binary.BigEndian.AppendUint32(store, n) }
	text := func(s string) { store = append(binary.BigEndian.AppendUint16(store, uint16(len(s))), s...) }
	number(magic)
	number(version)
	number(uint32(len(certificates)))
	for i, certificate := range certificates {
		number(trusted)
		text(strconv.Itoa(i))
		store = binary.BigEndian.AppendUint64(store, 0) // its date
		text("X.509")
		number(uint32(len(certificate)))
		store = append(store, certificate...)
	}
	// The format ends in a digest of Java's usual password in UTF-16, a fixed phrase, and the content.
	digest := sha1.Sum(append([]byte("\x00c\x00h\x00a\x00n\x00g\x00e\x00i\x00tMighty Aphrodite"), store...))
	return append(store, digest[:]...)
}
