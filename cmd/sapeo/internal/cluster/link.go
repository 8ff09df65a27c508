package cluster

import (
	"context"
	"encoding/base64"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// callTimeout is how long a worker waits for the coordinator's reply.
const callTimeout = 5 * time.Second

// link is one end's view of the server.
type link struct {
	js     jetstream.JetStream
	secret *Secret
}

// Close ends the connection.
func (l link) Close() { l.js.Conn().Close() }

func (l link) stream(kind string) string  { return "sapeo_" + l.secret.label + "_" + kind }
func (l link) subject(kind string) string { return "sapeo." + l.secret.label + "." + kind }

// store returns once the stream of that kind holds the message.
func (l link) store(ctx context.Context, kind string, sealed []byte) error {
	_, err := l.js.Publish(ctx, l.subject(kind), sealed, jetstream.WithRetryAttempts(0))
	return err
}

// replyContext ties a reply to its request, so that it cannot answer another.
func replyContext(request []byte) string { return "reply" + string(request) }

// call asks the coordinator once. Without one, the error is nats.ErrNoResponders.
func (l link) call(ctx context.Context, kind string, request any) (r reply, err error) {
	sealed, err := l.secret.seal(kind, request)
	if err != nil {
		return r, err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	msg, err := l.js.Conn().RequestWithContext(ctx, l.subject(kind), sealed)
	if err != nil {
		return r, err
	}
	return r, l.secret.open(replyContext(sealed), msg.Data, &r)
}

// answerCalls replies to the calls of one kind, concurrently.
func answerCalls[Request any](l link, kind string, answer func(Request) reply) error {
	_, err := l.js.Conn().Subscribe(l.subject(kind), func(msg *nats.Msg) {
		var request Request
		if l.secret.open(kind, msg.Data, &request) != nil {
			return
		}
		go func() {
			if sealed, err := l.secret.seal(replyContext(msg.Data), answer(request)); err == nil {
				_ = msg.Respond(sealed) // The worker calls again.
			}
		}()
	})
	return err
}

// errNoWork means that the streams are gone, or were never there.
var errNoWork = errors.New("the server holds no work for this secret")

func (l link) openStream(ctx context.Context, kind string) (jetstream.Stream, error) {
	stream, err := l.js.Stream(ctx, l.stream(kind))
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		err = errNoWork
	}
	return stream, err
}

func (l link) readManifest(ctx context.Context) (m manifest, err error) {
	stream, err := l.openStream(ctx, results)
	if err != nil {
		return m, err
	}
	sealed, _ := base64.StdEncoding.DecodeString(stream.CachedInfo().Config.Metadata["manifest"])
	if l.secret.open("manifest", sealed, &m) != nil {
		err = errNoWork
	}
	return m, err
}
