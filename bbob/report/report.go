// Package report turns benchmark results into a summary for the terminal and a
// report for a paper: runtime distributions, expected runtimes with significance
// tests, rankings, errors at fixed budgets, scaling, convergence plots and Pareto
// fronts, beside the best published results.
//
// It reads the folders that package bench writes and the COCO logs of any other
// algorithm. Every measure counts evaluations that were really made: unlike
// COCO's figures, the distributions hold no simulated restarts.
package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/bbob/cocolog"
	"github.com/sapeo-go/sapeo/internal/page"
)

// Report holds the results of some algorithms.
type Report struct {
	entrants []*entrant
	suites   []*suite
	versus   []string
}

// Read loads result folders. Each is a benchmark's output or the COCO logs of
// an algorithm, which is then named after the folder.
//
// An algorithm that is in several benchmarks of one suite, budget and bound is
// pooled, unless a run that they share shows that its code differed.
func Read(dirs ...string) (*Report, error) { return read(dirs, pooled) }

// ReadApart is [Read] without pooling.
func ReadApart(dirs ...string) (*Report, error) { return read(dirs, slices.Clone) }

func read(dirs []string, pool func([]*entrant) []*entrant) (*Report, error) {
	if len(dirs) == 0 {
		return nil, errors.New("no result folder given")
	}
	entrants, err := readEntrants(dirs)
	if err != nil {
		return nil, err
	}
	entrants = pool(entrants)
	nameApart(entrants)
	measureFromBest(entrants)
	return &Report{entrants: entrants, suites: splitIntoSuites(entrants)}, nil
}

// Label renames algorithms wherever they are shown. Each choice is NAME=LABEL.
func (r *Report) Label(choices ...string) error {
	labels, err := page.Relabel(names(r.entrants), choices)
	if err != nil {
		return err
	}
	for _, e := range r.entrants {
		e.name = labels[e.name]
	}
	for i, name := range r.versus {
		r.versus[i] = cmp.Or(labels[name], name)
	}
	return nil
}

// Versus chooses the baselines that every algorithm's speed-up is measured
// against: algorithms of the report, or published ones. A published name may
// leave out its author, and case does not matter.
//
// By default the baseline is the last algorithm, and the first is also set
// against the best published results where it ran the whole suite.
func (r *Report) Versus(baselines ...string) error {
	valid := names(r.entrants)
	for _, s := range r.suites {
		valid = append(valid, publishedNames(s.name)...)
	}
	var versus []string
	for _, name := range baselines {
		i := slices.Index(valid, name)
		if i < 0 {
			i = slices.IndexFunc(valid, func(full string) bool {
				short, _, _ := strings.Cut(full, " (")
				return strings.EqualFold(name, full) || strings.EqualFold(name, short)
			})
		}
		if i < 0 {
			return fmt.Errorf("no results of %q; there are:\n  %s", name, strings.Join(valid, "\n  "))
		}
		if !slices.ContainsFunc(r.suites, func(s *suite) bool { return s.hasCurve(valid[i]) }) {
			return fmt.Errorf("nothing here can be compared with %q: a published curve needs runs on all "+
				"functions of its suite, in one of the dimensions %s", valid[i], ranges(r.publishedDimensions(valid[i])))
		}
		if !slices.Contains(versus, valid[i]) {
			versus = append(versus, valid[i])
		}
	}
	r.versus = versus
	return nil
}

// Write saves report.html in dir, each figure as SVG and PDF in dir/figures, and
// each table as CSV and LaTeX in dir/tables.
func (r *Report) Write(dir string) error {
	p, err := r.page()
	if err != nil {
		return err
	}
	return p.Write(filepath.Join(dir, "report.html"))
}

// MarshalJSON gives the [Summary] and, as "page", all that report.html shows.
func (r *Report) MarshalJSON() ([]byte, error) {
	p, err := r.page()
	if err != nil {
		return nil, err
	}
	return json.Marshal(struct {
		Summary
		Page page.Page `json:"page"`
	}{r.Summary(), p})
}

func (r *Report) page() (page.Page, error) {
	p := page.Page{Title: r.title(), Subtitle: r.subtitle(), Paper: true}
	for _, s := range r.suites {
		prefix := ""
		if len(r.suites) > 1 {
			prefix = s.title() + ": "
		}
		fronts, err := s.fronts()
		if err != nil {
			return p, err
		}
		summary := s.summary(r.versus)
		p.Add(prefix+"Summary", summary.blocks()...)
		p.Add(prefix+"Runtime distributions", s.distributions(r.versus)...)
		p.Add(prefix+"Ranking", s.rankings()...)
		p.Add(prefix+"Scaling with dimension", s.scaling(summary.Speedups)...)
		p.Add(prefix+"Convergence", s.convergence()...)
		p.Add(prefix+"Pareto fronts", fronts...)
		p.Add(prefix+"Errors at fixed budgets", s.errorTables()...)
		p.Add(prefix+"Expected runtimes", s.expectedRuntimes()...)
	}
	p.Add("Settings and sources", r.sources()...)
	return p, nil
}

func (r *Report) title() string {
	algorithms := names(r.entrants)
	var suites []string
	for _, s := range r.suites {
		suites = append(suites, string(s.name))
	}
	if len(algorithms) > 4 {
		algorithms = []string{count(len(algorithms), "algorithm")}
	}
	return listed(algorithms) + " on " + cmp.Or(listed(slices.Compact(suites)), "no problem")
}

func (r *Report) subtitle() string {
	var runs []cocolog.Run
	for _, e := range r.entrants {
		runs = append(runs, e.runs...)
	}
	c := coverageOf(runs)
	return fmt.Sprintf("%s on functions %s, dimensions %s and instances %s", count(len(runs), "run"), c.functions, c.dimensions, c.instances)
}

// listed joins words as a sentence would.
func listed(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// ranges writes numbers as the command's flags take them, such as 1-5,8.
func ranges(numbers []int) string {
	numbers = distinct(numbers)
	var parts []string
	for i := 0; i < len(numbers); i++ {
		first := numbers[i]
		if i+2 < len(numbers) && numbers[i+2] == first+2 {
			for i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
				i++
			}
			parts = append(parts, fmt.Sprint(first, "-", numbers[i]))
		} else {
			parts = append(parts, fmt.Sprint(first))
		}
	}
	return strings.Join(parts, ",")
}
