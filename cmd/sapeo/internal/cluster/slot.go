package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"
)

const (
	// pullWait is how long one request for a job stays with the server.
	pullWait = 9 * time.Second
	// passDelay times its deliveries is how long a job rests that is left to another.
	passDelay = 10 * time.Millisecond
	// resendPause is the time between attempts to hand a result in.
	resendPause = 500 * time.Millisecond
)

// takeJobs pulls until taking ends, and then awaits the jobs in hand, which last
// as long as working. It takes one job at a time, and only with a slot free. The
// server's work per job grows with the requests that wait, so the slots share one.
func (w *Worker) takeJobs(taking, working context.Context) {
	var inHand sync.WaitGroup
	defer inHand.Wait()
	slots := semaphore.NewWeighted(int64(w.service.Slots))
	var queue jetstream.Consumer
	for slots.Acquire(taking, 1) == nil {
		var msg jetstream.Msg
		var err error
		if queue == nil {
			queue, err = w.js.Consumer(taking, w.stream(jobs), jobs)
		}
		if err == nil {
			msg, err = w.next(taking, queue)
		}
		if err != nil {
			slots.Release(1)
			w.pullFailed(taking, err)
			continue
		}
		inHand.Go(func() {
			defer slots.Release(1)
			w.process(working, msg)
		})
	}
}

func (w *Worker) next(ctx context.Context, queue jetstream.Consumer) (jetstream.Msg, error) {
	ctx, cancel := context.WithTimeout(ctx, pullWait)
	defer cancel()
	w.cancelPull.Store(&cancel)
	return queue.Next(jetstream.FetchContext(ctx))
}

func (w *Worker) pullFailed(ctx context.Context, err error) {
	switch {
	case errors.Is(err, nats.ErrTimeout), errors.Is(err, context.Canceled):
	case transient(err), hasCode(err, jetstream.JSErrCodeStreamNotFound, jetstream.JSErrCodeConsumerNotFound):
		w.beatNow() // If the streams have been removed, watch learns why.
		pause(ctx, retryPause)
	default:
		w.notify(fmt.Sprint("The server refuses a request for a job: ", err))
		pause(ctx, pullWait)
	}
}

// process ignores a lost acknowledgement, which only brings the job back.
func (w *Worker) process(ctx context.Context, msg jetstream.Msg) {
	var o order
	history, err := msg.Metadata()
	if err != nil || w.secret.open(jobs, msg.Data(), &o) != nil {
		_ = msg.Term()
		return
	}
	key := keyOf(w.manifest.Owner, o.Job)
	switch w.claim(ctx, o.Edition, key, history.NumDelivered) {
	case proceed:
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		_, inHand := w.held.LoadOrStore(key, cancel)
		w.dequeue(ctx, msg)
		if !inHand {
			defer w.held.Delete(key)
			w.run(ctx, o.Job)
		}
	case dropJob:
		_ = msg.Ack()
	case introduce:
		w.beatNow()
		fallthrough
	default:
		_ = msg.NakWithDelay(min(passDelay*time.Duration(history.NumDelivered), w.heartbeat()))
	}
}

// dequeue awaits an existing server's word. If it crashed first, it would offer the
// job again, perhaps while there is no coordinator to know better.
func (w *Worker) dequeue(ctx context.Context, msg jetstream.Msg) {
	if w.endpoint.URL == "" {
		_ = msg.Ack()
		return
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_ = msg.DoubleAck(ctx)
}

// claim goes on without a coordinator, but only with jobs that nobody has had.
func (w *Worker) claim(ctx context.Context, edition, key string, deliveries uint64) instruction {
	if edition != w.self.Edition {
		return introduce
	}
	r, err := w.call(ctx, claims, claim{Worker: w.self, Key: key})
	if errors.Is(err, nats.ErrNoResponders) && deliveries == 1 && w.endpoint.URL != "" {
		return proceed
	}
	return r.Instruction
}

func (w *Worker) run(ctx context.Context, job json.RawMessage) {
	w.running.Add(1)
	value, err := w.service.Handle(ctx, job)
	w.running.Add(-1)

	r := Result{Owner: w.manifest.Owner, Job: job, Worker: w.self}
	switch failure, failed := errors.AsType[JobError](err); {
	case err == nil:
	case ctx.Err() != nil && (failed || errors.Is(err, context.Cause(ctx)) || errors.Is(err, ctx.Err())):
		return
	case failed:
		r.Failure = cmp.Or(string(failure), "the job failed")
	default:
		w.retire(err)
		_, _ = w.call(ctx, claims, claim{Worker: w.self, Key: r.key(), Release: true}) // Silence says the same, later.
		return
	}
	if r.Value, err = json.Marshal(value); err != nil {
		r.Failure = cmp.Or(r.Failure, err.Error())
	}
	w.deliver(ctx, r)
}

// deliver tries at least once, even if ctx has ended. Failing that, a copy on disk
// outlives this worker, and one on an existing server outlives its machine.
func (w *Worker) deliver(ctx context.Context, r Result) {
	sealed, err := w.secret.seal(results, r)
	if err != nil || w.upload(context.WithoutCancel(ctx), sealed) == nil {
		return
	}
	path := w.secret.unsentPath(r)
	unsaved := writeDurably(path, sealed)
	if unsaved != nil {
		w.notify(fmt.Sprint("A result cannot be kept on this machine: ", unsaved))
	}
	for {
		if w.endpoint.URL != "" && w.store(context.WithoutCancel(ctx), results, sealed) == nil {
			// A server may lose its last writes, so the copy stays for the coordinator.
			w.hasUnsent.Store(true)
			return
		}
		if w.permitted.Err() != nil || !pause(ctx, resendPause) {
			return
		}
		if _, err := os.Stat(path); unsaved == nil && errors.Is(err, fs.ErrNotExist) {
			return // Another who shares the folder has passed it on.
		}
		if w.upload(ctx, sealed) == nil {
			_ = os.Remove(path) // Sending it again does no harm.
			return
		}
	}
}

// sendUnsent hands in the results that wait beside the secret, as far as it can.
func (w *Worker) sendUnsent(ctx context.Context) {
	if w.secret.moveUnsent(func(r Result) error {
		sealed, err := w.secret.seal(results, r)
		return cmp.Or(err, w.upload(ctx, sealed))
	}) != nil {
		w.hasUnsent.Store(true)
	}
}

// upload returns nil once the result is on the coordinator's disk.
func (w *Worker) upload(ctx context.Context, sealed []byte) error {
	size := max(int(w.js.Conn().MaxPayload()/2), 1) // Encoding adds a third.
	for id := rand.Text(); len(sealed) > 0; {
		n := min(size, len(sealed))
		r, err := w.call(ctx, parts, part{Upload: id, Bytes: sealed[:n], Last: n == len(sealed)})
		if err != nil || r.Instruction != proceed {
			return cmp.Or(err, errors.New(r.Reason))
		}
		sealed = sealed[n:]
	}
	return nil
}
