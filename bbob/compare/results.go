package compare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/bench"
)

// Results summarise a comparison. Every run has the same weight in each rate,
// however many generations it had.
type Results struct {
	Problems bench.Settings `json:"settings"`
	// Command, if set, is shown in the report as the way to repeat it.
	Command string `json:"command,omitempty"`
	// Contests has an entry for each number of objectives.
	Contests []Contest `json:"contests"`
}

// Contest compares the settings on the problems with one number of objectives.
type Contest struct {
	Objectives int `json:"objectives"`
	// Reference is the first setting with a model, on whose pools Pools rests.
	Reference string `json:"reference"`
	// Rows cover all problems. Slices repeat them for each dimension, then for
	// each function group.
	Rows   []Row   `json:"rows"`
	Slices []Slice `json:"slices"`
	Pools  []Trial `json:"identical_pools"`
	Decays []Decay `json:"decays"`

	runs map[string][]run
}

// Slice holds the rows for a part of the problems: a dimension, a group, or the
// unimodal functions.
type Slice struct {
	Dimension int    `json:"dimension,omitempty"`
	Group     string `json:"group,omitempty"`
	Rows      []Row  `json:"rows"`
}

// Row is what one setting risked, saved and achieved.
type Row struct {
	Setting string `json:"setting"`
	// Oracle says that the model read the true function, free of charge.
	Oracle bool `json:"oracle,omitempty"`
	Runs   int  `json:"runs"`
	PairRates
	// Errors are selection errors per generation with a model; see [Tally].
	Errors     Number `json:"selection_errors"`
	ErrorBound Number `json:"selection_bound"`
	// Coverage is the share of intervals that held the truth, and Nominal the
	// share that should.
	Coverage Number `json:"coverage"`
	Nominal  Number `json:"nominal_coverage"`
	// These four divide up the offspring. Other evaluations are those made
	// without a model, for a proposer, or at the very end.
	ByThreshold Number `json:"by_threshold"`
	Undecided   Number `json:"undecided"`
	Other       Number `json:"other"`
	Saved       Number `json:"saved"`
	// Reached is the fraction of targets within the budget, and Area its mean
	// over the budget, by which settings are ranked.
	Reached Estimate `json:"reached"`
	Area    Number   `json:"area"`
	// Host and Reference compare the setting with its plain host and with the
	// reference. They are nil for these themselves.
	Host      *Gain `json:"over_host,omitempty"`
	Reference *Gain `json:"over_reference,omitempty"`
}

// PairRates say how a relation fared; see [Pairs].
type PairRates struct {
	// Ordered is a share of all pairs, and the others are shares of the ordered.
	Ordered Number   `json:"ordered"`
	Wrong   Estimate `json:"wrong"`
	// Expected is the model's own forecast of Wrong, and Promised the most that
	// theory allows under a calibrated model.
	Expected Number `json:"expected"`
	Promised Number `json:"promised"`
}

// Trial is how one relation fared on the pools of the reference's runs.
type Trial struct {
	Relation string `json:"relation"`
	// Level is α for u and τ for tau.
	Level float64 `json:"level,omitempty"`
	PairRates
	// Evaluations and selection Errors are per pool, for the relation followed by f.
	Evaluations Number `json:"evaluations"`
	Errors      Number `json:"selection_errors"`
}

type run struct {
	bench.Record
	findings
}

// Summarize computes the results from the records of all runs.
func (c *Comparison) Summarize(records []bench.Record) (*Results, error) {
	if len(records) != len(c.benchmark.Jobs()) {
		return nil, fmt.Errorf("got %d of the comparison's %d runs", len(records), len(c.benchmark.Jobs()))
	}
	results := &Results{Problems: c.benchmark.Settings()}
	for _, contest := range c.contests {
		runs := map[string][]run{}
		for _, record := range records {
			if record.Objectives() != contest.objectives {
				continue
			}
			r := run{Record: record}
			if err := json.Unmarshal(record.Extra, &r.findings); err != nil {
				return nil, fmt.Errorf("%w: it holds %s on %v without an audit; choose a new one", bench.ErrFolder, record.Algorithm, record.ID)
			}
			runs[r.Algorithm] = append(runs[r.Algorithm], r)
		}
		if len(contest.entrants) > 0 {
			results.Contests = append(results.Contests, contest.summarize(runs))
		}
	}
	return results, nil
}

// unimodal names the slice of bbob's functions 1, 2 and 5 to 14.
const unimodal = "unimodal"

func isUnimodal(id bbob.ID) bool {
	parts := id.Parts()
	return parts != nil && !slices.ContainsFunc(parts, func(p bbob.ID) bool { return p.Function == 3 || p.Function == 4 || p.Function > 14 })
}

func (c contest) summarize(runs map[string][]run) Contest {
	result := Contest{
		Objectives: c.objectives, Reference: c.reference, runs: runs,
		Rows: c.rows(runs, func(bbob.ID) bool { return true }), Pools: trials(runs[c.reference]),
	}
	var dimensions []int
	var groups []string
	for _, r := range runs[c.entrants[0].spec] {
		dimensions, groups = append(dimensions, r.Dimension), append(groups, r.Group())
	}
	for _, d := range distinct(dimensions) {
		result.Slices = append(result.Slices, Slice{Dimension: d, Rows: c.rows(runs, func(id bbob.ID) bool { return id.Dimension == d })})
	}
	groups = distinct(groups)
	slices.SortFunc(groups, strings.Compare)
	for _, group := range groups {
		result.Slices = append(result.Slices, Slice{Group: group, Rows: c.rows(runs, func(id bbob.ID) bool { return id.Group() == group })})
	}
	if rows := c.rows(runs, isUnimodal); rows[0].Runs > 0 {
		result.Slices = append(result.Slices, Slice{Group: unimodal, Rows: rows})
	}
	for _, e := range c.entrants {
		for _, group := range groups {
			if decay, ok := fitDecay(filter(runs[e.spec], func(id bbob.ID) bool { return id.Group() == group })); ok {
				result.Decays = append(result.Decays, decay)
			}
		}
	}
	return result
}

