package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// Do has a worker run the job, decodes the answer into value, and returns the
// worker's name. Equal jobs of one owner are one job: until [Coordinator.Forget],
// Do takes the result that this or an earlier coordinator has received. It must not
// be called for a job that is already waited for. An error other than a [JobError]
// says nothing about the job.
func (c *Coordinator) Do(ctx context.Context, job, value any) (worker string, err error) {
	ctx, release := whileAlive(ctx, c.ctx)
	defer release()
	text, err := json.Marshal(job)
	if err != nil {
		return "", err
	}
	r, err := c.await(ctx, text)
	if err != nil {
		return "", cmp.Or(context.Cause(ctx), err)
	}
	if r.Value != nil {
		if err := json.Unmarshal(r.Value, value); err != nil {
			return r.Worker.Name, JobError("the worker's answer is malformed: " + err.Error())
		}
	}
	if r.Failure != "" {
		return r.Worker.Name, JobError(r.Failure)
	}
	return r.Worker.Name, nil
}

func (c *Coordinator) await(ctx context.Context, job json.RawMessage) (verdict *Result, err error) {
	b, wake := &c.board, make(chan struct{}, 1)
	var t *task
	b.locked(func(time.Time) {
		t = b.task(keyOf(b.config.Owner, job))
		t.wake, t.forgotten = wake, false
	})
	defer b.locked(func(time.Time) { t.wake, t.queued = nil, false })
	for {
		var publish bool
		b.locked(func(now time.Time) { verdict, publish = b.review(t, now) })
		if verdict != nil {
			return verdict, nil
		}
		if publish {
			if err := c.publish(ctx, job); err != nil {
				return nil, err
			}
			b.locked(func(now time.Time) { t.stored = now })
		}
		select {
		case <-wake:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// publish waits for room in the queue, which workers make by taking jobs.
func (c *Coordinator) publish(ctx context.Context, job json.RawMessage) error {
	sealed, err := c.secret.seal(jobs, order{c.board.edition, job})
	if err != nil {
		return err
	}
	if err := c.publishing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.publishing.Release(1)
	for {
		switch err := c.store(ctx, jobs, sealed); {
		case err == nil:
			return nil
		case hasCode(err, serverFull, accountFull):
			c.warnedFull.Do(func() {
				c.board.locked(func(time.Time) {
					c.board.config.Notify(fmt.Sprintf("The server's storage is full, so jobs wait until it has room (%v).", err))
				})
			})
		case transient(err), hasCode(err, streamFull) && int64(len(sealed))+storeOverhead < c.queueBytes:
		default:
			return fmt.Errorf("the server refuses a job of %d bytes: %w", len(sealed), err)
		}
		if !pause(ctx, retryPause) {
			return ctx.Err()
		}
	}
}

// Forget removes a job's results from the inbox, and ends any run of it. Call it once
// what Do returned is recorded elsewhere, or is no longer wanted.
func (c *Coordinator) Forget(job any) {
	text, _ := json.Marshal(job) // A job that cannot be encoded has no results.
	var heard []Result
	c.board.locked(func(time.Time) { heard = c.board.forget(keyOf(c.board.config.Owner, text)) })
	for _, r := range heard {
		c.inbox.Remove(r)
	}
}

// receive says proceed to a result's last part only once all of it is on disk.
func (c *Coordinator) receive(p part) reply {
	earlier, _ := c.uploads.LoadAndDelete(p.Upload)
	sealed, _ := earlier.([]byte)
	sealed = append(sealed, p.Bytes...)
	if !p.Last {
		c.uploads.Store(p.Upload, sealed)
		return reply{Instruction: proceed}
	}
	var r Result
	err := c.secret.open(results, sealed, &r)
	if err == nil {
		err = c.accept(r)
	}
	if err != nil {
		return reply{Instruction: refused, Reason: err.Error()}
	}
	return reply{Instruction: proceed}
}

func (c *Coordinator) accept(r Result) error {
	c.accepting.RLock()
	defer c.accepting.RUnlock()
	if c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	if err := c.inbox.put(r); err != nil {
		c.abort(fmt.Errorf("saving a result, which its worker keeps meanwhile: %w", err))
		return err
	}
	c.board.locked(func(now time.Time) { c.board.hear(r, now) })
	return nil
}
