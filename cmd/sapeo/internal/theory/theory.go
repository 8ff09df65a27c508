// Package theory checks the claims of docs/theory.md by experiment. The
// experiments run the module's own relations, models, (1+1)-EA and PAL, and
// compare what they do with package bounds.
package theory

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
)

// Results is the outcome of a verification.
type Results struct {
	Settings Settings     `json:"settings"`
	Risk     float64      `json:"risk"`
	Claims   []Claim      `json:"claims"`
	Kriging  []KrigingRow `json:"kriging,omitempty"`

	krigingFigures []page.Figure
}

// Failed returns the IDs of the claims that fail.
func (r *Results) Failed() (ids []string) {
	for _, c := range r.Claims {
		if c.Verdict == fails {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// krigingID names the study with the real Kriging model, which has no verdict.
const krigingID = "KRIGING"

// Plan is a checked request for a verification.
type Plan struct {
	campaign
	claims  []experiment
	kriging bool
}

// NewPlan prepares the named claims, or all of them and the Kriging study.
func NewPlan(settings Settings, ids []string) (*Plan, error) {
	if err := settings.validate(); err != nil {
		return nil, err
	}
	for _, id := range ids {
		if !strings.EqualFold(id, krigingID) && !slices.ContainsFunc(experiments, func(e experiment) bool { return strings.EqualFold(id, e.id) }) {
			return nil, fmt.Errorf("there is no claim %q; use %s, or kriging", id, strings.Join(list.Map(families, family.ids), ", "))
		}
	}
	wanted := func(id string) bool { return len(ids) == 0 || slices.Contains(list.Map(ids, strings.ToUpper), id) }
	plan := &Plan{kriging: wanted(krigingID), claims: list.Filter(experiments, func(e experiment) bool { return wanted(e.id) })}
	plan.campaign = campaign{Settings: settings, parts: product(), priorRuns: 400, pairedRuns: 300}
	return plan, nil
}

// Run runs the experiments concurrently. What a claim measures depends on the
// settings alone, not on the other claims or the number of cores. Calls of
// progress may overlap.
func (p *Plan) Run(ctx context.Context, progress func(done, total int)) (*Results, error) {
	group, groupCtx := errgroup.WithContext(ctx)
	s := p.start(groupCtx)
	results := &Results{Settings: p.Settings, Risk: claimRisk, Claims: make([]Claim, len(p.claims))}
	var done atomic.Int64
	for i, e := range p.claims {
		group.Go(guarded(e.id, func() {
			l := &lab{campaign: s, random: s.stream(e.id)}
			e.run(l)
			results.Claims[i] = l.judge(e)
			progress(int(done.Add(1)), len(p.claims))
		}))
	}
	if p.kriging {
		group.Go(guarded(krigingID, func() { results.Kriging, results.krigingFigures = s.krigingStudy() }))
	}
	// An interrupt does not wait for sampling loops, which have nothing to save.
	finished := make(chan error, 1)
	go func() { finished <- group.Wait() }()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case err := <-finished:
		return results, err
	}
}

// campaign holds what the claims of one run share. Experiments that serve several
// claims run once, when first needed.
type campaign struct {
	Settings
	parts
	// The numbers of PAL's runs on drawn functions and of pairs on a table, which tests lower.
	priorRuns, pairedRuns int

	ctx     context.Context
	sweep   func() []sweepPoint
	palRuns func() []palRun
}

// start returns a copy of the campaign for one run.
func (s campaign) start(ctx context.Context) *campaign {
	s.ctx = ctx
	s.sweep = sync.OnceValue(s.runSweep)
	s.palRuns = sync.OnceValue(func() []palRun { return s.runPAL(s.reference()) })
	return &s
}

// stream returns the random numbers that belong to a name.
func (s *campaign) stream(name string) *rand.Rand {
	hash := fnv.New64a()
	_, _ = fmt.Fprint(hash, s.Seed, " ", name) // A hash cannot fail.
	return rand.New(rand.NewPCG(hash.Sum64(), s.Seed))
}

// repeat does n jobs in parallel, each with a stream of its own.
func repeat[Result any](s *campaign, name string, n int, job func(i int, random *rand.Rand) Result) []Result {
	results := make([]Result, n)
	group, ctx := errgroup.WithContext(s.ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		stream := fmt.Sprint(name, " ", i)
		group.Go(guarded(stream, func() {
			abortOn(ctx.Err())
			results[i] = job(i, s.stream(stream))
		}))
	}
	abortOn(group.Wait())
	return results
}

// An experiment can do nothing about an error but end, as a test does. So errors
// unwind as a panic of this type, which goes no further than guarded.
type abort struct{ error }

func abortOn(err error) {
	if err != nil {
		panic(abort{err})
	}
}

func must[T any](value T, err error) T {
	abortOn(err)
	return value
}

// guarded returns work as a task of an errgroup. Its error is what aborted it.
func guarded(name string, work func()) func() error {
	return func() (err error) {
		defer func() {
			cause := recover()
			if a, ok := cause.(abort); ok {
				err = fmt.Errorf("%s: %w", name, a.error)
			} else if cause != nil {
				panic(cause)
			}
		}()
		work()
		return nil
	}
}
