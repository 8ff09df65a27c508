package compare

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
)

// significance is the level at which a corrected test earns a star.
const significance = 0.05

// Print writes the main tables as text, each with a few lines on how to read it.
func (r *Results) Print(w io.Writer) error {
	out := bufio.NewWriter(w)
	section := func(title string, t page.Table) {
		if len(t.Rows) > 0 {
			fmt.Fprintf(out, "\n%s\n\n", title)
			_ = t.Print(out) // Flush reports the error.
			fmt.Fprintf(out, "\n%s\n", t.Caption)
		}
	}
	for i, c := range r.Contests {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintln(out, r.title(c))
		section("WHAT EACH SETTING SAVES AND GAINS", c.gainTable())
		section("WHAT EACH SETTING RISKS", c.riskTable())
		section("THE RELATIONS ON IDENTICAL POOLS", c.poolTable())
		for _, note := range c.notes() {
			fmt.Fprintf(out, "\n%s\n", note)
		}
	}
	return out.Flush()
}

func (c Contest) notes() (notes []string) {
	if slices.ContainsFunc(c.Rows, func(row Row) bool { return row.Oracle }) {
		notes = append(notes, "An [oracle] reads the true function free of charge. Its savings are not those of an optimiser.")
	}
	if slices.ContainsFunc(c.runs[c.Rows[0].Setting], func(r run) bool { return r.Hits == nil }) {
		notes = append(notes, "Problems without a known optimum or reference hypervolume have no targets: they count in the audit alone.")
	}
	switch runs := c.runs[c.Rows[0].Setting]; runs[0].Suite {
	case bbob.Noisy:
		notes = append(notes, "The truth is the noise-free value, so errors include those that noise causes. "+
			"Uniform and Cauchy noise are biased, which makes intervals miss the truth.")
	case bbob.Constrained, bbob.Engineering:
		notes = append(notes, "A pair is also wrong if its better member in truth violates the constraints more.")
	default:
	}
	return notes
}

func (r *Results) title(c Contest) string {
	objectives := "one objective"
	if c.Objectives > 1 {
		objectives = fmt.Sprint(c.Objectives, " objectives")
	}
	dimensions := strings.ReplaceAll(strings.Trim(fmt.Sprint(r.Problems.Dimensions), "[]"), " ", ", ")
	return fmt.Sprintf("%s, %s, D = %s: %d runs a setting, of %d × D evaluations",
		r.Problems.Suite, objectives, dimensions, c.Rows[0].Runs, r.Problems.Budget)
}

// name is what to call a setting.
func (c Contest) name(spec string) string { return cmp.Or(c.labels[spec], spec) }

func (c Contest) label(row Row) string {
	if row.Oracle {
		return c.name(row.Setting) + " [oracle]"
	}
	return c.name(row.Setting)
}

// curve names the sweep that the trial is a part of.
func (t Trial) curve() string {
	if t.Option == "" || t.Option == t.Relation {
		return t.Relation
	}
	return t.Relation + ", " + t.Option
}

func (t Trial) label() string {
	if t.Option == "" {
		return t.curve()
	}
	return fmt.Sprintf("%s=%g", t.curve(), t.Level)
}

func (c Contest) gainTable() page.Table {
	t := page.Table{
		Name:   "savings",
		Header: []string{"setting", "by threshold", "undecided", "spot checks", "saved", "targets", "speed-up", "95 % interval"},
		Caption: `Of all offspring, some were evaluated because their interval was wider than the threshold ε, some
because the relations left the selection undecided, some to check a decision, and some were saved; the
rest had no model yet. Targets is the share reached within the budget. Speed-up is how many times fewer
evaluations than its plain host a setting needs, as a geometric mean over the problems; * marks a
difference that a paired test confirms at 5 %, corrected for the number of settings.`,
	}
	for _, row := range c.Rows {
		if row.Host == nil {
			t.Add(c.label(row), "", "", "", "", percent(row.Reached.Value), "", "")
			continue
		}
		t.Add(c.label(row), percent(row.ByThreshold), percent(row.Undecided), percent(row.SpotChecks), percent(row.Saved),
			percent(row.Reached.Value), row.Host.starred(), row.Host.Speedup.interval(2))
	}
	return t
}

func (c Contest) riskTable() page.Table {
	t := page.Table{
		Name:   "risks",
		Header: []string{"setting", "pairs ordered", "wrong", "promised", "intervals held", "nominal", "selection errors", "bound"},
		Caption: `Wrong is the share of the ordered pairs that true values reverse, and the relation promises at most the
next figure. Where the model's own intervals held the truth less often than nominal, only calibration
keeps that promise; the published variants have none. Selection errors are wrong survivors per generation.`,
	}
	for _, row := range c.Rows {
		if row.Host != nil {
			t.Add(c.label(row), percent(row.Ordered), rare(row.Wrong.Value), rare(row.Promised),
				percent(row.Coverage), percent(row.Nominal), fixed(row.Errors, 3), fixed(row.ErrorBound, 3))
		}
	}
	return t
}

