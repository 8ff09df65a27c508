package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

// ErrEnded means that the coordinator has all its results.
var ErrEnded = errors.New("the work has ended")

// Handler runs a job and returns its value, which is sent as JSON, or a
// [JobError] and what value there is. Any other error is the worker's own fault:
// the job goes to another, and the worker ends once its other jobs have.
type Handler func(ctx context.Context, job json.RawMessage) (any, error)

// Service is what a worker does.
type Service struct {
	// Slots is the number of jobs at once.
	Slots  int
	Handle Handler
	// Offer describes the worker, as JSON, to each coordinator that has a [Config.Admit].
	Offer func() any
	// Audit, if set, is called once the worker's last job has ended. It returns nil,
	// or an objection to the results so far, which reaches the coordinator as JSON.
	Audit func(ctx context.Context) error
}

// Worker runs the jobs of one coordinator, and of its successors.
type Worker struct {
	link
	self     identity
	endpoint Endpoint
	manifest manifest
	patience time.Duration
	notify   func(message string)
	// permitted ends when the server refuses a subject.
	permitted context.Context

	service Service
	// held has by key the function that cancels each job in hand, and running counts
	// those that are still being worked on.
	held    sync.Map
	running atomic.Int32
	// hasUnsent is set while results may wait beside the secret.
	hasUnsent atomic.Bool
	// retire stops the taking of jobs.
	retire context.CancelCauseFunc
	// cancelPull gives up a request for a job, which is lost with the connection.
	cancelPull atomic.Pointer[context.CancelFunc]
	// wake brings the next heartbeat forward.
	wake chan struct{}
}

// Join connects to a coordinator, and waits as long as patience for one that is
// not there. Notify is told of outages.
func Join(ctx context.Context, endpoint Endpoint, secret *Secret, patience time.Duration, notify func(message string)) (*Worker, error) {
	w := &Worker{endpoint: endpoint, patience: patience, notify: notify, wake: make(chan struct{}, 1)}
	var refuse context.CancelCauseFunc
	w.permitted, refuse = context.WithCancelCause(context.WithoutCancel(ctx))
	ctx, release := whileAlive(ctx, w.permitted)
	defer release()
	waiting := sync.OnceFunc(func() { notify(fmt.Sprintf("Waiting up to %v for a coordinator at %v.", patience, endpoint)) })
	err := acrossOutages(ctx, patience, func() (err error) {
		w.link, err = endpoint.connect(secret, refuse, nats.ReconnectHandler(w.reconnected))
		if err == nil {
			if w.manifest, err = w.readManifest(ctx); err != nil {
				w.Close()
			}
		}
		if (errors.Is(err, errNoWork) || transient(err)) && secret.ended() {
			return ErrEnded
		}
		// The secret was good for an embedded server, which is thus only starting.
		if errors.Is(err, errNoWork) && endpoint.URL == "" {
			err = nats.ErrNoResponders
		} else if transient(err) {
			waiting()
		}
		return err
	})
	switch {
	case errors.Is(err, errNoWork):
		return nil, SetupError{fmt.Errorf("%w: it has ended or not begun, or the secret is another study's", err)}
	case transient(err):
		return nil, fmt.Errorf("no coordinator answered at %v for %v", endpoint, patience)
	case err != nil:
		return nil, err
	case w.manifest.Protocol != protocol:
		w.Close()
		return nil, SetupError{fmt.Errorf("the coordinator speaks protocol %d and this worker %d; install the same version of sapeo", w.manifest.Protocol, protocol)}
	}
	host, _ := os.Hostname()
	w.self = identity{ID: rand.Text(), Name: fmt.Sprintf("%s:%d", host, os.Getpid()), Edition: w.manifest.edition()}
	return w, nil
}

// Name returns what the coordinator calls this worker: its host and process.
func (w *Worker) Name() string { return w.self.Name }

// Work returns the coordinator's [Config.Work].
func (w *Worker) Work() json.RawMessage { return w.manifest.Work }

