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

// settling is the pause after an outage before new jobs are taken. It lets all
// workers hand in what they finished meanwhile, so that none is done again.
const settling = time.Second

// pullWait bounds how long a request for a job, which a restart of the server
// loses unnoticed, keeps a slot idle.
const pullWait = 3 * time.Second

func (w *Worker) startPulling(ctx context.Context, group *errgroup.Group, kind string, pullers int) error {
	var queue jetstream.Consumer
	err := acrossOutages(ctx, func() (err error) {
		queue, err = w.js.Consumer(ctx, w.jobStream(), w.consumer(kind))
		return err
	})
	if err != nil {
		return w.explain(ctx, err)
	}
	for range pullers {
		group.Go(func() error {
			for ctx.Err() == nil {
				if err := w.pull(ctx, queue, kind); err != nil {
					return w.explain(ctx, err)
				}
			}
			return nil
		})
	}
	return nil
}

// explain leaves it to watch to say why the streams are gone.
func (w *Worker) explain(ctx context.Context, err error) error {
	if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrConsumerNotFound) {
		w.beatNow()
		if !pause(ctx, w.manifest.AckWait) {
			return nil
		}
	}
	return err
}

// pull takes at most one job and sees it through. An ordinary job is only
// asked for with a slot free. Suspects are too rare to keep one free for them.
func (w *Worker) pull(ctx context.Context, queue jetstream.Consumer, kind string) error {
	if kind == jobs {
		if err := w.slots.Acquire(ctx, 1); err != nil {
			return err
		}
		defer w.slots.Release(1)
	}
	pause(ctx, time.Until(*w.settled.Load()))
	waiting, cancel := context.WithTimeout(ctx, pullWait)
	defer cancel()
	msg, err := queue.Next(jetstream.FetchContext(waiting))
	if err != nil {
		if errors.Is(err, jetstream.ErrConsumerDeleted) || errors.Is(err, nats.ErrNoResponders) {
			w.beatNow()
		}
		if !errors.Is(err, nats.ErrTimeout) {
			pause(ctx, retryPause)
		}
		return nil
	}
	if _, inHand := w.held.LoadOrStore(msg.Subject(), msg); inHand {
		return nil // Acknowledging the first delivery answers this one too.
	}
	defer w.held.Delete(msg.Subject())
	if kind == suspects {
		if err := w.slots.Acquire(ctx, 1); err != nil {
			return err
		}
		defer w.slots.Release(1)
	}
	return w.process(ctx, msg, kind)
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
	switch failure, failed := errors.AsType[Failure](err); {
	case err == nil:
		if r.Value, err = json.Marshal(value); err != nil {
			r.Failure = err.Error()
		}
	case ctx.Err() != nil:
		_ = msg.Nak()
		return nil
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
