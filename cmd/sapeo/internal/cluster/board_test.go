package cluster

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// node is a worker in a simulation, whose clock counts seconds.
type node struct {
	slots, joins int
	// fails says whether a job fails there. That takes a second, and a success a minute.
	fails func(job, second int) bool
}

func never(int, int) bool            { return false }
func always(int, int) bool           { return true }
func everyThird(job, _ int) bool     { return job%3 == 0 }
func afterAWhile(_, second int) bool { return second > 100 }

// outcome lists jobs and workers by number.
type outcome struct {
	failed, setAside []int
	runs             []int
}

// simulate drives a board through 60 jobs, so many at once.
func simulate(t *testing.T, atOnce int, nodes ...node) outcome {
	type attempt struct {
		node, job, ends int
		failure         string
	}
	o := outcome{runs: make([]int, 60)}
	b := &board{roster: roster{members: map[string]*member{}}, tasks: map[string]*task{}, config: Config{
		AckWait: 10 * time.Second, Roster: func(int, int) {}, Notify: func(string) {},
		Withdraw: func(failures []Result) {
			o.failed = slices.DeleteFunc(o.failed, func(job int) bool {
				return slices.ContainsFunc(failures, func(r Result) bool { return string(r.Job) == strconv.Itoa(job) })
			})
		},
	}}
	text := func(job int) []byte { return []byte(strconv.Itoa(job)) }
	id := func(node int) identity { return identity{ID: strconv.Itoa(node)} }
	var waiting, queue []int
	var running []attempt
	for second, next := 0, 0; next < len(o.runs) || len(waiting) > 0; second++ {
		require.Less(t, second, 10_000, "the work stalls")
		now := time.Unix(int64(second), 0)
		running = slices.DeleteFunc(running, func(a attempt) bool {
			if a.ends == second {
				b.hear(Result{Job: text(a.job), Failure: a.failure, Worker: id(a.node)}, now)
			}
			return a.ends == second
		})
		for ; next < len(o.runs) && len(waiting) < atOnce; next++ {
			b.task(keyOf("", text(next))).wake = make(chan struct{})
			waiting = append(waiting, next)
		}
		waiting = slices.DeleteFunc(waiting, func(job int) bool {
			verdict, publish := b.review(b.task(keyOf("", text(job))), now)
			if publish {
				queue = append(queue, job)
			}
			if verdict != nil && verdict.Failure != "" {
				o.failed = append(o.failed, job)
			}
			return verdict != nil
		})
		for i, n := range nodes {
			heard := beat{Worker: id(i), Slots: n.slots}
			for _, a := range running {
				if a.node == i {
					heard.Held = append(heard.Held, keyOf("", text(a.job)))
				}
			}
			if second < n.joins || b.beat(heard, now).Instruction != proceed {
				continue
			}
			free := n.slots - len(heard.Held)
			queue = slices.DeleteFunc(queue, func(job int) bool {
				if !slices.Contains(waiting, job) {
					return true
				}
				if free == 0 || b.claim(claim{Worker: id(i), Key: keyOf("", text(job))}, now).Instruction != proceed {
					return false
				}
				a := attempt{i, job, second + 60, ""}
				if n.fails(job, second) {
					a.ends, a.failure = second+1, "exit status 1"
				}
				running = append(running, a)
				o.runs[job]++
				free--
				return true
			})
		}
		b.tick(now)
	}
	for i := range nodes {
		if b.members[id(i).ID].dismissal != nil {
			o.setAside = append(o.setAside, i)
		}
	}
	slices.Sort(o.failed)
	return o
}

func jobsWhere(holds func(job, second int) bool) (jobs []int) {
	for job := range 60 {
		if holds(job, 0) {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

func TestFailuresAreBlamedOnJobsOrWorkers(t *testing.T) {
	good, broken, picky := node{1, 0, never}, node{1, 0, always}, node{1, 0, everyThird}
	for name, c := range map[string]struct {
		nodes    []node
		failing  func(job, second int) bool
		setAside []int
		mostRuns int
	}{
		"one broken":             {[]node{broken, {3, 0, never}}, never, []int{0}, 2},
		"most broken":            {[]node{broken, broken, broken, broken, good}, never, []int{0, 1, 2, 3}, 4},
		"the broken joins first": {[]node{{4, 0, always}, {3, 5, never}}, never, []int{0}, 2},
		"one breaks later":       {[]node{{1, 0, afterAWhile}, good, good}, never, []int{0}, 2},
		"two break later":        {[]node{{1, 0, afterAWhile}, {1, 0, afterAWhile}, good}, never, []int{0, 1}, 3},
		"one fails some":         {[]node{picky, good}, never, nil, 2},
		"bad points":             {slices.Repeat([]node{picky}, 50), everyThird, nil, 4},
		"bad points, one broken": {[]node{broken, picky, picky}, everyThird, []int{0}, 3},
		"bad points, alone":      {[]node{{4, 0, everyThird}}, everyThird, nil, 1},
		"all fail":               {slices.Repeat([]node{broken}, 50), always, nil, 3},
		"all fail, alone":        {[]node{broken}, always, nil, 1},
	} {
		for _, atOnce := range []int{1, 4, 60} {
			t.Run(fmt.Sprint(name, "/", atOnce), func(t *testing.T) {
				o := simulate(t, atOnce, c.nodes...)
				assert.ElementsMatch(t, jobsWhere(c.failing), o.failed)
				assert.Equal(t, c.setAside, o.setAside)
				assert.LessOrEqual(t, slices.Max(o.runs), c.mostRuns)
			})
		}
	}
}

func TestTheFailuresOfAWorkerThatWasAloneAreWithdrawn(t *testing.T) {
	o := simulate(t, 1, node{1, 0, always}, node{1, 30, never})
	assert.Equal(t, []int{0}, o.setAside)
	assert.Equal(t, 1, o.runs[3], "this failure had nobody to check it")
	assert.Empty(t, o.failed)
}

func TestRandomFailuresSetNobodyAside(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	flaky := node{2, 0, func(int, int) bool { return random.IntN(5) == 0 }}
	for range 20 {
		assert.Empty(t, simulate(t, 8, flaky, flaky, flaky, flaky).setAside)
	}
}
