package pal

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm/spec"
)

// A Rule decides which rows to measure and which to return.
type Rule int

// The rules. PAL, EpsilonPAL and Safe classify rectangles; ParEGO and
// RandomOrder are baselines that never claim to have converged.
const (
	Default     Rule = iota
	PAL              // as printed in 2013; its working tolerance is 2ε
	EpsilonPAL       // as published in 2016; it may cover the front only within 2ε
	Safe             // ε-PAL repaired to cover the front within ε
	ParEGO           // Knowles (2006): expected improvement of random scalarisations
	RandomOrder      // rows in random order
)

var ruleNames = []string{"default", "pal", "epal", "safe", "parego", "random"}

func (r Rule) String() string {
	if r < 0 || int(r) >= len(ruleNames) {
		return "rule " + strconv.Itoa(int(r))
	}
	return ruleNames[r]
}

func (r Rule) classifies() bool { return r == PAL || r == EpsilonPAL || r == Safe }

// A Prior is the process that PAL's theory takes as known: zero mean, variance 1
// and the kernel exp(−r²/2ℓ²) over the features as they are given.
type Prior struct {
	Length float64 // ℓ
	Noise  float64 // the standard deviation of a measurement
}

// Config holds the settings of a search. The zero value is the default rule
// with ε = 5 % and δ = 0.05.
type Config struct {
	// Rule is [Default] if it is zero.
	Rule Rule
	// Epsilon has one tolerance for all objectives, or one for each. Empty means 5 %.
	Epsilon []Tolerance
	// Delta is the accepted chance of a wrong answer. Zero means 0.05.
	Delta float64
	// Constraints is how many further values a measurement gives. A row is
	// feasible if none of them is above 0, and the answer and its promise are
	// about the feasible rows. [Resume] and a [Replay] count the table's limits.
	// Only Default and RandomOrder take constraints.
	Constraints int
	// Seed determines every random choice. Zero is as good as any other.
	Seed uint64
	// NoStop makes the default rule go on measuring after it has converged.
	NoStop bool

	// Initial is the number of random rows that PAL, EpsilonPAL, Safe and ParEGO
	// start from. Zero means 2 % of the rows, from 15 to 200; negative means
	// none, which needs a Prior. The other fields are for the first three rules.
	Initial int
	// Theory selects theory mode: intervals of full width, t counting iterations,
	// and noisy measurements. Otherwise the rule runs as in the papers' experiments.
	Theory bool
	// Prior, if set, replaces the hyperparameters that are otherwise fitted once,
	// on the initial rows. It implies Theory.
	Prior *Prior
	// WidthScale multiplies √β_t. Zero means 1 in theory mode, and otherwise 1/5
	// for PAL and 1/3 for the others.
	WidthScale float64
	// Noisy lets a measured row keep its rectangle and be measured again.
	Noisy bool
	// RandomSampling measures random rows instead of the widest.
	RandomSampling bool
}

// ParseRule reads a rule and its options, such as "safe:mode=theory,initial=30".
// The options are mode (experiment, theory), sampling (width, random), initial,
// scale, noisy (true, false), and length and noise for a [Prior].
func ParseRule(text string) (Config, error) {
	name, o := spec.Parse(text)
	rule := Rule(slices.Index(ruleNames, strings.ToLower(name)))
	if rule < 0 {
		return Config{}, fmt.Errorf("no rule %q; choose from %s", name, strings.Join(ruleNames, ", "))
	}
	config := Config{
		Rule:           rule,
		Theory:         o.Choice("mode", 0, "", "experiment", "theory") == 1,
		RandomSampling: o.Choice("sampling", 0, "", "width", "random") == 1,
		Initial:        o.Int("initial", 0, ""),
		WidthScale:     o.Float("scale", 0, ""),
		Noisy:          o.Bool("noisy", false, ""),
	}
	prior := Prior{Length: o.Float("length", 0, ""), Noise: o.Float("noise", 0, "")}
	if o.Given("length")+o.Given("noise") != "" {
		config.Prior = &prior
	}
	if err := o.Err(); err != nil {
		return Config{}, fmt.Errorf("rule %v: %w", rule, err)
	}
	return config, config.validate()
}

func nonNegative(v float64) bool { return v >= 0 && !math.IsInf(v, 1) }

func (c *Config) validate() error {
	for _, t := range c.Epsilon {
		if !nonNegative(t.Share) || !nonNegative(t.Absolute) {
			return fmt.Errorf("epsilon must be finite and not negative, not %v", t.Share+t.Absolute)
		}
	}
	switch {
	case c.Rule < Default || c.Rule > RandomOrder:
		return fmt.Errorf("there is no %v", c.Rule)
	case !(c.Delta >= 0 && c.Delta < 1):
		return fmt.Errorf("delta must be between 0 and 1, not %v", c.Delta)
	case !c.Rule.classifies() && c.Noisy:
		return fmt.Errorf("rule %v measures each row once; only pal, epal and safe measure a noisy row again", c.Rule)
	case !c.Rule.classifies() && (c.Theory || c.Prior != nil || c.WidthScale != 0 || c.RandomSampling):
		return fmt.Errorf("rule %v has no mode, prior, scale, noise or sampling option; pal, epal and safe do", c.Rule)
	case c.Constraints < 0:
		return fmt.Errorf("there cannot be %d constraints", c.Constraints)
	case c.Constraints > 0 && c.Rule != Default && c.Rule != RandomOrder:
		return fmt.Errorf("rule %v was published without limits; use the default rule", c.Rule)
	case c.Initial != 0 && (c.Rule == Default || c.Rule == RandomOrder):
		return fmt.Errorf("rule %v takes no initial sample size", c.Rule)
	case c.NoStop && c.Rule.classifies():
		return fmt.Errorf("rule %v cannot go on once every row is classified; give it a small epsilon instead", c.Rule)
	case !nonNegative(c.WidthScale):
		return fmt.Errorf("the width scale must be positive, not %v", c.WidthScale)
	case c.Prior != nil && !(c.Prior.Length > 0 && nonNegative(c.Prior.Length) && nonNegative(c.Prior.Noise)):
		return fmt.Errorf("a prior needs a positive length and a noise of at least 0, not %+v", *c.Prior)
	case c.Prior == nil && c.Initial != 0 && c.Initial < 2:
		return errors.New("fitting a model takes at least 2 initial rows")
	}
	return nil
}

// resolve returns a valid configuration with its defaults filled in.
func (c Config) resolve(rows, objectives int) (Config, error) {
	if err := c.validate(); err != nil {
		return c, err
	}
	switch len(c.Epsilon) {
	case 0:
		c.Epsilon = slices.Repeat([]Tolerance{{Share: 0.05}}, objectives)
	case 1, objectives:
		c.Epsilon = slices.Repeat(c.Epsilon, objectives/len(c.Epsilon))
	default:
		return c, fmt.Errorf("got %d tolerances for %d objectives", len(c.Epsilon), objectives)
	}
	c.Delta = cmp.Or(c.Delta, 0.05)
	c.Initial = cmp.Or(c.Initial, min(max(15, rows/50), 200))
	c.Theory = c.Theory || c.Prior != nil
	c.Noisy = c.Noisy || c.Theory
	scale := 1.0 / 3
	if c.Theory {
		scale = 1
	} else if c.Rule == PAL {
		scale = 1.0 / 5
	}
	c.WidthScale = cmp.Or(c.WidthScale, scale)
	return c, nil
}
