package collide_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"collide"
)

func writePEM(t *testing.T, kind string, der []byte) string {
	path := filepath.Join(t.TempDir(), "file.pem")
	check(os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
	return path
}

func TestTLSAndTokens(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	check(err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour),
		DNSNames: []string{"collide.test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der := must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	certificate := writePEM(t, "CERTIFICATE", der)
	key := writePEM(t, "PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(private)))
	const token = "sixteen-characters-or-more"
	server := &daemon{address: "tls:127.0.0.1:0", env: []string{"COLLIDED_TOKEN=" + token},
		flags: []string{"--tls-certificate", certificate, "--tls-key", key}}
	server.start()
	defer server.stop(syscall.SIGKILL)

	for options, want := range map[collide.Options]collide.Code{
		{}: collide.CodeUntrusted,
		{TLSCAFile: certificate, TLSServerName: "other.test"}: collide.CodeUntrusted,
		{TLSCAFile: key}:          collide.CodeInvalidArgument,
		{TLSCAFile: key + ".not"}: collide.CodeInvalidArgument,
	} {
		wantCode(t, errorOf(collide.Connect(ctx, server.address, &options)), want)
	}
	for _, options := range []collide.Options{
		{TLSCAFile: certificate},
		{TLSCAFile: certificate, TLSServerName: "collide.test"},
		{TLSSkipVerify: true},
	} {
		client := connect(t, server.address, &options)
		wantCode(t, errorOf(client.GetStatus(ctx, "")), collide.CodeUnauthenticated)
		must(client.Open(ctx, collide.OpenOptions{Token: token}))
		must(client.GetStatus(ctx, token))
	}
	plain := connect(t, strings.TrimPrefix(server.address, "tls:"), &collide.Options{NoReconnect: true})
	if _, err := plain.GetStatus(ctx, ""); err == nil || !strings.Contains(err.Error(), "TLS") {
		t.Fatalf("a plain client was told: %v", err)
	}
}
