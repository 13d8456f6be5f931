package collide

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"os"
	"strings"
	"time"
)

// An endpoint is a parsed address.
type endpoint struct {
	address, network, target string
	tls                      *tls.Config // nil for a plain connection.
}

func parseEndpoint(address string, options Options) (endpoint, error) {
	if address == "" {
		address = DefaultAddress
	}
	scheme, rest, _ := strings.Cut(address, ":")
	if scheme == "unix" && rest != "" {
		return endpoint{address, "unix", rest, nil}, nil
	}
	to := endpoint{address, "tcp", address, nil}
	secure := scheme == "tls" && strings.Contains(rest, ":")
	if secure {
		to.target = rest
	}
	host, port, err := net.SplitHostPort(to.target)
	if err != nil || host == "" || port == "" {
		return to, fail(CodeInvalidArgument,
			"the address %q is not HOST:PORT, [IPV6]:PORT, tls:HOST:PORT or unix:PATH", address)
	}
	if secure {
		to.tls, err = configureTLS(host, options)
	}
	return to, err
}

func configureTLS(host string, options Options) (*tls.Config, error) {
	config := &tls.Config{
		ServerName:         options.TLSServerName,
		InsecureSkipVerify: options.TLSSkipVerify,
		MinVersion:         tls.VersionTLS12,
	}
	if config.ServerName == "" {
		config.ServerName = host
	}
	if options.TLSCAFile == "" {
		return config, nil
	}
	pem, err := os.ReadFile(options.TLSCAFile)
	if err != nil {
		return nil, failFrom(err, CodeInvalidArgument, "cannot read TLSCAFile")
	}
	config.RootCAs = x509.NewCertPool()
	if !config.RootCAs.AppendCertsFromPEM(pem) {
		return nil, fail(CodeInvalidArgument, "TLSCAFile %s has no PEM certificate", options.TLSCAFile)
	}
	return config, nil
}

func (to endpoint) dial(ctx context.Context, options Options) (net.Conn, error) {
	dialer := &net.Dialer{KeepAlive: time.Minute}
	if _, bounded := ctx.Deadline(); !bounded {
		dialer.Deadline = deadlineAfter(options.Timeout)
	}
	if to.network == "tcp" && !options.NoReconnect && options.Timeout > 0 {
		expectAcknowledgement(dialer, options.Timeout)
	}
	dial := dialer.DialContext
	if to.tls != nil {
		dial = (&tls.Dialer{NetDialer: dialer, Config: to.tls}).DialContext
	}
	conn, err := dial(ctx, to.network, to.target)
	switch {
	case err == nil:
		return conn, nil
	case isUntrusted(err):
		return nil, failFrom(err, CodeUntrusted, "cannot trust %s", to.address)
	default:
		return nil, failFrom(err, CodeUnreachable, "cannot connect to %s", to.address)
	}
}

func isUntrusted(err error) bool {
	return errors.As(err, new(x509.UnknownAuthorityError)) ||
		errors.As(err, new(x509.HostnameError)) ||
		errors.As(err, new(x509.CertificateInvalidError)) ||
		errors.As(err, new(x509.SystemRootsError))
}
