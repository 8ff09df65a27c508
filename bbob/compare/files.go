package compare

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems/table"
)

// Write saves report.html with its figures and tables, and three more: relations.csv has
// a row per setting and slice, pools.csv one per relation on identical pools,
// and decay.csv one per fit of ε. Rates are shares, from 0 to 1.
func (r *Results) Write(dir string) error {
	if err := r.page().Write(filepath.Join(dir, "report.html")); err != nil {
		return err
	}
	var relations, pools, decay sheet
	for _, c := range r.Contests {
		objectives := field{"objectives", strconv.Itoa(c.Objectives)}
		for _, slice := range append([]Slice{{Rows: c.Rows}}, c.Slices...) {
			dimension := "all"
			if slice.Dimension > 0 {
				dimension = strconv.Itoa(slice.Dimension)
			}
			for _, row := range slice.Rows {
				relations.add([]field{
					{"setting", row.Setting}, objectives, {"dimension", dimension}, {"group", cmp.Or(slice.Group, "all")},
					{"rank", strconv.Itoa(row.rank(slice.Rows))},
				}, row.fields())
			}
		}
		for _, t := range c.Pools {
			level := Number(t.Level)
			if t.Option == "" {
				level = missing
			}
			pools.add([]field{{"relation", t.Relation}, cell("level", level), objectives}, t.fields(),
				[]field{cell("evaluations", t.Evaluations), cell("selection_errors", t.Errors), {"option", t.Option}})
		}
		for _, d := range c.Decays {
			decay.add([]field{{"setting", d.Setting}, objectives}, d.fields())
		}
	}
	return errors.Join(relations.write(dir, "relations.csv"), pools.write(dir, "pools.csv"), decay.write(dir, "decay.csv"))
}

// field is a cell with its column's name, so that the two cannot drift apart.
type field struct{ name, value string }

type sheet [][]string

func (s *sheet) add(parts ...[]field) {
	fields := slices.Concat(parts...)
	if len(*s) == 0 {
		*s = sheet{list.Map(fields, func(f field) string { return f.name })}
	}
	*s = append(*s, list.Map(fields, func(f field) string { return f.value }))
}

func (s sheet) write(dir, name string) error {
	if len(s) == 0 {
		return nil
	}
	var text bytes.Buffer
	_ = table.WriteCSV(&text, s) // A Buffer cannot fail.
	return os.WriteFile(filepath.Join(dir, name), text.Bytes(), 0o666)
}

func cell(name string, n Number) field {
	if !n.finite() {
		return field{name, ""}
	}
	return field{name, strconv.FormatFloat(float64(n), 'g', 6, 64)}
}

func (e Estimate) fields(name string) []field {
	return []field{cell(name, e.Value), cell(name+"_low", e.Low), cell(name+"_high", e.High)}
}

func (p PairRates) fields() []field {
	return append(append([]field{cell("ordered", p.Ordered)}, p.Wrong.fields("wrong")...),
		cell("expected_wrong", p.Expected), cell("promised_wrong", p.Promised))
}

func (g *Gain) fields(rival, suffix string) []field {
	if g == nil {
		g = &Gain{Speedup: exactly(missing), P: missing}
	}
	return append(append([]field{{rival, g.Over}}, g.Speedup.fields("speedup"+suffix)...), cell("p"+suffix, g.P))
}

func (row Row) fields() []field {
	fields := []field{{"oracle", strconv.FormatBool(row.Oracle)}, {"runs", strconv.Itoa(row.Runs)}}
	fields = append(fields, row.PairRates.fields()...)
	fields = append(fields,
		cell("selection_errors", row.Errors), cell("selection_bound", row.ErrorBound),
		cell("coverage", row.Coverage), cell("nominal_coverage", row.Nominal),
		cell("by_threshold", row.ByThreshold), cell("undecided", row.Undecided),
		cell("other", row.Other), cell("saved", row.Saved), cell("area", row.Area))
	fields = append(fields, row.Reached.fields("reached")...)
	fields = append(fields, row.Host.fields("host", "")...)
	fields = append(fields, row.Reference.fields("reference", "_reference")...)
	return append(fields, cell("spot_checks", row.SpotChecks))
}

func (d Decay) fields() []field {
	b := cmp.Or(d.Bounds, &DuelBounds{missing, missing, missing, missing, missing, missing})
	return []field{
		{"group", d.Group}, cell("rate", d.Rate), cell("explained", d.Explained),
		cell("accepted", b.Accepted), cell("accepted_low", b.AcceptedLow), cell("accepted_high", b.AcceptedHigh),
		cell("undecided", b.Undecided), cell("undecided_high", b.UndecidedHigh), cell("by_threshold", b.ByThreshold),
	}
}
