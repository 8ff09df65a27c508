package theory

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/page"
)

// Number is a float64 that JSON writes as null when it is not finite.
type Number float64

func (n Number) finite() bool { return number.Finite(float64(n)) }

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) { return number.JSON(float64(n)) }

func (n Number) short() string   { return page.Number(float64(n)) }
func (n Number) percent() string { return page.Percent(float64(n)) }

func (n Number) fixed() string {
	if !n.finite() {
		return page.Missing
	}
	return strconv.FormatFloat(float64(n), 'f', 2, 64)
}

func (c Check) theory() string {
	low, high := c.TheoryLow.short(), c.TheoryHigh.short()
	switch {
	case low == high:
		return low
	case !c.TheoryLow.finite() && c.Kind == effect:
		return "< " + high
	case !c.TheoryLow.finite():
		return "≤ " + high
	case !c.TheoryHigh.finite() && c.Kind == effect:
		return "> " + low
	case !c.TheoryHigh.finite():
		return "≥ " + low
	}
	return low + " to " + high
}

func (c Check) cells() []string {
	subject, verdict, where := c.Subject, c.Verdict, c.Case
	if c.Kind == control {
		subject, verdict = "control, "+subject, map[string]string{fails: "fails, as it must", holds: "NOT REFUTED"}[verdict]
	} else if verdict == fails {
		verdict = map[string]string{test: "FAILS", effect: "NOT SHOWN"}[c.Kind]
	}
	if c.Cases > 1 {
		where += fmt.Sprintf(" (of %d)", c.Cases)
	}
	return []string{subject, c.theory(), c.Measured.short(), "±" + strconv.FormatFloat(float64(c.Uncertainty), 'g', 2, 64), verdict, where}
}

func (c Claim) table() page.Table {
	t := page.Table{Header: []string{"check", "theory", "measured", "uncertainty", "verdict", "worst case"}}
	for _, check := range c.Checks {
		t.Add(check.cells()...)
	}
	return t
}

func (c Claim) blocks() []page.Block {
	note := page.Note(fmt.Sprintf("%s %s. %s", c.ID, c.Verdict, c.Statement))
	return append([]page.Block{note, c.table()}, blocks(c.figures)...)
}

func (r *Results) summary() string {
	failed := r.Failed()
	text := fmt.Sprintf("%d of %d claims hold", len(r.Claims)-len(failed), len(r.Claims))
	if len(failed) > 0 {
		text += "; failing: " + strings.Join(failed, ", ")
	}
	return text + "."
}

func (r *Results) method() string {
	return fmt.Sprintf("Sampling noise contradicts a true claim with probability below about %s; the uncertainties are confidence limits at that level.", page.Number(r.Risk))
}

// Print writes every claim with its checks, the Kriging study, and a summary.
func (r *Results) Print(w io.Writer) error {
	out := bufio.NewWriter(w)
	table := func(t page.Table) {
		var rows strings.Builder
		_ = t.Print(&rows) // A Builder cannot fail.
		for line := range strings.Lines(rows.String()) {
			fmt.Fprint(out, "    ", line)
		}
		fmt.Fprintln(out)
	}
	for _, c := range r.Claims {
		fmt.Fprintf(out, "%-3s %s: %s\n", c.ID, c.Verdict, c.Statement)
		table(c.table())
	}
	if len(r.Kriging) > 0 {
		for _, t := range r.krigingTables() {
			fmt.Fprintln(out, "Real Kriging (no verdict).", t.Caption)
			table(t)
		}
	}
	if len(r.Claims) > 0 {
		fmt.Fprintf(out, "%s\n%s\n", r.method(), r.summary())
	}
	return out.Flush()
}

// Write saves report.html, its figures and all data in dir. The command is the
// one that repeats the run.
func (r *Results) Write(dir, command string) error {
	p := page.Page{Title: "The theory of SAPEO and PAL, by experiment"}
	overview := page.Table{Header: []string{"claim", "verdict", "statement"}}
	for _, c := range r.Claims {
		overview.Add(c.ID, c.Verdict, c.Statement)
		if c.Verdict == fails {
			overview.Embolden(1)
		}
	}
	if len(r.Claims) > 0 {
		p.Subtitle = r.summary()
		p.Add("Verdicts", page.Text(r.method()+" Each check shows the worst of its cases. A control runs a false form, mostly the one that a "+
			"paper prints, and must fail. Here z = Φ⁻¹(1−α/2), R is the distance to the optimum, and N the dimension."), overview)
	}
	for _, f := range families {
		claims := list.Filter(r.Claims, func(c Claim) bool { return f.has(c.ID) })
		p.Add(f.title, slices.Concat(list.Map(claims, Claim.blocks)...)...)
	}
	if len(r.Kriging) > 0 {
		p.Add("With a real Kriging model", slices.Concat([]page.Block{page.Text(krigingText)}, blocks(r.krigingTables()), blocks(r.krigingFigures))...)
	}
	p.Add("To repeat it", page.Code(command))
	return cmp.Or(p.Write(filepath.Join(dir, "report.html")), r.writeData(dir))
}

func blocks[T page.Block](items []T) []page.Block {
	return list.Map(items, func(item T) page.Block { return item })
}
