package netgate

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"time"

	"github.com/surehand-dev/surehand/runner/hosts"
)

// An authority signs the certificates with which the gate answers for read hosts. Its keys are never written anywhere.
type authority struct {
	own            *x509.Certificate
	key, serverKey *ecdsa.PrivateKey
}

func newAuthority() *authority {
	// The dates allow for the longest leg, and for an engine's machine whose clock is off.
	const slack = 30 * 24 * time.Hour
	now, name := time.Now(), "Surehand network gate "+rand.Text()[:8]
	a := &authority{key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), serverKey: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: now.Add(-slack), NotAfter: now.Add(slack),
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign}
	a.own = must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, template, a.key.Public(), a.key))))
	return a
}

// must is for calls whose input is all fixed.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (a *authority) certificateFor(t hosts.Target) (*tls.Certificate, error) {
	template := &x509.Certificate{Subject: pkix.Name{Organization: []string{"Surehand network gate"}}, NotBefore: a.own.NotBefore, NotAfter: a.own.NotAfter,
		BasicConstraintsValid: true, KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	if t.Addr.IsValid() {
		template.IPAddresses = []net.IP{t.Addr.AsSlice()}
	} else {
		template.DNSNames = []string{t.Host}
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, a.own, a.serverKey.Public(), a.key)
	return &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: a.serverKey}, err
}
