package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/symmatch/symmatch/internal/app/wire"
)

// An Endpoint is where the extender listens. kube-scheduler sends no token, so it is
// either on loopback or behind mutual TLS.
type Endpoint struct {
	Address string
	// PEM files: all three, or none.
	Cert, Key, ClientCA string
}

// Listen opens the endpoint.
func (e Endpoint) Listen() (net.Listener, error) {
	host, _, err := net.SplitHostPort(e.Address)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: give one such as 127.0.0.1:7620", err)
	case e == Endpoint{Address: e.Address} && wire.IsLoopback(host):
		return net.Listen("tcp", e.Address)
	case e == Endpoint{Address: e.Address}:
		return nil, fmt.Errorf("other machines can reach %s: give --tls-cert, --tls-key and --tls-client-ca", e.Address)
	case e.Cert == "" || e.Key == "" || e.ClientCA == "":
		return nil, errors.New("give all of --tls-cert, --tls-key and --tls-client-ca, or none")
	}
	cert, err := tls.LoadX509KeyPair(e.Cert, e.Key)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	authorities, err := wire.ReadCertPool(e.ClientCA)
	if err != nil {
		return nil, fmt.Errorf("--tls-client-ca: %w", err)
	}
	// kubelet's probes have no certificate. All else is behind certified.
	return tls.Listen("tcp", e.Address, &tls.Config{
		Certificates: []tls.Certificate{cert}, ClientCAs: authorities, ClientAuth: tls.VerifyClientCertIfGiven,
	})
}

// certified refuses a caller over TLS that has shown no certificate.
func certified(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.TLS != nil && len(r.TLS.VerifiedChains) == 0 {
			http.Error(w, "this needs a client certificate from the authority in --tls-client-ca", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Serve answers calls until the context ends, and then finishes those that it has.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	const patience = time.Minute
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: patience, WriteTimeout: patience,
		// Longer than kube-scheduler's 90 s, so that it never sends on a connection that is closing.
		IdleTimeout: 2 * patience,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}
