package compare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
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

	runs   map[string][]run
	labels map[string]string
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
	// These five divide up the offspring. Other evaluations are those made
	// without a model, for a proposer, or at the very end.
	ByThreshold Number `json:"by_threshold"`
	Undecided   Number `json:"undecided"`
	SpotChecks  Number `json:"spot_checks"`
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
	// Expected is the calibrated model's own forecast of Wrong, and Promised the
	// most that the relations allow.
	Expected Number `json:"expected"`
	Promised Number `json:"promised"`
}

// Trial is how one relation fared on the pools of the reference's runs.
type Trial struct {
	Relation string `json:"relation"`
	// Option was set to Level, unless it is empty.
	Option string  `json:"option,omitempty"`
	Level  float64 `json:"level,omitempty"`
	PairRates
	// Evaluations and selection Errors are per pool, for the relation followed by f.
	Evaluations Number `json:"evaluations"`
	Errors      Number `json:"selection_errors"`
}

type run struct {
	bench.Record
	findings
}

func (r run) modelled() bool { return r.Generations > 0 }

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
			results.Contests = append(results.Contests, contest.summarize(runs, c.rungs))
		}
	}
	return results, nil
}

// Label renames settings in the printed tables and the report. Each choice is SPEC=LABEL.
func (r *Results) Label(choices ...string) error {
	labels, err := page.Relabel(list.Map(r.Problems.Algorithms, func(a bench.Algorithm) string { return a.Name }), choices)
	for i := range r.Contests {
		r.Contests[i].labels = labels
	}
	return err
}

// MarshalJSON gives the fields and, as "page", all that report.html shows.
func (r *Results) MarshalJSON() ([]byte, error) {
	type fields Results
	return json.Marshal(struct {
		*fields
		Page page.Page `json:"page"`
	}{(*fields)(r), r.page()})
}

// unimodal names the slice of bbob's functions 1, 2 and 5 to 14.
const unimodal = "unimodal"

func isUnimodal(r run) bool {
	parts := r.Parts()
	return parts != nil && !slices.ContainsFunc(parts, func(p bbob.ID) bool { return p.Function == 3 || p.Function == 4 || p.Function > 14 })
}

func (c contest) summarize(runs map[string][]run, rungs []rung) Contest {
	result := Contest{
		Objectives: c.objectives, Reference: c.reference, runs: runs,
		Rows: c.rows(runs, func(run) bool { return true }), Pools: trials(runs[c.reference], rungs),
	}
	problems := runs[c.entrants[0].spec]
	for _, d := range distinct(list.Map(problems, func(r run) int { return r.Dimension })) {
		result.Slices = append(result.Slices, Slice{Dimension: d, Rows: c.rows(runs, func(r run) bool { return r.Dimension == d })})
	}
	for _, group := range byGroup(problems) {
		name := group[0].Group()
		result.Slices = append(result.Slices, Slice{Group: name, Rows: c.rows(runs, func(r run) bool { return r.Group() == name })})
	}
	if rows := c.rows(runs, isUnimodal); rows[0].Runs > 0 {
		result.Slices = append(result.Slices, Slice{Group: unimodal, Rows: rows})
	}
	for _, e := range c.entrants {
		fitting := list.Filter(runs[e.spec], func(r run) bool { return len(r.Course) > 1 })
		result.Decays = append(result.Decays, list.Map(byGroup(fitting), fitDecay)...)
	}
	return result
}

// byGroup divides runs into function groups, in the order of their names.
func byGroup(runs []run) [][]run {
	groups := list.Groups(runs, run.Group)
	slices.SortFunc(groups, func(a, b []run) int { return cmp.Compare(a[0].Group(), b[0].Group()) })
	return groups
}

func (c contest) rows(runs map[string][]run, keep func(run) bool) []Row {
	rows := make([]Row, len(c.entrants))
	for i, e := range c.entrants {
		own := list.Filter(runs[e.spec], keep)
		rows[i] = newRow(e, own)
		if e.spec != e.plain {
			rows[i].Host = gain(own, runs[e.plain], e.plain)
		}
		if e.spec != e.plain && e.spec != c.reference {
			rows[i].Reference = gain(own, runs[c.reference], c.reference)
		}
	}
	correct(list.Map(rows, func(row Row) *Gain { return row.Host }))
	correct(list.Map(rows, func(row Row) *Gain { return row.Reference }))
	return rows
}

func newRow(e entrant, runs []run) Row {
	mean := func(value func(run) float64) Number { return Number(meanOf(runs, value)) }
	scored := list.Filter(runs, func(r run) bool { return len(r.Hits) > 0 })
	// The offspring of a run's unfinished last generation count only if evaluated.
	ofOffspring := func(count func(run) int) Number {
		return mean(func(r run) float64 { return share(count(r), max(r.Offspring, r.Evaluations)) })
	}
	return Row{
		Setting: e.spec, Oracle: e.oracle, Runs: len(runs),
		PairRates:   pairRates(runs),
		Errors:      mean(func(r run) float64 { return share(r.Errors, r.Generations) }),
		ErrorBound:  mean(func(r run) float64 { return r.ErrorBound / float64(r.Generations) }),
		Coverage:    mean(func(r run) float64 { return share(r.Covered, r.Intervals) }),
		Nominal:     Number(meanOf(list.Filter(runs, run.modelled), func(r run) float64 { return r.Nominal })),
		ByThreshold: ofOffspring(func(r run) int { return r.ByThreshold }),
		Undecided:   ofOffspring(func(r run) int { return r.Undecided }),
		SpotChecks:  ofOffspring(func(r run) int { return r.SpotChecks }),
		Other:       ofOffspring(func(r run) int { return r.Evaluations - r.ByThreshold - r.Undecided - r.SpotChecks }),
		Saved:       ofOffspring(func(r run) int { return max(r.Offspring-r.Evaluations, 0) }),
		Reached:     estimate(list.Map(scored, run.reached), func(sample []float64) float64 { return stat.Mean(sample, nil) }),
		Area:        mean(run.area),
	}
}

// pairRates gives the pairs of every run the same total weight.
func pairRates(runs []run) PairRates {
	runs = list.Filter(runs, func(r run) bool { return r.Pairs.Total > 0 })
	all, promised := list.Map(runs, func(r run) Pairs { return r.Pairs }), missing
	for _, r := range runs {
		if r.Promise < 1 {
			promised = Number(r.Promise)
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

// trials sums up each rung's probe over the runs.
func trials(runs []run, rungs []rung) (trials []Trial) {
	runs = list.Filter(runs, run.modelled)
	for _, rung := range rungs {
		var probed []run // as if the probe had decided them
		for _, r := range runs {
			if p := r.probe(rung); p != nil {
				r.Pairs, r.Promise, r.Evaluations, r.Errors = p.Pairs, p.Promise, p.Evaluations, p.Errors
				probed = append(probed, r)
			}
		}
		if len(probed) == 0 {
			continue
		}
		trials = append(trials, Trial{
			Relation: rung.Relation, Option: rung.Option, Level: rung.Level, PairRates: pairRates(probed),
			Evaluations: Number(meanOf(probed, func(r run) float64 { return share(r.Evaluations, r.Generations) })),
			Errors:      Number(meanOf(probed, func(r run) float64 { return share(r.Errors, r.Generations) })),
		})
	}
	return trials
}

// rank gives a row its place among the rows by area, from 1. Equal areas share a place.
func (row Row) rank(rows []Row) int {
	return 1 + len(list.Filter(rows, func(other Row) bool { return cmp.Less(row.Area, other.Area) }))
}
