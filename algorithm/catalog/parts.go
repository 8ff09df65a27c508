package catalog

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/cmaes"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/es"
	"github.com/sapeo-go/sapeo/algorithm/frontier"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/nsga2"
	"github.com/sapeo-go/sapeo/algorithm/oneplusone"
	"github.com/sapeo-go/sapeo/algorithm/random"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/algorithm/smsemoa"
	"github.com/sapeo-go/sapeo/algorithm/threshold"
	"github.com/sapeo-go/sapeo/surrogate"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

const (
	stepDoc       = "the first step size, as a share of the box"
	neighboursDoc = "the nearest measurements that count; auto is max(15, 2D+1)"
)

// Fixed returns the builder of a part that has neither options nor state.
func Fixed[T any](part T) func(*Options) T { return func(*Options) T { return part } }

func (c *Catalog) addVariants() {
	add := func(name, doc string, variant func(*Options, host.Factory) sapeo.Config) {
		c.Variants.Add(name, doc, func(o *Options) sapeo.Config {
			config := variant(o, o.Host(UsualHost(1), UsualHost(2)))
			config.Budget = o.Budget
			return config
		})
	}
	for _, v := range []struct {
		name, short, doc string
		config           func(host.Factory) sapeo.Config
	}{
		{"sapeo-uf-ho", "sapeo-uf", "published: rank by u, and evaluate what that leaves undecided", sapeo.UF},
		{"sapeo-ucp-ho", "sapeo-ucp", "published: rank by u, c, then p; only the threshold evaluates", sapeo.UCP},
		{"sapeo-uc-hc", "", "published: rank by u, then c; ties favour low, tight intervals", sapeo.UCHC},
	} {
		variant := func(_ *Options, h host.Factory) sapeo.Config { return v.config(h) }
		if add(v.name, v.doc, variant); v.short != "" {
			add(v.short, "the name of "+v.name+" for one objective", variant)
		}
	}
	add("sapeo-tf-ho", "sapeo-uf-ho with the relation tau and a joint model",
		func(o *Options, h host.Factory) sapeo.Config { return sapeo.TauF(h, risk(o)) })
	add("sapeo-tp-ho", "rank by tau, then p; only the threshold evaluates",
		func(o *Options, h host.Factory) sapeo.Config { return sapeo.TauP(h, risk(o)) })

	preselected := func(one, several string, relation dominance.Relation) func(*Options) sapeo.Config {
		return func(o *Options) sapeo.Config {
			return sapeo.Preselected(o.Host(one, several), sapeo.Preselection{Relation: relation, Candidates: candidates(o)})
		}
	}
	c.Variants.Add("sa-sms-p", "baseline: SMS-EMOA with pre-selection by p", preselected("smsemoa", "smsemoa", dominance.Means{}))
	c.Variants.Add("sa-sms-o", "baseline: SMS-EMOA with pre-selection by o", preselected("smsemoa", "smsemoa", dominance.Optimistic{}))
	c.Variants.Add("sa-cma-p", "baseline: CMA-ES with pre-selection by p", preselected("cmaes", "cmaes", dominance.Means{}))
	c.Variants.Add("sa-cma-o", "baseline: CMA-ES with pre-selection by o", preselected("cmaes", "cmaes", dominance.Optimistic{}))
}

func (c *Catalog) addHosts() {
	c.Hosts.Add("cmaes", "active CMA-ES with IPOP restarts; one objective", func(o *Options) host.Factory {
		return cmaes.Config{
			Step:       o.Positive("step", 0.2, stepDoc),
			Population: o.Count("population", 0, "λ of the first run; auto is 4 + 3 ln D"),
			Growth:     o.Positive("growth", 2, "the factor on the population at each restart"),
			Learning:   o.Positive("learning", 1, "the factor on the learning rates of the covariance"),
			Mixed:      o.Bool("mixed", false, "mix quick and local restarts with those of IPOP"),
		}.New
	})
	c.Hosts.Add("smsemoa", "SMS-EMOA: ties go by hypervolume contribution", func(o *Options) host.Factory {
		return smsemoa.Config(genetic(o)).New
	})
	c.Hosts.Add("nsga2", "NSGA-II: ties go by crowding distance", func(o *Options) host.Factory { return genetic(o).New })
	c.Hosts.Add("frontier", "varies the whole non-dominated set; made for proposer=hypervolume", func(o *Options) host.Factory {
		return frontier.Config{Step: o.Positive("step", 0, "the largest step, as a share of the box")}.New
	})
	c.Hosts.Add("oneplusone", "the (1+1)-EA with the one-fifth rule and restarts; one objective", func(o *Options) host.Factory {
		return oneplusone.Config{
			Step:  o.Positive("step", oneplusone.DefaultStep, stepDoc),
			Fixed: o.Bool("fixed", false, "never change the step"),
		}.New
	})
	c.Hosts.Add("es", "the (μ,λ) or (μ+λ) evolution strategy with self-adaptation", func(o *Options) host.Factory {
		return es.Config{
			Parents:   o.Count("mu", es.DefaultParents, "the number of parents"),
			Offspring: o.Count("lambda", es.DefaultOffspring, "the number of offspring"),
			Plus:      o.Bool("plus", false, "let the parents compete"),
			Step:      o.Positive("step", es.DefaultStep, stepDoc),
		}.New
	})
	c.Hosts.Add("random", "uniform random search", Fixed[host.Factory](random.New))
}

