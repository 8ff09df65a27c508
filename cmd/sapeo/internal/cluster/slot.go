package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
)

// pullWait is how long one request for a job stays with the server.
const pullWait = 9 * time.Second

// pullFrom takes one job at a time, and only with a slot free. The server's
// work per job grows with the requests that wait, so the slots share one.
func (w *Worker) pullFrom(ctx context.Context, group *errgroup.Group, kind string) error {
	var queue jetstream.Consumer
	if err := acrossOutages(ctx, func() (err error) {
		queue, err = w.js.Consumer(ctx, w.jobStream(), w.consumer(kind))
		return err
	}); err != nil {
		// If the streams have just been removed, watch knows why.
		w.beatNow()
		pause(ctx, w.manifest.AckWait)
		return err
	}
	for w.slots.Acquire(ctx, 1) == nil {
		w.slots.Release(1) // The other queue may use it meanwhile.
		msg := w.next(ctx, queue)
		if msg == nil {
			continue
		}
		if _, inHand := w.held.LoadOrStore(msg.Subject(), msg); inHand {
			continue // Acknowledging the first delivery answers this one too.
		}
		if err := w.slots.Acquire(ctx, 1); err != nil {
			return err
		}
		work := func() error {
			defer w.slots.Release(1)
			defer w.held.Delete(msg.Subject())
			return w.process(ctx, msg, kind)
		}
		if kind == jobs {
			group.Go(work)
		} else if err := work(); err != nil {
			return err
		}
	}
	return nil
}

// next returns a job, or nil if none came.
func (w *Worker) next(ctx context.Context, queue jetstream.Consumer) jetstream.Msg {
	current := w.spell.Load()
	if !pause(ctx, time.Until(current.settled)) {
		return nil
	}
	waiting, cancel := context.WithTimeout(ctx, pullWait)
	defer cancel()
	defer context.AfterFunc(current.ctx, cancel)()
	msg, err := queue.Next(jetstream.FetchContext(waiting))
	if errors.Is(err, jetstream.ErrConsumerDeleted) || errors.Is(err, nats.ErrNoResponders) {
		w.beatNow()
	}
	if err != nil && !errors.Is(err, nats.ErrTimeout) {
		pause(ctx, retryPause)
	}
	return msg
}

// process ignores a lost acknowledgement, which only brings the job back.
func (w *Worker) process(ctx context.Context, msg jetstream.Msg, kind string) error {
	var job json.RawMessage
	key := keyOf(msg.Subject())
	history, err := msg.Metadata()
	if err != nil || w.open(jobs, key, msg.Data(), &job) != nil {
		_ = msg.Term()
		return nil //nolint:nilerr // A malformed message harms nothing.
	}
	// Even a first delivery may be a repeat: a server that crashes forgets
	// those of its last moment.
	_, answered, err := w.stored(ctx, w.results, key)
	switch {
	case err != nil:
	case answered:
	case history.NumDelivered <= deliveries:
		return w.run(ctx, msg, kind, job)
	case kind == jobs:
		err = w.publish(ctx, suspects, key, msg.Data())
	default:
		err = w.answer(ctx, key, result{Failure: fmt.Sprintf("given up: %d workers in turn died or left while running it", 2*deliveries)})
	}
	if err == nil {
		_ = msg.Ack()
	}
	return err
}

func (w *Worker) run(ctx context.Context, msg jetstream.Msg, kind string, job json.RawMessage) error {
	key := keyOf(msg.Subject())
	w.running.Add(1)
	value, err := w.handler(ctx, job)
	w.running.Add(-1)

	var r result
	switch failure, failed := errors.AsType[JobError](err); {
	case err == nil:
		if r.Value, err = json.Marshal(value); err != nil {
			r.Failure = err.Error()
		}
	case ctx.Err() != nil:
		_ = msg.Nak()
		return context.Cause(ctx)
	case failed:
		r.Failure = cmp.Or(string(failure), "the job failed")
	default:
		// The job is not to blame, so it goes back with a clean record.
		if w.publishOnce(ctx, kind, key, msg.Data()) == nil {
			_ = msg.Ack()
		}
		return err
	}
	if err = w.answer(ctx, key, r); err == nil {
		_ = msg.Ack()
	}
	return err
}

// answer returns once the result is stored. While the server is out of reach,
// a copy on disk outlives this worker.
func (w *Worker) answer(ctx context.Context, key string, r result) error {
	sealed, err := w.seal(results, key, r)
	if err != nil {
		return err
	}
	if err = w.publishOnce(ctx, results, key, sealed); errors.Is(err, nats.ErrMaxPayload) && r.Failure == "" {
		return w.answer(ctx, key, result{Failure: fmt.Sprintf("the result has %d bytes, and the server's max_payload is %d", len(sealed), w.js.Conn().MaxPayload())})
	} else if err == nil {
		return nil
	}
	if err := os.WriteFile(w.unsentPath(key), sealed, 0o600); err != nil {
		w.notify(fmt.Sprint("A result waits in memory only: ", err))
	}
	if err = w.publish(ctx, results, key, sealed); err == nil {
		_ = os.Remove(w.unsentPath(key)) // Sending it again does no harm.
	}
	return err
}

// publishOnce tries once, even if ctx has ended.
func (w *Worker) publishOnce(ctx context.Context, kind, key string, sealed []byte) error {
	_, err := w.js.Publish(context.WithoutCancel(ctx), w.subject(kind, key), sealed, jetstream.WithRetryAttempts(0))
	return err
}