func filter(runs []run, keep func(bbob.ID) bool) []run {
	return slices.DeleteFunc(slices.Clone(runs), func(r run) bool { return !keep(r.ID) })
}

func (c contest) rows(runs map[string][]run, keep func(bbob.ID) bool) []Row {
	rows := make([]Row, len(c.entrants))
	var overHosts, overReference []*Gain
	for i, e := range c.entrants {
		own := filter(runs[e.spec], keep)
		rows[i] = newRow(e, own)
		if e.spec == e.plain {
			continue
		}
		rows[i].Host = new(gain(own, runs[e.plain], e.plain))
		if e.spec != c.reference {
			rows[i].Reference = new(gain(own, runs[c.reference], c.reference))
		}
		overHosts, overReference = append(overHosts, rows[i].Host), append(overReference, rows[i].Reference)
	}
	correct(overHosts)
	correct(overReference)
	return rows
}

func newRow(e entrant, runs []run) Row {
	mean := func(value func(run) float64) Number { return Number(meanOf(runs, value)) }
	modelled := slices.DeleteFunc(slices.Clone(runs), func(r run) bool { return r.Generations == 0 })
	// The offspring of a run's unfinished last generation count only if evaluated.
	ofOffspring := func(count func(run) int) Number {
		return mean(func(r run) float64 { return share(count(r), max(r.Offspring, r.Evaluations)) })
	}
	return Row{
		Setting: e.spec, Oracle: e.oracle, Runs: len(runs),
		PairRates:   pairRates(runs, func(r run) (Pairs, float64) { return r.Pairs, r.Promise }),
		Errors:      mean(func(r run) float64 { return share(r.Errors, r.Generations) }),
		ErrorBound:  mean(func(r run) float64 { return r.ErrorBound / float64(r.Generations) }),
		Coverage:    mean(func(r run) float64 { return share(r.Covered, r.Intervals) }),
		Nominal:     Number(meanOf(modelled, func(r run) float64 { return r.Nominal })),
		ByThreshold: ofOffspring(func(r run) int { return r.ByThreshold }),
		Undecided:   ofOffspring(func(r run) int { return r.Undecided }),
		Other:       ofOffspring(func(r run) int { return r.Evaluations - r.ByThreshold - r.Undecided }),
		Saved:       ofOffspring(func(r run) int { return max(r.Offspring-r.Evaluations, 0) }),
		Reached:     estimateMean(runs, run.reached),
		Area:        mean(run.area),
	}
}

// pairRates gives the pairs of every run the same total weight.
func pairRates(runs []run, of func(run) (Pairs, float64)) PairRates {
	var all []Pairs
	promised := missing
	for _, r := range runs {
		if pairs, promise := of(r); pairs.Total > 0 {
			if all = append(all, pairs); promise < 1 {
				promised = Number(promise)
			}
		}
	}
	ordered := func(sample []Pairs) float64 {
		return meanOf(sample, func(p Pairs) float64 { return share(p.Ordered, p.Total) })
	}
	wrong := func(sample []Pairs) float64 {
		// A resample may hold no ordered pair, and then no wrong one.
		return meanOf(sample, func(p Pairs) float64 { return share(p.Wrong, p.Total) }) / cmp.Or(ordered(sample), 1)
	}
	rates := PairRates{Ordered: Number(ordered(all)), Wrong: exactly(missing), Expected: missing, Promised: promised}
	if rates.Ordered > 0 {
		rates.Wrong = estimate(all, wrong)
		rates.Expected = Number(meanOf(all, func(p Pairs) float64 { return p.Expected / float64(p.Total) })) / rates.Ordered
	}
	return rates
}

func trials(runs []run) []Trial {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r run) bool { return r.Generations == 0 })
	if len(runs) == 0 {
		return nil
	}
	// A folder may have been continued with a catalog of more or fewer relations.
	var trials []Trial
	for _, first := range runs[0].Probes {
		probeOf := func(r run) *probe {
			for _, p := range r.Probes {
				if p.Relation == first.Relation && p.Level == first.Level {
					return p
				}
			}
			return nil
		}
		probed := slices.DeleteFunc(slices.Clone(runs), func(r run) bool { return probeOf(r) == nil })
		trials = append(trials, Trial{
			Relation: first.Relation, Level: first.Level,
			PairRates:   pairRates(probed, func(r run) (Pairs, float64) { return probeOf(r).Pairs, probeOf(r).Promise }),
			Evaluations: Number(meanOf(probed, func(r run) float64 { return share(probeOf(r).Evaluations, r.Generations) })),
			Errors:      Number(meanOf(probed, func(r run) float64 { return share(probeOf(r).Errors, r.Generations) })),
		})
	}
	return trials
}

// ranks gives each row its place by area, from 1. Equal areas share a place.
func ranks(rows []Row) []int {
	places := make([]int, len(rows))
	for i, row := range rows {
		places[i] = 1
		for _, other := range rows {
			places[i] += max(cmp.Compare(other.Area, row.Area), 0)
		}
	}
	return places
}
