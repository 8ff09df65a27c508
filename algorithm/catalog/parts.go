package catalog

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/cmaes"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/es"
	"github.com/sapeo-go/sapeo/algorithm/frontier"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/internal/genetic"
	"github.com/sapeo-go/sapeo/algorithm/nsga2"
	"github.com/sapeo-go/sapeo/algorithm/oneplusone"
	"github.com/sapeo-go/sapeo/algorithm/proposer"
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

func (c *Catalog) addHosts() {
	c.Hosts.Add("cmaes", "active CMA-ES with IPOP restarts; one objective", func(o *Options) host.Factory {
		return cmaes.Config{
			Step:       o.Positive("step", cmaes.DefaultStep, stepDoc),
			Population: o.Count("population", 0, "λ of the first run; auto is crowd × (4 + 3 ln D)"),
			Crowd:      o.Positive("crowd", 1, "the factor on the automatic population"),
			Growth:     o.Positive("growth", cmaes.DefaultGrowth, "the factor on the population at each restart"),
			Learning:   o.Positive("learning", 1, "the factor on the learning rates of the covariance"),
			Mixed:      o.Bool("mixed", false, "mix quick and local restarts with those of IPOP"),
		}.New
	})
	c.Hosts.Add("smsemoa", "SMS-EMOA: ties go by hypervolume contribution", func(o *Options) host.Factory {
		return smsemoa.Config(geneticOptions(o)).New
	})
	c.Hosts.Add("nsga2", "NSGA-II: ties go by crowding distance", func(o *Options) host.Factory { return geneticOptions(o).New })
	c.Hosts.Add("frontier", "varies the whole non-dominated set; made for proposer=hypervolume", func(o *Options) host.Factory {
		return frontier.Config{Step: o.Positive("step", frontier.DefaultStep, "the largest step, as a share of the box")}.New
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

func geneticOptions(o *Options) nsga2.Config {
	return nsga2.Config{
		Population:     o.Count("population", 0, "μ; auto is five per objective, and at least ten"),
		Offspring:      o.Count("offspring", 1, "the children of a generation"),
		CrossoverIndex: o.Positive("crossover", genetic.DefaultCrossoverIndex, "the distribution index of simulated binary crossover"),
		MutationIndex:  o.Positive("mutation", genetic.DefaultMutationIndex, "the distribution index of polynomial mutation"),
	}
}

func (c *Catalog) addModels() {
	c.Models.Add("kriging", "local Kriging in the host's metric, with a joint covariance", func(o *Options) surrogate.Model {
		return local(o, &kriging.Local{Trend: kriging.Quadratic, Warp: true, Inflation: kriging.DefaultInflation})
	})
	c.Models.Add("adaptive", "the same, learning a full metric for each output", func(o *Options) surrogate.Model {
		return local(o, new(kriging.Adaptive).Preset())
	})
	c.Models.Add("anisotropic", "the same, learning one length per input for each output", func(o *Options) surrogate.Model {
		return local(o, new(kriging.Anisotropic).Preset())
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
			Z:          bounds.Z(o.alpha()),
		}
	})
	c.Models.Add("constant", "an ORACLE: the truth plus a uniform error; only where relations are compared", oracle)
}

// local reads the model's options, with its present values as defaults.
func local(o *Options, model *kriging.Local) *kriging.Local {
	model.Kernel, model.Trend, model.Metric = kernel(o, model.Kernel), trend(o, model.Trend), metric(o, model.Metric)
	model.Neighbours = o.Count("neighbours", model.Neighbours, "the size of the local sample; auto grows with D, the trend and the metric")
	model.Inflation = o.Positive("inflation", model.Inflation, "the factor on the deviations; in the host's metric it then follows their misses")
	if model.Metric == kriging.RegionMetric {
		model.Misses = o.Positive("misses", kriging.DefaultMisses, "the share of results that may miss their 95 % interval, up to 0.5")
	}
	model.Warp = o.Bool("warp", model.Warp, "let the likelihood choose a power or the logarithm of each output")
	return model
}

func metric(o *Options, value kriging.Metric) kriging.Metric {
	names := []string{"host", "euclidean|false|off|no|0", "axes", "full|true|on|yes|1"}
	return kriging.Metric(o.Choice("metric", int(value), "how distance is measured; the last two are learned", names...))
}

func kernel(o *Options, value kriging.Kernel) kriging.Kernel {
	return kriging.Kernel(o.Choice("kernel", int(value), "the correlation", "matern52", "matern32", "squared-exponential"))
}

func trend(o *Options, value kriging.Trend) kriging.Trend {
	return kriging.Trend(o.Choice("trend", int(value), "the polynomial mean", "constant", "linear", "spherical", "diagonal", "quadratic"))
}

func oracle(o *Options) surrogate.Model {
	if o.Truth == nil {
		o.Fail(errors.New(`the model "constant" is an oracle that reads the true function, so only "sapeo compare" allows it`))
	}
	truth, domain := o.Truth, o.Task.Domain()
	return &surrogate.Constant{
		Truth:     func(u []float64) []float64 { return truth(domain.Decode(u)) },
		HalfWidth: o.Positive("width", 0.5, "the half-width of every interval, in the objective's units"),
		Z:         bounds.Z(o.alpha()),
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
		return &dominance.Fronts{Chain: o.Chain("f"), Secondary: o.Secondary()}
	})
	c.Selections.Add("certified", "evaluate until the chain's first relation proves the selection", func(o *Options) dominance.Selection {
		return &dominance.Certified{Relation: o.Chain("u")[0]} // A proof leaves no tie for the rest of the chain.
	})
	c.Selections.Add("tolerant", "rank by means, and evaluate while the risk to the survivors as a whole is too high", func(o *Options) dominance.Selection {
		const doc = "the mean error probability that is borne, up to 0.5; auto falls from 0.3 to 0.19 with the variables. " +
			"With several objectives one offspring in 25 × risk is evaluated"
		risk := sapeo.DefaultRisk(o.Task)
		if !strings.EqualFold(o.String("risk", fmt.Sprint(dominance.DefaultMeanRisk), doc), "auto") {
			risk = o.Positive("risk", dominance.DefaultMeanRisk, doc)
		}
		return &dominance.Tolerant{Risk: risk, Secondary: o.Secondary()}
	})
	c.Criteria.Add("ho", "hypervolume contribution of measured or predicted values", Fixed[dominance.Criterion](dominance.Hypervolume{}))
	c.Criteria.Add("hc", "hypervolume contribution of the intervals' ends", Fixed[dominance.Criterion](dominance.IntervalHypervolume{}))
	c.Criteria.Add("crowding", "the crowding distance of NSGA-II", Fixed[dominance.Criterion](dominance.Crowding{}))
	c.Criteria.Add("oldest", "keep the parents", Fixed[dominance.Criterion](dominance.Oldest{}))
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
		return proposer.Preselection{
			Candidates: o.Count("candidates", 0, "how many compete for each place; auto is 15 for a single offspring, else 2"),
			Relation:   o.catalog.Relations.make(o, "relation", o.String("by", "p", "the relation that ranks them")),
		}
	})
	c.Proposers.Add("additive", "search along each axis, if the objective is a sum of one term per variable", func(*Options) sapeo.Proposer {
		return &proposer.Additive{}
	})
	newton := func(*Options) sapeo.Proposer { return &proposer.Search{Reach: &proposer.Near{}} }
	c.Proposers.Add("newton", "the model's optimum under the constraints, within a trust region", newton)
	c.Proposers.Add("refine", "another name for newton", newton)
	c.Proposers.Add("squares", "a least-squares solver on a model of each residual; needs residuals", func(*Options) sapeo.Proposer {
		return &proposer.Search{Reach: &proposer.Squares{}}
	})
	c.Proposers.Add("explore", "the largest expected improvement away from the best point", func(*Options) sapeo.Proposer {
		return &proposer.Search{Reach: &proposer.Anywhere{}}
	})
	c.Proposers.Add("global", "the largest expected improvement in the whole space, while data are few or the search stalls", func(*Options) sapeo.Proposer {
		return &proposer.Search{Goal: proposer.Improvement, Reach: &proposer.Global{}}
	})
	c.Proposers.Add("curvature", "shape the host's distribution after the model's Hessian", func(o *Options) sapeo.Proposer {
		return &proposer.Curvature{Rate: o.Positive("power", proposer.DefaultRate, "the power of the Hessian applied in each generation")}
	})
	c.Proposers.Add("denoise", "under noise: measure, or measure again, where that tells most about the optimum", func(*Options) sapeo.Proposer {
		return &proposer.Search{Reach: &proposer.Basin{}}
	})
	c.Proposers.Add("hypervolume", "the point of largest expected hypervolume gain", func(o *Options) sapeo.Proposer {
		optimism := o.Positive("optimism", sapeo.DefaultOptimism, "the factor on the model's deviations")
		return &proposer.Search{Goal: proposer.Improvement, Reach: proposer.Front{}, Optimism: optimism}
	})
}
