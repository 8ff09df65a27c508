package sapeo

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/proposer"
	"github.com/sapeo-go/sapeo/problems"
)

// Optimizer is the SAPEO loop, as an [algorithm.Optimizer].
//
// It keeps every worker busy. With a model it takes a pending trial at its
// predicted mean and goes on; without one it draws extra offspring.
type Optimizer struct {
	config Config
	ledger *ledger
	// model predicts the pool, and aside the other regions that proposers ask for.
	model, aside predictor
	host         host.Host
	// setup is for the host; rand is for everything else, so that the host
	// draws the same numbers with and without a model.
	setup host.Setup
	rand  *rand.Rand

	// calibration, unless nil, stands in for the selection.
	calibration *dominance.Calibration
	evidence    []evidence

	generation generation
	// newcomers join the next pool from outside the host: the starting point,
	// results that were not asked for, and trials that outlived their pool.
	newcomers []*member
	// opening holds the points that precede the first generation.
	opening []*member
	begun   bool
	// survivors are those of the last selection.
	survivors []*member
	// asked is the member of the latest request.
	asked *member

	generations int
	idle        int // generations since the last request
}

// New returns the optimiser that config describes, for task.
func New(task problems.Task, config Config) (*Optimizer, error) {
	if err := task.Validate(); err != nil {
		return nil, err
	}
	if err := config.validate(); err != nil {
		return nil, err
	}
	o := &Optimizer{config: config.withDefaults(), ledger: newLedger(task), rand: rand.New(rand.NewPCG(config.Seed, 1))}
	o.model = predictor{model: config.Model, ledger: o.ledger, z: bounds.Z(o.config.Alpha)}
	o.aside = o.model
	if config.Model != nil && !config.Trusting {
		o.calibration = dominance.NewCalibration(o.config.Selection, task.Objectives, o.model.z)
	}
	if o.calibration != nil {
		o.config.Selection, o.model.doubtsNoise = o.calibration, true
	}
	l := o.ledger
	o.setup = host.Setup{
		Dimension: len(l.domain.Axes), Choices: l.domain.Choices, Objectives: task.Objectives,
		Domain: l.domain, Noisy: task.Noisy, Start: l.start, Measured: &l.log.Archive,
	}
	if l.start != nil {
		start := l.member(l.start)
		start.wanted = Proposed
		o.newcomers = []*member{start}
	}
	if err := o.startHost(); err != nil {
		return nil, err
	}
	for _, p := range config.Proposers {
		if checker, ok := p.(proposer.Checker); ok {
			if err := checker.Check(task, o.host, config.Model); err != nil {
				return nil, err
			}
		}
	}
	return o, nil
}

func (o *Optimizer) startHost() (err error) {
	o.setup.Rand = rand.New(rand.NewPCG(o.config.Seed, 0))
	o.host, err = o.config.Host(o.setup)
	return err
}

// Ask runs the loop up to the next point that must be measured.
func (o *Optimizer) Ask() (algorithm.Request, error) {
	if err := o.takeInUnasked(); err != nil {
		return algorithm.Request{}, err
	}
	if !o.begun {
		o.begun = true
		o.open()
	}
	for {
		if m := o.nextWanted(); m != nil {
			o.idle, o.asked = 0, m
			return o.ledger.issue(m), nil
		}
		if reason := o.reasonToStop(); reason != "" {
			if len(o.ledger.waiting) > 0 {
				return algorithm.Request{}, nil
			}
			return algorithm.Request{Stop: reason}, nil
		}
		if err := cmp.Or(o.advance(), o.model.err(), o.aside.err()); err != nil {
			return algorithm.Request{}, err
		}
	}
}

// Tell records a trial. A point outside the bounds informs the model.
func (o *Optimizer) Tell(trial algorithm.Trial) error {
	return o.ledger.record(trial)
}

// Err implements [algorithm.Faulty]: a model that never fitted has left the plain host.
func (o *Optimizer) Err() error {
	const patience = 5 // results for each coordinate
	if o.model.fitted || o.model.refusal == nil || o.ledger.log.Len()-o.ledger.log.Failures() < patience*o.setup.Dimension {
		return nil
	}
	return fmt.Errorf("the model never fitted: %w", o.model.refusal)
}

func (o *Optimizer) reasonToStop() algorithm.Reason {
	switch {
	case o.ledger.exhausted():
		return algorithm.Exhausted
	case o.config.MaxGenerations > 0 && o.generations >= o.config.MaxGenerations:
		return algorithm.GenerationLimit
	}
	return ""
}

// nextWanted returns a member that must be measured now, or nil.
func (o *Optimizer) nextWanted() *member {
	if o.config.Budget > 0 {
		o.survivors = slices.DeleteFunc(o.survivors, func(m *member) bool { return !o.ledger.open(m) })
		if len(o.survivors) > 0 && len(o.survivors) >= o.config.Budget-o.ledger.spent() {
			return o.survivors[0]
		}
	}
	for _, members := range [][]*member{o.newcomers, o.opening, o.generation.members} {
		for _, m := range members {
			if m.wanted != NotEvaluated && o.ledger.open(m) {
				m.paid = m.wanted
				return m
			}
		}
	}
	return nil
}

// takeInUnasked shows the host the best results that were not asked for. If
// it has not begun, it begins from the best.
func (o *Optimizer) takeInUnasked() error {
	best := o.ledger.takeUnasked()
	o.newcomers = append(o.newcomers, best...)
	if len(best) == 0 || o.begun {
		return nil
	}
	o.setup.Start = best[len(best)/2].X
	return o.startHost()
}
