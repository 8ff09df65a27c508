package cluster

import (
	"fmt"
	"slices"
	"time"
)

const (
	// leastRefuted is how many failures in a row others must refute before a worker
	// is set aside.
	leastRefuted = 3
	// maxUntried bounds the runs of a failing job by workers with no result yet.
	maxUntried = 3
	// maxUnchecked is how many failures, and no success, make a worker broken that
	// is left alone by those who succeeded.
	maxUnchecked = 10
)

// member is what a coordinator knows of a worker.
type member struct {
	identity
	// slots is zero unless the worker is admitted and has been heard lately.
	slots        int
	joined, seen time.Time
	// holds counts its jobs in hand, and suspect is the last that had lost workers.
	holds   int
	suspect *task

	successes int
	// lastFailure is empty unless its last job failed.
	lastFailure string
	// Since its last success: how many of its failures others have refuted, and
	// which were let stand.
	refuted int
	stood   []Result
	// dismissal is its answer to everything, once it is refused or set aside.
	dismissal *reply
}

func (m *member) proven() bool  { return m.successes > 0 }
func (m *member) untried() bool { return !m.proven() && m.lastFailure == "" }

// healthy reports whether its last job succeeded.
func (m *member) healthy() bool { return m.proven() && m.lastFailure == "" }

// failure is one worker's failure of a job.
type failure struct {
	Result
	by *member
	// successes is the worker's count at the time.
	successes int
}

// roster tells the failures of a job from those of a worker.
type roster struct {
	members map[string]*member
	// recovered is the most refuted failures after which a worker has succeeded.
	recovered int
}

func (r *roster) member(id identity, now time.Time) *member {
	if r.members[id.ID] == nil {
		r.members[id.ID] = &member{identity: id, joined: now}
	}
	return r.members[id.ID]
}

func (r *roster) count() (workers, slots int) {
	for _, m := range r.members {
		if m.slots > 0 {
			workers++
			slots += m.slots
		}
	}
	return workers, slots
}

// succeeded credits a worker, and charges those who failed the same job and have
// not succeeded since.
func (r *roster) succeeded(m *member, refuted []failure) {
	r.recovered = max(r.recovered, m.refuted)
	m.successes++
	m.lastFailure, m.refuted, m.stood = "", 0, nil
	for _, f := range refuted {
		if f.by.successes == f.successes {
			f.by.refuted++
		}
	}
}

// fault says why a worker is taken to be broken, if it is. It allows for the streaks
// that workers have recovered from, as they do when a program fails at random.
func (r *roster) fault(m *member) string {
	switch {
	case m.refuted >= leastRefuted+2*r.recovered:
		return fmt.Sprintf("it failed %d jobs in a row that others then ran well", m.refuted)
	case len(m.stood) >= maxUnchecked && m.slots > 0 && !m.proven() && r.provenHaveLeft():
		return fmt.Sprintf("it failed all of its %d jobs, and the workers that succeeded have left", len(m.stood))
	}
	return ""
}

func (r *roster) provenHaveLeft() (left bool) {
	for _, m := range r.members {
		if m.proven() && m.slots > 0 {
			return false
		}
		left = left || m.proven()
	}
	return left
}

// mayRun reports whether a worker's attempt at a job would tell more than its
// failures so far. Anyone may make the second, but idle workers are often the broken
// ones, so later attempts need a better record.
func (r *roster) mayRun(m *member, failures []failure) bool {
	switch {
	case m.slots == 0 || m.dismissal != nil || r.fault(m) != "" || failedBy(failures, m):
		return false
	case len(failures) <= 1 || m.healthy():
		return true
	case m.proven():
		return !slices.ContainsFunc(failures, func(f failure) bool { return f.by.proven() })
	}
	return m.untried() && len(failures) < maxUntried
}

// canCheck reports whether some worker may run a failed job, now or once the jobs
// in its hands have proved it.
func (r *roster) canCheck(failures []failure) bool {
	for _, m := range r.members {
		if r.mayRun(m, failures) || m.slots > 0 && m.holds > 0 && !m.proven() && !failedBy(failures, m) {
			return true
		}
	}
	return false
}

func failedBy(failures []failure, m *member) bool {
	return slices.ContainsFunc(failures, func(f failure) bool { return f.by == m })
}
