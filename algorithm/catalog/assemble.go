package catalog

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/algorithm/spec"
	"github.com/sapeo-go/sapeo/algorithm/threshold"
	"github.com/sapeo-go/sapeo/surrogate"
)

// assemble makes the parts of the named variant or host.
func (o *Options) assemble(name string) (sapeo.Config, error) {
	c := o.catalog
	variant, isVariant := c.Variants.find(name)
	if isVariant {
		o.preset(variant.New(o))
		name = o.String("host", UsualHost(o.Task.Objectives), "the evolutionary algorithm, whose own options are valid too")
	} else if _, isHost := c.Hosts.find(name); !isHost {
		if _, ok := c.Algorithms.find(name); ok {
			return sapeo.Config{}, errors.New("it does not run on the SAPEO loop")
		}
		return sapeo.Config{}, spec.UnknownError{Kind: "name", Name: name, Valid: slices.Concat(c.Variants.Names(), c.Hosts.Names(), c.Algorithms.Names())}
	}
	host := c.Hosts.make(o, "host", name)
	config := o.parts()
	if config.Model != nil && !needsModel(config) && !isVariant {
		o.Fail(errors.New("a model alone changes nothing: add a chain, such as chain=uf, or proposer=preselect"))
	}
	config.Host, config.Seed, config.Trace = host, o.Seed, o.Trace
	return config, o.finish()
}

func (o *Options) preset(variant []string) {
	for _, list := range variant {
		// A chain needs a selection that reads one.
		if o.Given("chain") == "" || !strings.HasPrefix(list, "selection=tolerant") {
			o.Preset(list)
		}
	}
}

// parts reads the options that every host and variant takes.
func (o *Options) parts() (config sapeo.Config) {
	name := o.String("selection", "fronts", "the rule that turns the relations into survivors")
	config.Selection = o.catalog.Selections.make(o, "selection", name)
	config.Schedule = o.schedule(config.Selection)
	config.Proposers = o.proposers()
	const validation = "evaluate where the model errs on the nearest measurement by more than this many deviations"
	if !strings.EqualFold(o.String("validation", "off", validation), "off") {
		config.Validation = o.Float("validation", 0, validation)
	}
	config.Model = o.model(needsModel(config))
	config.Alpha = o.alpha()
	_, isOracle := config.Model.(*surrogate.Constant) // whose intervals hold by construction
	config.Trusting = !o.Bool("calibrate", !isOracle, "widen the deviations, and pay for spot checks, until u and tau keep their promise")
	config.MaxIdle = o.Count("idle", sapeo.DefaultMaxIdle, "the generations without an evaluation after which one is forced")
	if o.Bool("reserve", true, "keep the last evaluations for survivors that were only predicted") {
		config.Budget = o.Budget
	}
	return config
}

func (o *Options) model(needed bool) surrogate.Model {
	usual := "none"
	switch {
	case needed && o.Task.Objectives == 1:
		usual = "kriging"
	case needed: // The hosts for several objectives offer no metric.
		usual = "adaptive"
	}
	name := o.String("model", usual, "the surrogate; if one is needed, kriging for one objective and adaptive for several")
	if strings.EqualFold(name, "none") && !needed {
		return nil
	}
	return o.catalog.Models.make(o, "model", name)
}

func (o *Options) schedule(selection dominance.Selection) threshold.Schedule {
	usual := "off"
	if fronts, ok := selection.(*dominance.Fronts); ok && !slices.ContainsFunc(fronts.Chain, isExact) {
		usual = "proportional" // Nothing else would evaluate.
	}
	text := o.String("epsilon", usual, "the schedule for the threshold, or a constant; proportional for a host whose chain lacks f")
	if epsilon, err := strconv.ParseFloat(text, 64); err == nil {
		return threshold.Constant{Epsilon: epsilon}
	}
	schedule := o.catalog.Schedules.make(o, "schedule", text, "a number")
	if _, off := schedule.(threshold.Off); off {
		return nil
	}
	return schedule
}

func (o *Options) proposers() (proposers []sapeo.Proposer) {
	text := o.String("proposer", "none", `what searches the model for candidates; several are joined by "+"`)
	if strings.EqualFold(text, "none") {
		return nil
	}
	for name := range strings.SplitSeq(text, "+") {
		proposers = append(proposers, o.catalog.Proposers.make(o, "proposer", strings.TrimSpace(name), "none"))
	}
	return proposers
}

func (o *Options) alpha() float64 {
	return o.Positive("alpha", sapeo.DefaultAlpha, "the share of true values that a calibrated interval misses")
}

// Chain reads the relations of a selection: names joined by "+", or one-letter names without a joint.
func (o *Options) Chain(usual string) (relations []dominance.Relation) {
	parts, text := o.catalog.Relations, o.String("chain", usual, "the relations in the order consulted, as in uf or tau+f")
	isUnknown := func(name string) bool { _, ok := parts.find(name); return !ok }
	for word := range strings.SplitSeq(strings.ReplaceAll(text, "τ", "tau"), "+") {
		names := []string{strings.TrimSpace(word)}
		if letters := strings.Split(names[0], ""); isUnknown(names[0]) && len(letters) > 1 && !slices.ContainsFunc(letters, isUnknown) {
			names = letters
		}
		for _, name := range names {
			relations = append(relations, parts.make(o, "relation", name, `several joined by "+"`))
		}
	}
	return relations
}

// Secondary reads the criterion of a selection for ties that hold a prediction. Nil means the host's.
func (o *Options) Secondary() dominance.Criterion {
	name := o.String("secondary", "host", "the criterion for ties that hold a prediction")
	if strings.EqualFold(name, "host") {
		return nil
	}
	return o.catalog.Criteria.make(o, "criterion", name, "host")
}

func isExact(r dominance.Relation) bool { _, ok := r.(dominance.Exact); return ok }

func needsModel(config sapeo.Config) bool {
	fronts, ok := config.Selection.(*dominance.Fronts)
	evaluatesAll := ok && (len(fronts.Chain) == 0 || isExact(fronts.Chain[0]))
	return !evaluatesAll || config.Schedule != nil || len(config.Proposers) > 0 || config.Validation != 0
}
