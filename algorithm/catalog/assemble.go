package catalog

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/algorithm/threshold"
)

// chain is what a selection is made from.
type chain struct {
	relations []dominance.Relation
	secondary dominance.Criterion
}

// assemble starts from the named variant or host, and replaces the parts that
// the options name.
func (o *Options) assemble(name string) (sapeo.Config, error) {
	c := o.catalog
	var config sapeo.Config
	if variant, ok := c.Variants.find(name); ok {
		config = variant.New(o)
	} else if part, ok := c.Hosts.find(name); ok {
		config, o.host = sapeo.Config{Host: part.New(o), Budget: o.Budget}, part.Name
	} else if _, ok := c.Algorithms.find(name); ok {
		return config, errors.New("it does not run on the SAPEO loop")
	} else {
		return config, unknown("name", name, slices.Concat(c.Variants.Names(), c.Hosts.Names(), c.Algorithms.Names()))
	}
	o.replaceParts(&config)
	config.Seed, config.Trace = o.Seed, o.Trace
	return config, o.finish()
}

// replaceParts applies the options that every host and variant takes.
func (o *Options) replaceParts(config *sapeo.Config) {
	plain := config.Model == nil
	o.replaceSelection(config)
	o.replaceSchedule(config)
	o.replaceProposers(config)
	config.Alpha = o.alpha(config.Alpha)
	config.Validation = parsed(o, "validation", config.Validation, "off",
		"evaluate where the model errs on the nearest measurement by more than this many deviations",
		"a number of deviations, or off", func(text string) (float64, bool) {
			v, ok := parseFinite(text)
			return v, ok || strings.EqualFold(text, "off")
		})
	config.MaxIdle = o.Count("idle", cmp.Or(config.MaxIdle, 50), "the generations without an evaluation after which one is forced")

	needsModel := usesPredictions(config.Selection) || config.Schedule != nil || len(config.Proposers) > 0 || config.Validation != 0
	name, given := o.read("model", "kriging or adaptive", "the surrogate model, by default as the objectives are one or several")
	switch {
	case given && plain && !needsModel:
		o.Fail(errors.New("a model alone changes nothing: add a chain, such as chain=uf, or proposer=preselect"))
	case given || plain && needsModel:
		config.Model = o.catalog.Models.make(o, "model", cmp.Or(name, usualModel(o.Task.Objectives)))
	}
	if plain && trustsPredictions(config.Selection) && !o.has("epsilon") {
		config.Schedule = o.catalog.Schedules.make(o, "schedule", "proportional")
	}
}

// usualModel learns its own metric for several objectives, whose hosts offer none.
func usualModel(objectives int) string {
	if objectives == 1 {
		return "kriging"
	}
	return "adaptive"
}

func (o *Options) replaceSelection(config *sapeo.Config) {
	text, newChain := o.read("chain", "f", "the relations in the order consulted, as in uf or tau+f")
	criterion, newCriterion := o.read("secondary", "the host's", "the criterion for ties that hold a prediction")
	name, newRule := o.read("selection", "fronts", "the rule that turns the relations into survivors")
	if !newChain && !newCriterion && !newRule {
		return
	}
	if old, ok := config.Selection.(*dominance.Fronts); ok && !strings.EqualFold(name, "tolerant") {
		o.chain = chain{old.Chain, old.Secondary}
	}
	if newChain {
		o.chain.relations = o.relations(text)
	}
	if newCriterion {
		o.chain.secondary = o.catalog.Criteria.make(o, "criterion", criterion)
	}
	config.Selection = o.catalog.Selections.make(o, "selection", cmp.Or(name, "fronts"))
}

// relations reads names joined by "+". One-letter names need no joint.
func (o *Options) relations(text string) (relations []dominance.Relation) {
	parts := o.catalog.Relations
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

func (o *Options) replaceSchedule(config *sapeo.Config) {
	text, given := o.read("epsilon", "off",
		"the schedule for the threshold, or a constant; proportional for a host whose chain lacks f")
	if !given {
		return
	}
	if epsilon, err := strconv.ParseFloat(text, 64); err == nil {
		config.Schedule = threshold.Constant{Epsilon: epsilon}
		return
	}
	config.Schedule = o.catalog.Schedules.make(o, "schedule", text, "a number")
	if _, off := config.Schedule.(threshold.Off); off {
		config.Schedule = nil
	}
}

func (o *Options) replaceProposers(config *sapeo.Config) {
	text, given := o.read("proposer", "none", `what searches the model for candidates; several are joined by "+"`)
	if !given {
		return
	}
	if config.Proposers = nil; strings.EqualFold(text, "none") {
		return
	}
	for name := range strings.SplitSeq(text, "+") {
		config.Proposers = append(config.Proposers, o.catalog.Proposers.make(o, "proposer", strings.TrimSpace(name), "none"))
	}
}

func (o *Options) alpha(value float64) float64 {
	return o.Positive("alpha", cmp.Or(value, 0.05), "the share of true values that a calibrated interval misses")
}

// Host reads the option "host" for a variant. Its default is one for a single
// objective, and several otherwise.
func (o *Options) Host(one, several string) host.Factory {
	shown, fallback := one, one
	if one != several {
		shown += " or " + several
	}
	if o.Task.Objectives > 1 {
		fallback = several
	}
	name, _ := o.read("host", shown, "the evolutionary algorithm, whose own options are valid too")
	if o.listing {
		return nil
	}
	o.host = cmp.Or(name, fallback)
	return o.catalog.Hosts.make(o, "host", o.host)
}

// Chain returns the relations and the secondary criterion, if any, that the
// SPEC asks a selection to use.
func (o *Options) Chain() ([]dominance.Relation, dominance.Criterion) {
	return o.chain.relations, o.chain.secondary
}

func isExact(r dominance.Relation) bool { _, ok := r.(dominance.Exact); return ok }

// usesPredictions is false for a selection that evaluates everything.
func usesPredictions(s dominance.Selection) bool {
	fronts, ok := s.(*dominance.Fronts)
	return s != nil && (!ok || len(fronts.Chain) > 0 && !isExact(fronts.Chain[0]))
}

// trustsPredictions is true for a selection that never asks for an evaluation.
func trustsPredictions(s dominance.Selection) bool {
	fronts, ok := s.(*dominance.Fronts)
	return ok && len(fronts.Chain) > 0 && !slices.ContainsFunc(fronts.Chain, isExact)
}
