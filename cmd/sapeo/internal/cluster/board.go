package cluster

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// A job that has lost suspectLosses workers is a suspect, of which a worker runs
// only one at a time. Otherwise the jobs that happened to share a worker with a
// deadly one would follow it from one death to the next.
const suspectLosses, maxLosses = 2, 4

// task is what a coordinator knows of a job.
type task struct {
	// wake is set while the job is waited for.
	wake chan struct{}
	// forgotten is set on a job that is still running but no longer wanted.
	forgotten bool
	// queued is set from the decision to publish the job until it is claimed, and
	// stored says since when the server has it.
	queued bool
	stored time.Time

	// holder runs the job. It was last heard of at renewed, and if it was healthy
	// when it began, its failure confirms an earlier one.
	holder   *member
	renewed  time.Time
	confirms bool
	// lost has the workers that fell silent while they held the job.
	lost []identity

	heard     []Result
	success   *Result
	failures  []failure
	confirmed bool
}

func (t *task) hold(m *member, now time.Time) {
	if t.holder != m {
		t.release()
		t.holder, t.confirms = m, m.healthy() && len(t.failures) > 0
		m.holds++
	}
	t.renewed = now
}

// release has the job reviewed.
func (t *task) release() {
	if t.holder != nil {
		t.holder.holds--
		t.holder = nil
		signal(t.wake)
	}
}

func (t *task) answeredBy(m *member) bool {
	return slices.ContainsFunc(t.heard, func(r Result) bool { return r.Worker.ID == m.ID })
}

// board decides who runs which job, and which result counts. It is safe for
// concurrent use, and calls the functions of its config one at a time.
type board struct {
	mutex  sync.Mutex
	config Config
	roster
	edition string
	tasks   map[string]*task
	// No job is queued before opens, and none is taken from a worker for a silence
	// before listening.
	opens, listening time.Time
	ended, objected  bool
}

func (b *board) task(key string) *task {
	if b.tasks[key] == nil {
		b.tasks[key] = new(task)
	}
	return b.tasks[key]
}

// locked runs edit alone, and gives it the time.
func (b *board) locked(edit func(now time.Time)) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	edit(time.Now())
}

func (b *board) setSlots(m *member, slots int) {
	if m.slots == slots {
		return
	}
	m.slots = slots
	if !b.ended {
		b.config.Roster(b.count())
	}
}

func (b *board) dismiss(m *member, how instruction, reason string) {
	m.dismissal = &reply{Instruction: how, Reason: reason}
	b.config.Notify(fmt.Sprintf("Worker %s is %s: %s", m.Name, how, reason))
}

// beat keeps a worker's jobs in its hands even if it may not take more, so that
// what it has begun for an earlier coordinator is not run twice.
func (b *board) beat(heard beat, now time.Time) reply {
	m := b.member(heard.Worker, now)
	m.seen = now
	var cancel []string
	for _, key := range heard.Held {
		switch t := b.task(key); {
		case t.forgotten:
			cancel = append(cancel, key)
		case (t.holder == nil || t.holder == m) && !t.answeredBy(m):
			t.hold(m, now)
		}
	}
	r := b.instruct(m, heard)
	r.Cancel = cancel
	return r
}

func (b *board) instruct(m *member, heard beat) reply {
	switch {
	case heard.Slots == 0:
		b.leave(m)
	case m.dismissal != nil:
	case b.ended && b.objected: // An audit is thorough only after whole jobs.
		return reply{Instruction: windUp}
	case b.ended:
		return reply{Instruction: goHome}
	case m.Edition != b.edition:
		b.dismiss(m, refused, "the coordinator has started again with other settings; start the worker again too")
	case m.slots > 0:
	case b.config.Admit == nil:
		b.setSlots(m, heard.Slots)
	case heard.Offer == nil:
		return reply{Instruction: introduce}
	default:
		if err := b.config.Admit(heard.Offer); err != nil {
			b.dismiss(m, refused, err.Error())
		} else {
			b.setSlots(m, heard.Slots)
		}
	}
	if m.dismissal != nil {
		return *m.dismissal
	}
	return reply{Instruction: proceed}
}

// leave hands a worker's jobs back, which are not to blame.
func (b *board) leave(m *member) {
	b.setSlots(m, 0)
	for _, t := range b.tasks {
		if t.holder == m {
			t.release()
		}
	}
}

