package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// retryPause is short because a restarted server gives the holders of its jobs
// as little as half a second to speak up before it delivers those again.
const retryPause = 150 * time.Millisecond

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
		if server = strings.TrimSpace(server); !strings.Contains(server, "://") {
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

// connect returns a connection that mends itself for as long as it is open.
func (e Endpoint) connect(secret *Secret, extra ...nats.Option) (jetstream.JetStream, error) {
	servers, options, err := e.options(secret)
	if err != nil {
		return nil, SetupError{err}
	}
	options = append(options,
		nats.Name("sapeo"), nats.Timeout(20*time.Second), nats.PingInterval(5*time.Second),
		nats.MaxReconnects(-1), nats.ReconnectWait(retryPause), nats.ReconnectJitter(retryPause/2, retryPause/2),
		// A buffer would replay stale requests for jobs after an outage.
		nats.ReconnectBufSize(-1), nats.IgnoreAuthErrorAbort(),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	)
	conn, err := nats.Connect(servers, append(options, extra...)...)
	if err != nil {
		if err = fmt.Errorf("connecting to %v: %w", e, err); !transient(err) {
			err = SetupError{err}
		}
		return nil, err
	}
	return jetstream.New(conn)
}

// transient reports whether err may pass once the server is reached again.
func transient(err error) bool {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return refusal.ErrorCode == 10008 // JetStream is temporarily unavailable.
	}
	for _, passing := range []error{
		context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoServers, nats.ErrNoResponders, nats.ErrReconnectBufExceeded,
		nats.ErrConnectionReconnecting, nats.ErrDisconnected, jetstream.ErrNoStreamResponse, io.EOF,
	} {
		if errors.Is(err, passing) {
			return true
		}
	}
	return errors.As(err, new(*net.OpError))
}

// acrossOutages calls the server until it answers or ctx ends.
func acrossOutages(ctx context.Context, call func() error) error {
	for {
		if err := call(); !transient(err) {
			return err
		}
		if !pause(ctx, retryPause) {
			return context.Cause(ctx)
		}
	}
}

// pause reports whether ctx outlasted it.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
