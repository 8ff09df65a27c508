package theory

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/internal/page"
)

// claimRisk is the chance that sampling noise contradicts a true claim. A claim
// shares it equally among its sampled comparisons (Bonferroni).
const claimRisk = 2e-5

const (
	holds = "holds"
	fails = "fails"
)

// The kinds of check.
const (
	// A test holds unless the measurement contradicts the theory.
	test = "test"
	// An effect holds only if the measurement rules out all else.
	effect = "effect"
	// A control is a test of a false form, which must fail.
	control = "control"
)

// Claim is the outcome for one claim.
type Claim struct {
	ID        string `json:"id"`
	Statement string `json:"statement"`
	// Verdict is "holds" if every control fails and every other check holds.
	Verdict string  `json:"verdict"`
	Checks  []Check `json:"checks"`

	comparisons []comparison
	figures     []page.Figure
}

// Check sums up the comparisons of one subject by the worst of them.
type Check struct {
	Kind        string `json:"kind"`
	Subject     string `json:"subject"`
	Cases       int    `json:"cases"`
	Case        string `json:"case"`
	TheoryLow   Number `json:"theory_low"`
	TheoryHigh  Number `json:"theory_high"`
	Measured    Number `json:"measured"`
	Uncertainty Number `json:"uncertainty"`
	Verdict     string `json:"verdict"`
}

// failsClaim counts a NaN against the claim even in a control: it refutes
// nothing, and means that the experiment broke.
func (c Check) failsClaim() bool {
	return (c.Verdict == holds) == (c.Kind == control) || math.IsNaN(float64(c.Measured)) ||
		math.IsNaN(float64(c.TheoryLow)) || math.IsNaN(float64(c.TheoryHigh))
}

// comparison sets one measurement against the range that a theory allows.
type comparison struct {
	kind, subject, where string
	theory               bounds.Interval
	measured             measurement
	limits               bounds.Interval
}

// holds is false if any number is NaN.
func (c comparison) holds() bool {
	if c.kind == effect {
		return c.limits.Lower > c.theory.Lower && c.limits.Upper < c.theory.Upper
	}
	return c.limits.Upper >= c.theory.Lower && c.limits.Lower <= c.theory.Upper
}

func (c comparison) uncertainty() float64 {
	return max(c.limits.Upper-c.measured.value(), c.measured.value()-c.limits.Lower)
}

// strain orders comparisons by how close they come to failing. Those in which
// nothing happened say least, and come last.
func (c comparison) strain() float64 {
	x := c.measured.value()
	strain := math.Atan2(max(c.theory.Lower-x, x-c.theory.Upper), c.uncertainty())
	switch {
	case math.IsNaN(strain):
		return math.Inf(1)
	case !c.holds():
		return strain + math.Pi
	case x == 0 || x == 1:
		return strain - math.Pi
	}
	return strain
}

func (c comparison) check(cases int) Check {
	verdict := fails
	if c.holds() {
		verdict = holds
	}
	return Check{
		Kind: c.kind, Subject: c.subject, Cases: cases, Case: c.where, Verdict: verdict,
		TheoryLow: Number(c.theory.Lower), TheoryHigh: Number(c.theory.Upper),
		Measured: Number(c.measured.value()), Uncertainty: Number(c.uncertainty()),
	}
}

// lab is where one claim's experiment notes its comparisons and figures.
type lab struct {
	*campaign
	random      *rand.Rand
	comparisons []comparison
	figures     []page.Figure
}

func (l *lab) test(subject, where string, theory bounds.Interval, measured measurement) {
	l.note(test, subject, where, theory, measured)
}

func (l *lab) control(subject, where string, theory bounds.Interval, measured measurement) {
	l.note(control, subject, where, theory, measured)
}

func (l *lab) note(kind, subject, where string, theory bounds.Interval, measured measurement) {
	l.comparisons = append(l.comparisons, comparison{kind: kind, subject: subject, where: where, theory: theory, measured: measured})
}

func (l *lab) draw(figure page.Figure) { l.figures = append(l.figures, figure) }

func (l *lab) judge(e experiment) Claim {
	sampled := 0
	for _, c := range l.comparisons {
		if _, exact := c.measured.(computed); !exact {
			sampled++
		}
	}
	var groups [][]comparison
	for i := range l.comparisons {
		c := &l.comparisons[i]
		c.limits = c.measured.limits(claimRisk / float64(sampled))
		g := slices.IndexFunc(groups, func(g []comparison) bool { return g[0].subject == c.subject && g[0].kind == c.kind })
		if g < 0 {
			g, groups = len(groups), append(groups, nil)
		}
		groups[g] = append(groups[g], *c)
	}
	claim := Claim{ID: e.id, Statement: e.statement, Verdict: holds, comparisons: l.comparisons, figures: l.figures}
	for _, group := range groups {
		worst := slices.MaxFunc(group, func(a, b comparison) int { return cmp.Compare(a.strain(), b.strain()) })
		claim.Checks = append(claim.Checks, worst.check(len(group)))
	}
	if len(groups) == 0 || slices.ContainsFunc(claim.Checks, Check.failsClaim) {
		claim.Verdict = fails
	}
	return claim
}