// Serve runs jobs, and returns [ErrEnded] once all is done. When ctx ends, the jobs
// under way go back to the queue.
func (w *Worker) Serve(ctx context.Context, service Service) error {
	w.service = service
	// The heartbeats go on to the very end, so that the coordinator waits for the audit.
	alive, end := context.WithCancel(context.WithoutCancel(ctx))
	working, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	taking, release := whileAlive(working, w.permitted)
	defer release()
	taking, w.retire = context.WithCancelCause(taking)
	defer w.retire(nil)
	_, _ = w.js.Conn().Subscribe(w.subject(nudges), func(*nats.Msg) { w.beatNow() }) // It only saves time.
	w.sendUnsent(taking)

	var watching sync.WaitGroup
	admitted := make(chan struct{})
	watching.Go(func() { w.watch(alive, sync.OnceFunc(func() { close(admitted) }), halt) })
	select {
	case <-admitted:
		w.takeJobs(taking, working)
	case <-taking.Done():
	}
	err := w.audit(ctx, working)
	end()
	watching.Wait()
	w.leave(context.WithoutCancel(ctx))
	return cmp.Or(err, context.Cause(ctx), context.Cause(taking))
}

// audit delivers any objection, for as long as the worker would deliver a result.
func (w *Worker) audit(ctx, working context.Context) error {
	if w.service.Audit == nil {
		return nil
	}
	objection := w.service.Audit(ctx)
	if objection == nil {
		return nil
	}
	text, err := json.Marshal(objection)
	if err == nil {
		w.deliver(working, Result{Owner: w.manifest.Owner, Value: text, Worker: w.self})
	}
	return cmp.Or(err, objection)
}

func (w *Worker) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_, _ = w.call(ctx, beats, beat{Worker: w.self}) // Silence says the same, later.
}

func (w *Worker) heartbeat() time.Duration { return w.manifest.AckWait / 4 }

func (w *Worker) reconnected(*nats.Conn) {
	if cancel := w.cancelPull.Load(); cancel != nil {
		(*cancel)()
	}
	w.beatNow()
}

func (w *Worker) beatNow() { signal(w.wake) }

func (w *Worker) beat(ctx context.Context) (reply, error) {
	b := beat{Worker: w.self, Slots: w.service.Slots}
	w.held.Range(func(key, _ any) bool {
		b.Held = append(b.Held, key.(string))
		return true
	})
	// A lost reply must not hold back the next heartbeat for long.
	waiting, cancel := context.WithTimeout(ctx, max(2*w.heartbeat(), time.Second))
	defer cancel()
	r, err := w.call(waiting, beats, b)
	if r.Instruction != introduce || w.service.Offer == nil {
		return r, err
	}
	if b.Offer, err = json.Marshal(w.service.Offer()); err != nil {
		return r, err
	}
	return w.call(ctx, beats, b)
}

func (w *Worker) cancelJobs(keys []string) {
	for _, key := range keys {
		if cancel, ok := w.held.Load(key); ok {
			cancel.(context.CancelFunc)()
		}
	}
}

// watch sends the heartbeats. It halts the worker when the work has ended, or when
// the worker has been idle and without a coordinator for all its patience.
func (w *Worker) watch(ctx context.Context, admitted func(), halt func(error)) {
	endedBefore := w.secret.ended() // This is then a copy of an old folder.
	for needed, present := time.Now(), true; ; {
		r, err := w.beat(ctx)
		w.cancelJobs(r.Cancel)
		switch r.Instruction {
		case proceed:
			admitted()
		case refused:
			w.retire(SetupError{fmt.Errorf("%s: %s", refused, r.Reason)})
		case setAside:
			w.retire(fmt.Errorf("%s: %s", setAside, r.Reason))
		case windUp:
			w.retire(ErrEnded)
		case goHome:
			halt(ErrEnded)
		}
		answered := err == nil
		switch {
		case ctx.Err() != nil:
			return
		case !answered && (!endedBefore && w.secret.ended() || w.streamsRemoved(ctx)):
			halt(ErrEnded)
		case answered && !present:
			w.notify("The coordinator is back.")
		case present && !answered:
			w.notify("The coordinator does not answer; jobs under way go on.")
		}
		present = answered
		if answered && w.hasUnsent.Swap(false) {
			go w.sendUnsent(ctx)
		}
		if answered || w.running.Load() > 0 {
			needed = time.Now()
		}
		if time.Since(needed) > w.patience {
			halt(errors.Join(fmt.Errorf("the coordinator has not answered for %v", w.patience), w.js.Conn().LastError()))
		}
		select {
		case <-ctx.Done():
			return
		case <-w.wake:
		case <-time.After(w.heartbeat()):
		}
	}
}

// streamsRemoved is never true of an embedded server, which starts without any.
func (w *Worker) streamsRemoved(ctx context.Context) bool {
	if w.endpoint.URL == "" {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, w.heartbeat())
	defer cancel()
	_, err := w.readManifest(ctx)
	return errors.Is(err, errNoWork)
}
