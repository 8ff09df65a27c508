package sampler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
)

// editedAfter is how many trials in a row must show a new range, or a value that
// the user imposes, before it counts as the user's decision.
const editedAfter = 2

// forgottenAfter is how many trials a range or a parameter must be missing from, for no
// reason that can be seen, before it is left out of the search. Each change of the space
// costs a warm start with all trials, so in a long study it must grow rare.
func (s *Sampler) forgottenAfter() int {
	const least, oneIn = 20, 100
	return max(least, len(s.trials)/oneIn)
}

// column is one parameter through all finished trials.
type column struct {
	name string // in conditions
	// values holds the coordinates by the trial's place in Sampler.trials.
	values map[int]float64
	latest int // of those places
	// complete counts those of them that are complete trials.
	complete int

	span, hull span // the latest, and one that holds all
	spans      map[span]bool
	// streak counts the trials in a row with the latest span, and novel says that
	// none before them had it.
	streak int
	novel  bool
	// imposed counts the trials in a row that took the latest value without asking for it.
	imposed int
	// evidence holds what the trials say of each column on which this one may depend.
	evidence map[*column]*evidence
}

// evidence holds the values that a parent column had in the trials with a parameter,
// and in the complete ones without it.
type evidence struct {
	with, without map[float64]bool
	// refuted says that no test of the parent can tell those trials apart.
	refuted bool
	seen    int // trials
}

func (c *column) add(place int, p Parameter) {
	span := p.span()
	if len(c.spans) == 0 {
		c.hull = span
	}
	if span != c.span || c.streak == 0 {
		c.streak, c.novel = 0, !c.spans[span]
	}
	c.streak++
	c.span, c.hull, c.spans[span] = span, c.hull.join(span), true
	c.values[place], c.latest = p.searched(), place
}

func (c *column) noteImposed(imposed bool, x float64) {
	if !imposed || x != c.values[c.latest] {
		c.imposed = 0
	}
	if imposed {
		c.imposed++
	}
}

// searched is the span to search. A range that depends on other parameters keeps
// changing, and gets the hull; one that the user has edited stays.
func (c *column) searched(forgottenAfter int) span {
	switch {
	case c.imposed >= editedAfter && c.span.min < c.span.max:
		return span{min: c.values[c.latest], max: c.values[c.latest]}
	case c.streak >= forgottenAfter || c.streak >= editedAfter && c.novel:
		return c.span
	}
	return c.hull
}

// infer returns the space that the finished trials show, and the column of each variable.
func (s *Sampler) infer() (space problems.Space, columns []*column) {
	for _, c := range s.columns {
		v := c.searched(s.forgottenAfter()).variable(c.name)
		if c.complete < len(s.complete) {
			v.When = c.condition(s.trials, space, columns)
		}
		if since, _ := slices.BinarySearch(s.complete, c.latest+1); v.When == "" && len(s.complete)-since >= s.forgottenAfter() {
			continue
		}
		space, columns = append(space, v), append(columns, c)
	}
	return space, columns
}

func (c *column) has(place int) bool {
	_, ok := c.values[place]
	return ok
}

// condition returns a test of one earlier choice or integer that tells the trials with
// this parameter from those lacking it, or "". A guess that is wrong lasts only until a
// trial contradicts it. The fewer values a variable has, the less likely it fits by chance.
func (c *column) condition(trials []Trial, earlier problems.Space, columns []*column) string {
	type candidate struct {
		text string
		size float64
	}
	var candidates []candidate
	for i, parent := range columns {
		if v := earlier[i]; v.Kind != problems.Real && !v.Fixed() {
			if text := c.evidenceOf(parent, trials).test(v); text != "" {
				candidates = append(candidates, candidate{text, parent.hull.max - parent.hull.min})
			}
		}
	}
	if candidates == nil {
		return ""
	}
	return slices.MinFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.size, b.size) }).text
}

// evidenceOf takes in the trials that are new since it was last asked about parent.
func (c *column) evidenceOf(parent *column, trials []Trial) *evidence {
	e := c.evidence[parent]
	if e == nil {
		e = &evidence{with: map[float64]bool{}, without: map[float64]bool{}}
		c.evidence[parent] = e
	}
	for ; e.seen < len(trials) && !e.refuted; e.seen++ {
		switch value, known := parent.values[e.seen]; {
		case c.has(e.seen):
			e.with[value], e.refuted = true, !known || e.without[value]
		case known && trials[e.seen].State == Complete:
			e.without[value], e.refuted = true, e.with[value]
		}
	}
	return e
}

// test returns the condition on the parent's variable that the evidence shows, or "".
func (e *evidence) test(v problems.Variable) string {
	if e.refuted || len(e.without) == 0 {
		return ""
	}
	values, without := slices.Sorted(maps.Keys(e.with)), slices.Collect(maps.Keys(e.without))
	format := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	const mostListed = 8
	switch ordered := v.Kind == problems.Integer; {
	case ordered && slices.Max(without) < values[0]:
		return fmt.Sprint(v.Name, " >= ", format(values[0]))
	case ordered && slices.Min(without) > values[len(values)-1]:
		return fmt.Sprint(v.Name, " <= ", format(values[len(values)-1]))
	case ordered && v.Max-v.Min >= mostListed:
		return ""
	}
	return fmt.Sprintf("%s in [%s]", v.Name, strings.Join(list.Map(values, format), ", "))
}