func (c Contest) poolTable() page.Table {
	t := page.Table{
		Name:   "pools",
		Header: []string{"relation", "pairs ordered", "wrong", "promised", "evaluations", "selection errors"},
		Caption: "Every relation sees the same pools, those of " + c.name(c.Reference) + `, so the search path plays no part.
Evaluations and selection errors are per pool, for the relation followed by f, selecting by fronts.`,
	}
	for _, trial := range c.Pools {
		t.Add(trial.label(), percent(trial.Ordered), rare(trial.Wrong.Value), rare(trial.Promised),
			fixed(trial.Evaluations, 2), fixed(trial.Errors, 3))
	}
	return t
}

func percent(n Number) string { return page.Percent(float64(n)) }

// rare formats a share that may be far below one percent.
func rare(n Number) string {
	if !n.finite() {
		return page.Missing
	}
	return fixed(100*n, 2) + "%"
}

func fixed(n Number, decimals int) string {
	if !n.finite() {
		return page.Missing
	}
	return strconv.FormatFloat(float64(n), 'f', decimals, 64)
}

func (e Estimate) interval(decimals int) string {
	if !(e.Low + e.High).finite() {
		return page.Missing
	}
	return fixed(e.Low, decimals) + "–" + fixed(e.High, decimals)
}

func (g *Gain) starred() string {
	if g.P < significance {
		return fixed(g.Speedup.Value, 2) + "*"
	}
	return fixed(g.Speedup.Value, 2)
}

// rankTable ranks the settings within each function group.
func (c Contest) rankTable() page.Table {
	t := page.Table{
		Name:   "ranks",
		Header: []string{"setting", "all"},
		Caption: "The place of each setting by the area under its curve of targets reached, and in brackets its " +
			"speed-up over its plain host. The best of each group is in bold.",
	}
	columns := [][]Row{c.Rows}
	for _, slice := range c.Slices {
		if slice.Group != "" && slice.Group != unimodal {
			t.Header, columns = append(t.Header, shortGroup(slice.Group)), append(columns, slice.Rows)
		}
	}
	for i, row := range c.Rows {
		t.Add(c.label(row))
		for column, rows := range columns {
			t.Rows[i] = append(t.Rows[i], rows[i].placeAndGain(rows))
			if rows[i].Area.finite() && rows[i].rank(rows) == 1 {
				t.Embolden(column + 1)
			}
		}
	}
	return t
}

func (row Row) placeAndGain(rows []Row) string {
	switch {
	case !row.Area.finite():
		return page.Missing
	case row.Host == nil:
		return strconv.Itoa(row.rank(rows))
	}
	return fmt.Sprintf("%d (%s)", row.rank(rows), row.Host.starred())
}

// shortGroup turns "1-separable_2-moderate" into "separable / moderate".
func shortGroup(group string) string {
	parts := list.Map(strings.Split(group, "_"), func(part string) string { return strings.TrimLeft(part, "0123456789-") })
	return strings.Join(parts, " / ")
}

// dimensionTable gives the outcome with its tests, overall and per dimension.
func (c Contest) dimensionTable() page.Table {
	t := page.Table{
		Name:   "speed-up",
		Header: []string{"setting", "D", "targets", "95 % interval", "over host", "95 % interval", "p", "over reference", "95 % interval", "p"},
		Caption: "Speed-ups over the plain host and over the reference, " + c.name(c.Reference) + ". Intervals are bootstrapped over " +
			"the problems. p is that of a signed-rank test, problem by problem, with Holm's correction over the settings.",
	}
	add := func(label, dimension string, row Row) {
		cells := []string{label, dimension, fixed(row.Reached.Value, 3), row.Reached.interval(3)}
		for _, g := range []*Gain{row.Host, row.Reference} {
			if g == nil {
				cells = append(cells, "", "", "")
			} else {
				cells = append(cells, fixed(g.Speedup.Value, 2), g.Speedup.interval(2), pValue(g.P))
			}
		}
		t.Add(cells...)
	}
	for i, row := range c.Rows {
		add(c.label(row), "all", row)
		for _, slice := range c.Slices {
			if slice.Dimension > 0 {
				add("", strconv.Itoa(slice.Dimension), slice.Rows[i])
			}
		}
	}
	return t
}

func pValue(p Number) string {
	if p < 0.001 {
		return "<0.001"
	}
	return fixed(p, 3)
}

func (c Contest) decayTables() (fits, duels page.Table) {
	fits = page.Table{
		Name:    "decay",
		Header:  []string{"setting", "group", "factor per D evaluations", "variance explained"},
		Caption: "The fit of a geometric decay to ε, of the first objective, with a starting value for each run.",
	}
	duels = page.Table{
		Name:   "duels",
		Header: []string{"setting", "group", "accepted", "at least", "at most", "undecided", "at most", "by threshold"},
		Caption: "Rates per generation of a (1+1) host, beside the bounds of the report's appendix B.3 at the fitted ε. The bounds " +
			"are those of the sphere with the same gap to the optimum and success rate, and leave out evaluations by the threshold.",
	}
	for i, d := range c.Decays {
		setting := c.name(d.Setting)
		if i > 0 && c.Decays[i-1].Setting == d.Setting {
			setting = ""
		}
		fits.Add(setting, shortGroup(d.Group), fixed(d.Rate, 3), percent(d.Explained))
		if b := d.Bounds; b != nil {
			duels.Add(setting, shortGroup(d.Group), percent(b.Accepted), percent(b.AcceptedLow), percent(b.AcceptedHigh),
				percent(b.Undecided), percent(b.UndecidedHigh), percent(b.ByThreshold))
		}
	}
	return fits, duels
}