func (b *board) claim(c claim, now time.Time) reply {
	m, t := b.member(c.Worker, now), b.tasks[c.Key]
	switch {
	case c.Release:
		if t != nil && t.holder == m {
			t.release()
		}
		return reply{Instruction: dropJob}
	case m.slots == 0 || m.dismissal != nil:
		return reply{Instruction: introduce}
	case t == nil:
		return reply{Instruction: dropJob}
	case t.wake == nil || t.success != nil || t.holder != nil && t.holder != m:
		t.queued = false
		return reply{Instruction: dropJob}
	case !b.mayRun(m, t.failures):
		return reply{Instruction: leaveJob}
	case len(t.lost) >= suspectLosses:
		if m.suspect != nil && m.suspect != t && m.suspect.holder == m {
			return reply{Instruction: leaveJob}
		}
		m.suspect = t
	}
	t.queued = false
	t.hold(m, now)
	return reply{Instruction: proceed}
}

// forget returns the results that the inbox holds for a job.
func (b *board) forget(key string) []Result {
	t := b.task(key)
	heard := t.heard
	*t = task{forgotten: true, holder: t.holder, renewed: t.renewed}
	if t.holder == nil {
		delete(b.tasks, key)
	}
	return heard
}

// hear takes a result that is in the inbox.
func (b *board) hear(r Result, now time.Time) {
	if r.Job == nil {
		if r.Owner == b.config.Owner && b.config.Object != nil {
			b.objected = true
			b.config.Object(r)
		}
		return
	}
	m, t := b.member(r.Worker, now), b.task(r.key())
	if t.answeredBy(m) {
		return
	}
	t.heard = append(t.heard, r)
	confirms := t.holder == m && t.confirms
	if t.holder == m {
		t.release()
	}
	switch {
	case r.Failure == "" && t.success == nil:
		t.success = &r
		b.succeeded(m, t.failures)
	case r.Failure == "":
		b.succeeded(m, nil)
	case m.Edition == b.edition: // Otherwise the edit may have mended the cause.
		m.lastFailure = r.Failure
		t.failures = append(t.failures, failure{r, m, m.successes})
		t.confirmed = t.confirmed || confirms
	}
	for _, f := range t.failures {
		b.setAsideIfBroken(f.by)
	}
	signal(t.wake)
}

// setAsideIfBroken waits for the worker's jobs in hand, which may yet succeed.
func (b *board) setAsideIfBroken(m *member) {
	fault := b.fault(m)
	if fault == "" || m.holds > 0 || m.dismissal != nil {
		return
	}
	b.dismiss(m, setAside, fault+". Its last failure:\n"+m.lastFailure)
	if len(m.stood) > 0 && b.config.Withdraw != nil {
		b.config.Withdraw(m.stood)
	}
}

// review returns a job's result once that is certain. Until then it says whether the
// job is to be published.
func (b *board) review(t *task, now time.Time) (verdict *Result, publish bool) {
	switch {
	case t.success != nil:
		return t.success, false
	case t.holder != nil || now.Before(b.opens):
		return nil, false
	case len(t.lost) >= maxLosses:
		return &Result{Failure: fmt.Sprintf("given up: %d workers in turn died while running it", len(t.lost)), Worker: t.lost[len(t.lost)-1]}, false
	case len(t.failures) > 0 && b.stands(t, now):
		last := t.failures[len(t.failures)-1]
		last.by.stood = append(last.by.stood, Result{Job: last.Job})
		b.setAsideIfBroken(last.by)
		return &last.Result, false
	case t.queued:
		return nil, false
	}
	t.queued, t.stored = true, time.Time{}
	return nil, true
}

// stands reports whether a job's failure is to count. Workers tend to start
// together, so one that has only failed is not taken to be alone at once.
func (b *board) stands(t *task, now time.Time) bool {
	first := t.failures[0].by
	return t.confirmed || !b.canCheck(t.failures) && (first.proven() || now.Sub(first.joined) > b.config.AckWait)
}

// tick notices silent workers, and has every job reviewed.
func (b *board) tick(now time.Time) {
	silent := func(since time.Time) bool {
		return min(now.Sub(since), now.Sub(b.listening)) > b.config.AckWait
	}
	for _, m := range b.members {
		if silent(m.seen) {
			b.setSlots(m, 0)
		}
		b.setAsideIfBroken(m)
	}
	for key, t := range b.tasks {
		if t.holder != nil && silent(t.renewed) {
			t.lost = append(t.lost, t.holder.identity)
			t.release()
		}
		if t.wake == nil && t.holder == nil && t.heard == nil {
			delete(b.tasks, key)
		}
		signal(t.wake)
	}
}

// queueWasEmpty finds the jobs that left the queue unclaimed before that time, as
// when the server lost them.
func (b *board) queueWasEmpty(at time.Time) {
	for _, t := range b.tasks {
		if !t.stored.IsZero() && t.stored.Before(at) {
			t.queued = false
		}
	}
}
