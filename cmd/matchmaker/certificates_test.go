package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"testing"
	"time"

	st "github.com/symmatch/symmatch/internal/app/servertest"
)

// issue returns a certificate for loopback. With no authority, it is one.
func issue(t *testing.T, name string, authority *tls.Certificate) *tls.Certificate {
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotAfter: time.Now().Add(time.Hour), IsCA: authority == nil, BasicConstraintsValid: true,
	}
	if authority == nil {
		authority = &tls.Certificate{Leaf: template, PrivateKey: private}
	}
	der := st.Must(x509.CreateCertificate(rand.Reader, template, authority.Leaf, public, authority.PrivateKey))(t)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private, Leaf: st.Must(x509.ParseCertificate(der))(t)}
}

// save writes path.crt and path.key.
func save(t *testing.T, cert *tls.Certificate, path string) {
	key := st.Must(x509.MarshalPKCS8PrivateKey(cert.PrivateKey))(t)
	check(t, os.WriteFile(path+".crt", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Certificate[0]}), 0o600))
	check(t, os.WriteFile(path+".key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
}
