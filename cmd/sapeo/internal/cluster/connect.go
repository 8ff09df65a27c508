package cluster

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const permissions = `It must be allowed to publish to sapeo.>, $JS.API.>, $JS.ACK.> and _INBOX.>, and to subscribe to sapeo.> and _INBOX.>`

// SetupError is a fault in what the user gave: an address, a secret, a study.
type SetupError struct{ error }

func (e SetupError) Unwrap() error { return e.error }

// Endpoint says where the server is. Exactly one field is set.
type Endpoint struct {
	// Address is the host and port of a coordinator's embedded server.
	Address string
	// URL is that of an existing server, or several separated by commas.
	URL string
}

func (e Endpoint) String() string { return e.Address + e.URL }

// Validate refuses a malformed endpoint, and a login on the command line.
func (e Endpoint) Validate() error {
	_, _, err := e.options(nil)
	return err
}

func (e Endpoint) options(secret *Secret) (servers string, options []nats.Option, err error) {
	if e.URL != "" {
		options, err = externalLogin(e.URL)
		return e.URL, options, err
	}
	host, port, err := splitAddress(e.Address)
	if secret != nil {
		options = []nats.Option{nats.Secure(secret.clientTLS()), nats.Token(secret.token())}
	}
	return net.JoinHostPort(host, fmt.Sprint(port)), options, err
}

// externalLogin reads the environment variables of the nats command.
func externalLogin(urls string) (options []nats.Option, err error) {
	if strings.Contains(urls, "@") {
		return nil, errors.New("other users can see a login in a URL; put it in NATS_TOKEN, NATS_USER and NATS_PASSWORD, or NATS_CREDS")
	}
	remote := false
	for server := range strings.SplitSeq(urls, ",") {
		server = strings.TrimSpace(server)
		if !strings.Contains(server, "://") {
			server = "nats://" + server
		}
		parsed, err := url.Parse(server)
		if err != nil || parsed.Hostname() == "" || parsed.Scheme != "nats" && parsed.Scheme != "tls" {
			return nil, fmt.Errorf("%q is not a URL such as nats://host:4222 or tls://host:4222", server)
		}
		remote = remote || parsed.Hostname() != "localhost" && !net.ParseIP(parsed.Hostname()).IsLoopback()
	}
	token, password := os.Getenv("NATS_TOKEN"), os.Getenv("NATS_PASSWORD")
	options = []nats.Option{nats.Token(token), nats.UserInfo(os.Getenv("NATS_USER"), password)}
	if remote && token+password != "" {
		options = append(options, nats.Secure())
	}
	if file := os.Getenv("NATS_CREDS"); file != "" {
		options = append(options, nats.UserCredentials(file))
	}
	if file := os.Getenv("NATS_CA"); file != "" {
		options = append(options, nats.RootCAs(file))
	}
	return options, nil
}

// connect returns a connection that mends itself for as long as it is open. A
// server refuses a subject only after the fact, so that error goes to abort.
func (e Endpoint) connect(secret *Secret, abort func(error), extra ...nats.Option) (l link, err error) {
	servers, options, err := e.options(secret)
	if err != nil {
		return l, SetupError{err}
	}
	var askedForCertificate atomic.Bool
	options = slices.Concat(options, extra, []nats.Option{
		nats.Name("sapeo"), nats.Timeout(20 * time.Second), nats.PingInterval(5 * time.Second),
		nats.MaxReconnects(-1), nats.ReconnectWait(retryPause), nats.ReconnectJitter(retryPause/2, retryPause/2),
		// A buffer would replay stale requests for jobs after an outage.
		nats.ReconnectBufSize(-1), nats.IgnoreAuthErrorAbort(),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if errors.Is(err, nats.ErrPermissionViolation) || errors.Is(err, nats.ErrMaxSubscriptionsExceeded) {
				abort(SetupError{fmt.Errorf("the server %v refuses this login: %w\n%s", e, err, permissions)})
			}
		}),
	})
	if e.URL != "" {
		options = append(options, clientCertificate(e.URL, &askedForCertificate))
	}
	conn, err := nats.Connect(servers, options...)
	// A server with handshake_first sends no greeting, and hangs up in the end.
	if e.URL != "" && !askedForCertificate.Load() && (errors.Is(err, io.EOF) || errors.Is(err, os.ErrDeadlineExceeded)) {
		conn, err = nats.Connect(servers, append(options, nats.TLSHandshakeFirst())...)
	}
	switch {
	case err == nil:
		js, err := jetstream.New(conn)
		return link{js, secret}, err
	case askedForCertificate.Load() && !errors.Is(err, nats.ErrAuthorization):
		return l, SetupError{fmt.Errorf("the server %v wants a client certificate that it trusts; name its files in NATS_CERT and NATS_KEY (%w)", e, err)}
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return l, SetupError{fmt.Errorf("connecting to %v: %w; name the authority's file in NATS_CA", e, err)}
	case transient(err):
		return l, fmt.Errorf("connecting to %v: %w", e, err)
	}
	return l, SetupError{fmt.Errorf("connecting to %v: %w", e, err)}
}

// clientCertificate shows the certificate of the environment, if any, to a server
// that asks for one. A server that does not like it merely hangs up, so asked
// tells the cause.
func clientCertificate(urls string, asked *atomic.Bool) nats.Option {
	return func(o *nats.Options) (err error) {
		var certificate tls.Certificate
		if file := os.Getenv("NATS_CERT"); file != "" {
			if certificate, err = tls.LoadX509KeyPair(file, cmp.Or(os.Getenv("NATS_KEY"), file)); err != nil {
				return fmt.Errorf("NATS_CERT and NATS_KEY: %w", err)
			}
		} else if !o.Secure && !strings.Contains(urls, "tls://") {
			return nil // A TLS configuration would demand TLS.
		}
		o.TLSConfig = &tls.Config{GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			asked.Store(true)
			return &certificate, nil
		}}
		return nil
	}
}
