package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	retryPause = 150 * time.Millisecond
	// setUpTimeout outlasts the election of a NATS cluster's leaders.
	setUpTimeout = 30 * time.Second
)

// setUp calls the server until it answers, as a cluster does once it has leaders.
func (e Endpoint) setUp(ctx context.Context, call func() error) error {
	return acrossOutages(ctx, setUpTimeout, func() error {
		switch err := call(); {
		case errors.Is(err, nats.ErrNoResponders), hasCode(err, jetstream.JSErrCodeJetStreamNotEnabled, jetstream.JSErrCodeJetStreamNotEnabledForAccount):
			return SetupError{fmt.Errorf("the server %v does not have JetStream for this login; start it with --jetstream", e)}
		case err != nil:
			return fmt.Errorf("preparing the streams on %v: %w", e, err)
		}
		return nil
	})
}

// Codes of JetStream's refusals for which the client has no names.
const (
	accountFull jetstream.ErrorCode = 10002
	unavailable jetstream.ErrorCode = 10008
	serverFull  jetstream.ErrorCode = 10023
	streamFull  jetstream.ErrorCode = 10077
	offline     jetstream.ErrorCode = 10118
)

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode)
}

// transient reports whether err may pass once the server is reached again.
func transient(err error) bool {
	for _, passing := range []error{
		context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoServers, nats.ErrNoResponders, nats.ErrReconnectBufExceeded,
		nats.ErrConnectionReconnecting, nats.ErrDisconnected, jetstream.ErrNoStreamResponse, io.EOF,
		jetstream.ErrConsumerLeadershipChanged, jetstream.ErrServerShutdown, jetstream.ErrConsumerDeleted,
	} {
		if errors.Is(err, passing) {
			return true
		}
	}
	return hasCode(err, unavailable, offline) || errors.As(err, new(*net.OpError))
}

// acrossOutages calls the server until it answers, patience runs out or ctx ends.
// The calls must have no deadline: the client would wait until then for a lost reply.
func acrossOutages(ctx context.Context, patience time.Duration, call func() error) error {
	for began := time.Now(); ; pause(ctx, retryPause) {
		if err := call(); ctx.Err() != nil || !transient(err) || time.Since(began) > patience {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
}

// signal leaves a note on a channel of capacity one, unless one is waiting.
func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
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

// whileAlive returns a context that also ends with other, and for its cause.
func whileAlive(ctx, other context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(other, func() { cancel(context.Cause(other)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}
