package compare

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/algorithm/spec"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
)

// maxLevels bounds a sweep, since each level replays every selection.
const maxLevels = 50

// rung is a relation with one option at one level, or without an option as it is by default.
type rung struct {
	Relation string  `json:"relation"`
	Option   string  `json:"option,omitempty"`
	Level    float64 `json:"level"`
}

// ladder is a sweep of one option.
type ladder struct {
	relation, option string
	levels           []float64
}

func (l ladder) rungs() []rung {
	return list.Map(l.levels, func(level float64) rung { return rung{l.relation, l.option, level} })
}

// These ladders span the error rates between the most cautious level and p.
// Relation f decides nothing on predictions.
var usualLadders = map[string]ladder{
	"u":   {"u", "alpha", []float64{0.001, 0.05, 0.2, 0.5, 0.8}},
	"tau": {"tau", "tau", []float64{0.0005, 0.025, 0.1, 0.25, 0.4}},
	"f":   {},
}

// is also matches the rungs in folders of format 1, which name no option.
func (r rung) is(stored rung) bool {
	if stored.Option == "" && stored.Level > 0 {
		stored.Option = usualLadders[stored.Relation].option
	}
	return r == stored
}

// build returns the relation, and the factor that turns its deviations into intervals.
func (r rung) build(parts *catalog.Catalog, run catalog.Run) (relation dominance.Relation, z float64, err error) {
	text, alpha := r.Relation, sapeo.DefaultAlpha
	isAlpha := func(o spec.Option) bool { return o.Name == "alpha" }
	if r.Option == "alpha" && !slices.ContainsFunc(parts.RelationOptions(r.Relation), isAlpha) {
		alpha = r.Level
	} else if r.Option != "" {
		text = fmt.Sprintf("%s:%s=%s", r.Relation, r.Option, strconv.FormatFloat(r.Level, 'f', -1, 64))
	}
	if !(alpha > 0 && alpha < 1) {
		return nil, 0, fmt.Errorf("alpha must lie between 0 and 1, not %v", alpha)
	}
	relation, err = parts.Relation(text, run)
	if checker, ok := relation.(interface{ Validate() error }); ok && err == nil {
		err = checker.Validate()
	}
	return relation, bounds.Z(alpha), err
}

func (r rung) check(parts *catalog.Catalog) error {
	_, _, err := r.build(parts, catalog.Run{Task: problems.Task{Space: problems.Cube(2, 0, 1), Objectives: 1}})
	return err
}

// allRungs lists what to try on identical pools: each relation by its sweeps, or else as usual.
func allRungs(parts *catalog.Catalog, sweeps []string) (rungs []rung, err error) {
	var chosen []rung
	for _, text := range sweeps {
		l, err := parseSweep(parts, text)
		if err != nil {
			return nil, fmt.Errorf("sweep %q: %w", text, err)
		}
		chosen = append(chosen, l.rungs()...)
	}
	for _, name := range parts.Relations.Names() {
		own := list.Filter(chosen, func(r rung) bool { return r.Relation == name })
		if len(own) == 0 {
			own = usualRungs(parts, name)
		}
		rungs = append(rungs, distinct(own)...)
	}
	return rungs, nil
}

// usualRungs sweeps the first positive option of a user's relation around its default.
func usualRungs(parts *catalog.Catalog, relation string) []rung {
	if l, known := usualLadders[relation]; known {
		return l.rungs()
	}
	for _, option := range parts.RelationOptions(relation) {
		if usual, err := strconv.ParseFloat(option.Default, 64); err == nil && usual > 0 {
			l := ladder{relation, option.Name, []float64{usual / 4, usual / 2, usual, 2 * usual, 4 * usual}}
			return list.Filter(l.rungs(), func(r rung) bool { return r.check(parts) == nil })
		}
	}
	return []rung{{Relation: relation}}
}

func parseSweep(parts *catalog.Catalog, text string) (l ladder, err error) {
	name, values, _ := strings.Cut(strings.ToLower(text), "=")
	relation, option, found := strings.Cut(name, ":")
	l = ladder{relation: strings.TrimSpace(relation), option: strings.TrimSpace(option)}
	if !found || l.option == "" {
		return l, errors.New("write RELATION:OPTION=LEVELS, as in tau:tau=0.01,0.1,0.3")
	}
	for value := range strings.SplitSeq(values, ",") {
		level, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		if err != nil || !number.Finite(level) {
			return l, fmt.Errorf("the level %q is not a number", value)
		}
		l.levels = append(l.levels, level)
	}
	if len(l.levels) > maxLevels {
		return l, fmt.Errorf("a sweep takes at most %d levels", maxLevels)
	}
	slices.Sort(l.levels)
	for _, r := range l.rungs() {
		if err := r.check(parts); err != nil {
			return l, err
		}
	}
	return l, nil
}