func genetic(o *Options) nsga2.Config {
	return nsga2.Config{
		Population:     o.Count("population", 0, "μ; auto is five per objective, and at least ten"),
		Offspring:      o.Count("offspring", 1, "the children of a generation"),
		CrossoverIndex: o.Positive("crossover", 15, "the distribution index of simulated binary crossover"),
		MutationIndex:  o.Positive("mutation", 20, "the distribution index of polynomial mutation"),
	}
}

func (c *Catalog) addModels() {
	c.Models.Add("kriging", "one local Kriging model per pool, with a joint covariance", func(o *Options) surrogate.Model {
		return adjustLocal(o, &kriging.Local{Trend: kriging.Quadratic, Warp: true})
	})
	c.Models.Add("adaptive", "local Kriging that learns a metric for each output", func(o *Options) surrogate.Model {
		return &kriging.Adaptive{
			Neighbours: o.Count("neighbours", 0, "the size of the local sample; auto grows with D"),
			Isotropic:  !o.Bool("metric", true, "learn the metric"),
			Unwarped:   !o.Bool("warp", true, "learn a power of each output"),
		}
	})
	c.Models.Add("anisotropic", "local Kriging that learns one length per input for each output", func(o *Options) surrogate.Model {
		return &kriging.Anisotropic{Neighbours: o.Count("neighbours", 0, "the size of the local sample; auto grows with D")}
	})
	c.Models.Add("ordinary", "the published Kriging: a model per point, so no joint covariance", func(o *Options) surrogate.Model {
		return &kriging.Ordinary{
			Kernel:     kernel(o, kriging.SquaredExponential),
			Trend:      trend(o, kriging.Constant),
			Neighbours: o.Count("neighbours", 0, neighboursDoc),
		}
	})
	c.Models.Add("lipschitz", "intervals from a bound on the slope", func(o *Options) surrogate.Model {
		return &surrogate.Lipschitz{
			L:          o.Positive("slope", 0, "the deviation per box width; auto is the steepest among the neighbours"),
			Neighbours: o.Count("neighbours", 0, neighboursDoc),
			Z:          bounds.Z(o.alpha(0)),
		}
	})
	c.Models.Add("constant", "an ORACLE: the truth plus a uniform error; only where relations are compared", oracle)
}

// adjustLocal reads the model's options, with its present values as defaults.
func adjustLocal(o *Options, model *kriging.Local) *kriging.Local {
	model.Kernel, model.Trend = kernel(o, model.Kernel), trend(o, model.Trend)
	model.Neighbours = o.Count("neighbours", model.Neighbours, "the size of the local sample; auto grows with the trend")
	model.Inflation = parsed(o, "inflation", model.Inflation, fmt.Sprint(cmp.Or(model.Inflation, 2)),
		"the factor on the deviations at first; it then follows their misses", "a number from 1", parseFinite)
	model.Warp = o.Bool("warp", model.Warp, "let the likelihood choose a power or the logarithm of each output")
	return model
}

func kernel(o *Options, value kriging.Kernel) kriging.Kernel {
	return kriging.Kernel(o.Choice("kernel", int(value), "the correlation", "matern52", "matern32", "squared-exponential"))
}

func trend(o *Options, value kriging.Trend) kriging.Trend {
	return kriging.Trend(o.Choice("trend", int(value), "the polynomial mean", "constant", "linear", "diagonal", "quadratic"))
}

func oracle(o *Options) surrogate.Model {
	if o.Truth == nil {
		o.Fail(errors.New(`the model "constant" is an oracle that reads the true function, so only "sapeo compare" allows it`))
	}
	truth, space := o.Truth, o.Task.Space
	return &surrogate.Constant{
		Truth:     func(u []float64) []float64 { return truth(space.Decode(nil, u)) },
		HalfWidth: o.Positive("width", 0.5, "the half-width of every interval, in the objective's units"),
		Z:         bounds.Z(o.alpha(0)),
		Seed:      o.Seed,
	}
}

func (c *Catalog) addRelations() {
	c.Relations.Add("f", "measured values: evaluates whatever reaches it", Fixed[dominance.Relation](dominance.Exact{}))
	c.Relations.Add("u", "intervals that do not overlap", Fixed[dominance.Relation](dominance.Separated{}))
	c.Relations.Add("c", "both ends of the intervals", Fixed[dominance.Relation](dominance.Bounds{}))
	c.Relations.Add("p", "predicted means", Fixed[dominance.Relation](dominance.Means{}))
	c.Relations.Add("o", "lower ends of the intervals", Fixed[dominance.Relation](dominance.Optimistic{}))
	c.Relations.Add("tau", "a bounded probability of error", func(o *Options) dominance.Relation { return risk(o) })
}

