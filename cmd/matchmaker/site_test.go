package main

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/symmatch/symmatch/api/client"
	st "github.com/symmatch/symmatch/internal/app/servertest"
	"github.com/symmatch/symmatch/internal/app/wire"
)

var methods = st.Methods()

// rules has each method's route, and the least role that may call it.
var rules = map[string]struct{ route, role string }{
	"Query": {"query", "reader"}, "Match": {"match", "reader"}, "Explain": {"explain", "reader"}, "ListClaims": {"claims", "reader"},
	"Watch": {"watch", "reader"}, "Status": {"status", "reader"}, "ListAccounts": {"accounts", "reader"},
	"Advertise": {"advertise", "advertiser"}, "Patch": {"patch", "advertiser"}, "Renew": {"renew", "advertiser"},
	"Withdraw": {"withdraw", "advertiser"}, "Cordon": {"cordon", "advertiser"}, "Annotate": {"annotate", "admin"}, "ListOverrides": {"overrides", "reader"},
	"AcceptClaim": {"claims/accept", "advertiser"}, "ReleaseClaim": {"claims/release", "advertiser"}, "RefuseClaim": {"claims/refuse", "advertiser"},
	"Resolve": {"resolve", "reader"}, "GetIntent": {"intents/get", "reader"}, "ListIntents": {"intents", "reader"},
	"ApplyIntent": {"intents/apply", "advertiser"}, "DeleteIntent": {"intents/delete", "advertiser"},
	"ListHistory": {"history", "reader"}, "GetUsage": {"usage", "reader"},
	"Tabulate": {"tabulate", "reader"}, "GetCapacity": {"capacity", "reader"}, "EstimateDemand": {"demand", "reader"},
	"ExplainQueue": {"explain/queue", "reader"}, "ExplainIdle": {"explain/idle", "reader"},
	"ListReservations": {"reservations", "reader"}, "Evaluate": {"evaluate", "reader"},
	"GetConfig": {"config", "admin"}, "ReloadConfig": {"config/reload", "admin"}, "SetPolicy": {"policy/set", "admin"},
	"Negotiate": {"negotiate", "scheduler"},
	"Backup":    {"backup", "admin"}, "SetAccount": {"accounts/set", "admin"},
}

// A site is a server with TLS, and with an identity named for each role, and more.
type site struct {
	*process
	dir       string
	authority *tls.Certificate
}

func tokenOf(name string) string { return "the-token-of-" + name }

func newSite(t *testing.T) *site {
	s := &site{dir: t.TempDir(), authority: issue(t, "authority", nil)}
	save(t, s.authority, filepath.Join(s.dir, "ca"))
	save(t, issue(t, "server", s.authority), filepath.Join(s.dir, "server"))
	config := "http: 127.0.0.1:0\ntls: {cert: server.crt, key: server.key, client_ca: ca.crt}\nidentities:\n"
	for name, more := range map[string]string{
		"reader": "role: reader", "advertiser": "role: advertiser", "scheduler": "role: scheduler", "admin": "role: admin",
		"ada": "role: advertiser, groups: [physics]", "bob": "role: advertiser",
		"capped": "role: advertiser, max_ads: 1, max_request_bytes: 200",
	} {
		config += fmt.Sprintf("- {name: %s, token_sha256: '%x', %s}\n", name, sha256.Sum256([]byte(tokenOf(name))), more)
	}
	s.process = start(t, configure(t, s.dir, config)...)
	return s
}

func (s *site) tls(cert *tls.Certificate) *tls.Config {
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	if config.RootCAs.AddCert(s.authority.Leaf); cert != nil {
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return cert, nil }
	}
	return config
}

func (s *site) as(name string) st.Client {
	return st.Dial(s.t, s.GRPC, client.Options{TLS: s.tls(nil), Token: tokenOf(name)})
}

// A proof is what a caller shows.
type proof struct {
	token string
	cert  *tls.Certificate
}

// A caller makes a call with a request in JSON. It returns the reason of the call's
// error, or else of the first item that failed, or else "OK".
type caller func(method, request string) string

// forgedHeaders are sent with every call, and must change nothing.
var forgedHeaders = map[string]string{"symmatch-caller-bin": "admin", "grpc-metadata-symmatch-caller-bin": "YWRtaW4="}

var reasonPattern = regexp.MustCompile(`"reason":\s*"([A-Z_]+)"`)

func reasonIn(answer []byte) string {
	if found := reasonPattern.FindSubmatch(answer); found != nil {
		return string(found[1])
	}
	return "OK"
}

func (s *site) overGRPC(t *testing.T, p proof) caller {
	conn := st.Must(grpc.NewClient(s.GRPC, grpc.WithTransportCredentials(credentials.NewTLS(s.tls(p.cert)))))(t)
	t.Cleanup(func() { _ = conn.Close() })
	headers := metadata.New(forgedHeaders)
	if p.token != "" {
		headers.Set("authorization", "Bearer "+p.token)
	}
	return func(name, request string) string {
		ctx, cancel := context.WithTimeout(metadata.NewOutgoingContext(t.Context(), headers), st.Patience)
		defer cancel()
		method := methods[name]
		in, out := dynamicpb.NewMessage(method.Input()), dynamicpb.NewMessage(method.Output())
		check(t, protojson.Unmarshal([]byte(request), in))
		stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, fmt.Sprintf("/%s/%s", method.Parent().FullName(), name))
		if err == nil {
			_ = stream.SendMsg(in) // RecvMsg tells any failure
			err = stream.RecvMsg(out)
		}
		if reason := wire.Reason(err); reason != "" {
			return reason
		} else if err != nil {
			return status.Code(err).String()
		}
		return reasonIn(st.Must(protojson.Marshal(out))(t))
	}
}

// fetch returns the status and the first JSON value of an answer.
func fetch(t *testing.T, over *http.Transport, method, url, body string, headers map[string]string) (int, []byte) {
	req := st.Must(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))(t)
	for name, value := range headers {
		req.Header.Set(name, value)
	}
	req.Host = req.Header.Get("Host")
	resp, err := (&http.Client{Transport: over, Timeout: st.Patience}).Do(req)
	if err != nil {
		return 0, nil
	}
	defer resp.Body.Close()
	var answer json.RawMessage
	_ = json.NewDecoder(resp.Body).Decode(&answer) // not every answer is JSON
	return resp.StatusCode, answer
}

func (s *site) overHTTP(t *testing.T, p proof) caller {
	transport, headers := &http.Transport{TLSClientConfig: s.tls(p.cert)}, maps.Clone(forgedHeaders)
	t.Cleanup(transport.CloseIdleConnections)
	if p.token != "" {
		headers["Authorization"] = "Bearer " + p.token
	}
	return func(method, request string) string {
		code, answer := fetch(t, transport, http.MethodPost, "https://"+s.HTTP+"/v1/"+rules[method].route, request, headers)
		switch reason := reasonIn(answer); {
		case code == 0:
			return "Unavailable"
		case code != http.StatusOK && reason == "OK":
			return fmt.Sprint(code, string(answer))
		default:
			return reason
		}
	}
}

// onBothTransports runs a test against a new site over each.
func onBothTransports(t *testing.T, test func(t *testing.T, s *site, connect func(proof) caller)) {
	for name, over := range map[string]func(*site, *testing.T, proof) caller{"gRPC": (*site).overGRPC, "HTTP": (*site).overHTTP} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			test(t, s, func(p proof) caller { return over(s, t, p) })
		})
	}
}
