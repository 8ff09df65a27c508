package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/bbob/cocolog"
	"github.com/sapeo-go/sapeo/internal/page"
)

// sources gives what is needed to repeat the runs, and whom to credit.
func (r *Report) sources() []page.Block {
	runs := page.Table{
		Name:    "runs",
		Caption: "The runs behind this report.",
		Header:  []string{"algorithm", "runs", "functions", "dimensions", "instances", "evaluations", "suite"},
	}
	var settings []page.Block
	described := map[string]bool{} // folders and labels
	for _, e := range r.entrants {
		c := coverageOf(e.runs)
		runs.Add(e.name, strconv.Itoa(len(e.runs)), c.functions, c.dimensions, c.instances, strconv.Itoa(c.evaluations), listed(e.suites()))
		if e.settings == nil {
			first := e.runs[0]
			settings = append(settings, page.Text(fmt.Sprintf("The logs of %s are from the folder %s, and describe it as “%s”.",
				e.name, filepath.Base(e.dir), strings.TrimSuffix(first.Algorithm+": "+first.Comment, ": "))))
			continue
		}
		for _, part := range e.parts() {
			if dir := filepath.Dir(part.dir); !described[dir] {
				described[dir], settings = true, append(settings, part.settings.blocks()...)
			}
		}
		if meaning := fmt.Sprintf("“%s” is %s.", e.name, e.spec); e.name != e.spec && !described[meaning] {
			described[meaning], settings = true, append(settings, page.Text(meaning))
		}
	}
	return append(settings, runs, page.Text(
		"The suites, targets and measures are those of COCO (Hansen, Auger, Ros, Mersmann, Tušar and Brockhoff, "+
			"Optimization Methods and Software 36(1), 2021). Published results are from COCO's archive, and belong to the "+
			"authors named with them."))
}

// coverage says what a set of runs spans.
type coverage struct {
	functions, dimensions, instances string
	evaluations                      int
}

func coverageOf(runs []cocolog.Run) coverage {
	var functions, dimensions, instances []int
	evaluations := 0
	for _, run := range runs {
		functions, dimensions, instances = append(functions, run.Function), append(dimensions, run.Dimension), append(instances, run.Instance)
		evaluations += run.Evaluations
	}
	return coverage{ranges(functions), ranges(dimensions), ranges(instances), evaluations}
}

func (s *settings) blocks() []page.Block {
	var names []string
	for _, a := range s.Algorithms {
		names = append(names, a.Name)
	}
	text := fmt.Sprintf("Release %s ran %s on %s: functions %s, dimensions %s and instances %s, in %s, with a budget of %d × D "+
		"evaluations and seed %d.", cmp.Or(s.Version, "(unknown)"), listed(names), s.Suite,
		ranges(s.Functions), ranges(s.Dimensions), ranges(s.Instances), s.box(), s.Budget, s.Seed)
	if s.Repeats > 1 {
		text += fmt.Sprintf(" It made up to %d runs on a problem.", s.Repeats)
	}
	commands := strings.TrimSpace(strings.Join(append(slices.Clone(s.Earlier), s.Command), "\n"))
	if commands == "" {
		return []page.Block{page.Text(text)}
	}
	return []page.Block{page.Text(text + " On the same kind of processor this repeats the runs exactly:"), page.Code(commands)}
}

func (s *settings) box() string {
	if s.Suite.OwnBox() {
		return "each problem's own box"
	}
	return fmt.Sprintf("[−%g, %[1]g]^D", s.Bound)
}