func risk(o *Options) dominance.Risk {
	return dominance.Risk{
		Level: o.Positive("tau", dominance.DefaultRisk, "the largest error probability of a pair, below 0.5"),
		Joint: o.Bool("joint", false, "spend it on all objectives together, not tau/m on each"),
	}
}

func (c *Catalog) addSelections() {
	c.Selections.Add("fronts", "fill the places front by front, as published", func(o *Options) dominance.Selection {
		relations, secondary := o.Chain()
		return &dominance.Fronts{Chain: relations, Secondary: secondary}
	})
	c.Selections.Add("certified", "evaluate until the chain's first relation (or u) proves the selection", func(o *Options) dominance.Selection {
		relations, _ := o.Chain() // A proof leaves no tie for the rest of the chain.
		if len(relations) == 0 {
			return &dominance.Certified{}
		}
		return &dominance.Certified{Relation: relations[0]}
	})
	c.Selections.Add("tolerant", "rank by means, and evaluate while the mean risk across the cut is too high", func(o *Options) dominance.Selection {
		if relations, secondary := o.Chain(); relations != nil || secondary != nil {
			o.Fail(errors.New("tolerant selection takes neither a chain nor a secondary criterion"))
		}
		return adjustTolerant(o, &dominance.Tolerant{})
	})
	c.Criteria.Add("ho", "hypervolume contribution of measured or predicted values", Fixed[dominance.Criterion](dominance.Hypervolume{}))
	c.Criteria.Add("hc", "hypervolume contribution of the intervals' ends", Fixed[dominance.Criterion](dominance.IntervalHypervolume{}))
	c.Criteria.Add("crowding", "the crowding distance of NSGA-II", Fixed[dominance.Criterion](dominance.Crowding{}))
	c.Criteria.Add("oldest", "keep the parents", Fixed[dominance.Criterion](dominance.Oldest{}))
}

func adjustTolerant(o *Options, selection *dominance.Tolerant) *dominance.Tolerant {
	selection.Risk = o.Positive("risk", cmp.Or(selection.Risk, 0.2), "the mean error probability that is borne, up to 0.5")
	return selection
}

func (c *Catalog) addSchedules() {
	c.Schedules.Add("off", "no threshold", Fixed[threshold.Schedule](threshold.Off{}))
	c.Schedules.Add("constant", "the same ε throughout; epsilon=NUMBER is short for it", func(o *Options) threshold.Schedule {
		return threshold.Constant{Epsilon: o.Float("value", 1, "ε, in the objective's units; 0 evaluates everything")}
	})
	c.Schedules.Add("geometric", "ε shrinks by a fixed factor", func(o *Options) threshold.Schedule {
		return &threshold.Geometric{
			Start: o.Positive("start", 0, "the first ε; auto is the deviation of the first pool's values"),
			Rate:  o.Positive("rate", threshold.DefaultRate, "the factor per generation"),
		}
	})
	c.Schedules.Add("quantile", "as published: the lowest quantile so far of the gaps between values", func(o *Options) threshold.Schedule {
		return &threshold.Quantile{Level: o.Positive("level", threshold.DefaultLevel, "which quantile")}
	})
	c.Schedules.Add("proportional", "ε follows the deviation of the pool's values", func(o *Options) threshold.Schedule {
		return threshold.Proportional{Factor: o.Positive("factor", threshold.DefaultFactor, "ε divided by that deviation")}
	})
}

func (c *Catalog) addProposers() {
	c.Proposers.Add("preselect", "draw extra offspring, and keep those that the model ranks best", func(o *Options) sapeo.Proposer {
		p := sapeo.Preselection{Candidates: candidates(o)}
		p.Relation = o.catalog.Relations.make(o, "relation", o.String("by", "p", "the relation that ranks them"))
		return p
	})
	c.Proposers.Add("refine", "the model's constrained optimum near the best point (one objective)", func(*Options) sapeo.Proposer {
		return &sapeo.Refinement{}
	})
	c.Proposers.Add("explore", "the largest expected improvement away from the best point (one objective)", func(*Options) sapeo.Proposer {
		return &sapeo.Exploration{}
	})
	c.Proposers.Add("additive", "search along each axis, if the objective is a sum of one term per variable", func(*Options) sapeo.Proposer {
		return &sapeo.Additive{}
	})
	c.Proposers.Add("newton", "the model's optimum within a trust region", func(*Options) sapeo.Proposer { return &sapeo.Newton{} })
	c.Proposers.Add("curvature", "shape the host's distribution after the model's Hessian", func(o *Options) sapeo.Proposer {
		return &sapeo.Curvature{Rate: o.Positive("power", 0, "the power of the Hessian applied in each generation")}
	})
	c.Proposers.Add("hypervolume", "the point of largest expected hypervolume gain", func(o *Options) sapeo.Proposer {
		return &sapeo.HypervolumeGain{Optimism: o.Positive("optimism", 0, "the factor on the model's deviations")}
	})
}

func candidates(o *Options) int {
	return o.Count("candidates", 0, "how many compete for each place; auto is 15 for a single offspring, else 2")
}
