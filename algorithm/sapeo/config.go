package sapeo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/internal/option"
	"github.com/sapeo-go/sapeo/algorithm/threshold"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Config assembles an optimiser from parts. Parts keep state, so a Config
// serves one run. A part with a method Validate() error is checked by it.
type Config struct {
	// Host is the evolutionary algorithm. It is required.
	Host host.Factory
	// Model predicts the individuals. Nil measures them all: the plain host.
	Model surrogate.Model
	// Selection ranks the pool and asks for the evaluations that it needs. Nil
	// means selection by fronts of measured values.
	Selection dominance.Selection
	// Schedule gives the threshold ε. Nil switches it off.
	Schedule threshold.Schedule
	// Proposers search the model for more candidates, in this order. There may be none.
	Proposers []Proposer

	// Alpha is the share of true values that a calibrated model's intervals
	// miss. Zero means [DefaultAlpha].
	Alpha float64
	// Validation evaluates an individual if the model, checked on the nearest
	// measurement, errs by more than this many deviations, or cannot check
	// itself. Zero switches it off.
	Validation float64

	// Trusting takes the model at its word, as the published variants do. Otherwise
	// relations that make a promise are held to it by a [dominance.Calibration].
	Trusting bool

	// Budget, if set, reserves the last evaluations of a run for survivors
	// that were only predicted. The asks then depend on it.
	Budget int
	// MaxGenerations ends the run. Zero means no limit.
	MaxGenerations int
	// MaxIdle is how many generations may pass without an evaluation before
	// one is forced, so that every run ends. Zero means [DefaultMaxIdle].
	MaxIdle int

	// Seed determines every random choice. Zero is as good as any other.
	Seed uint64
	// Trace, if set, is called at the end of each generation.
	Trace func(Trace)
}

// The defaults of a [Config].
const (
	DefaultAlpha   = 0.05
	DefaultMaxIdle = 50
)

func (c Config) validate() error {
	switch {
	case c.Host == nil:
		return errors.New("an optimiser needs a host")
	case c.Model == nil && (c.Schedule != nil || len(c.Proposers) > 0 || c.Validation != 0):
		return errors.New("a threshold, a proposer or validation needs a model")
	case slices.Contains(c.Proposers, nil):
		return errors.New("a proposer is nil")
	case !(c.Alpha >= 0 && c.Alpha < 1):
		return fmt.Errorf("alpha must lie between 0 and 1, not %v", c.Alpha)
	case !(c.Validation >= 0):
		return fmt.Errorf("validation must be a positive number of deviations, not %v", c.Validation)
	case min(c.Budget, c.MaxGenerations, c.MaxIdle) < 0:
		return errors.New("the budget and the limits on generations cannot be negative")
	}
	err := errors.Join(option.Validate(c.Model), option.Validate(c.Selection), option.Validate(c.Schedule))
	for _, proposer := range c.Proposers {
		err = errors.Join(err, option.Validate(proposer))
	}
	return err
}

func (c Config) withDefaults() Config {
	if c.Selection == nil {
		c.Selection = &dominance.Fronts{}
	}
	c.Alpha = cmp.Or(c.Alpha, DefaultAlpha)
	c.MaxIdle = cmp.Or(c.MaxIdle, DefaultMaxIdle)
	return c
}
