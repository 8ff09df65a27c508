package theory

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/internal/list"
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

	cases   []Check
	figures []page.Figure
}

// Check is a judged comparison. In a claim, the worst of a subject stands for all its Cases.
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

	// strain orders checks by how close they come to failing.
	strain float64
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
}

// check judges the comparison at the given risk. It fails if any number is NaN.
func (c comparison) check(risk float64) Check {
	x, limits := c.measured.value(), c.measured.limits(risk)
	uncertainty := max(limits.Upper-x, x-limits.Lower)
	agrees := limits.Upper >= c.theory.Lower && limits.Lower <= c.theory.Upper
	if c.kind == effect {
		agrees = limits.Lower > c.theory.Lower && limits.Upper < c.theory.Upper
	}
	verdict, strain := holds, math.Atan2(max(c.theory.Lower-x, x-c.theory.Upper), uncertainty)
	if !agrees {
		verdict, strain = fails, strain+math.Pi
	} else if x == 0 || x == 1 {
		strain -= math.Pi // A comparison in which nothing happened says least.
	}
	if math.IsNaN(strain) {
		strain = math.Inf(1)
	}
	return Check{
		Kind: c.kind, Subject: c.subject, Case: c.where, Verdict: verdict, strain: strain,
		TheoryLow: Number(c.theory.Lower), TheoryHigh: Number(c.theory.Upper),
		Measured: Number(x), Uncertainty: Number(uncertainty),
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
	l.comparisons = append(l.comparisons, comparison{kind, subject, where, theory, measured})
}

func (l *lab) draw(figure page.Figure) { l.figures = append(l.figures, figure) }

func (l *lab) judge(e experiment) Claim {
	sampled := 0
	for _, c := range l.comparisons {
		if _, exact := c.measured.(computed); !exact {
			sampled++
		}
	}
	cases := list.Map(l.comparisons, func(c comparison) Check { return c.check(claimRisk / float64(sampled)) })
	claim := Claim{ID: e.id, Statement: e.statement, Verdict: holds, cases: cases, figures: l.figures}
	for _, group := range list.Groups(cases, func(c Check) [2]string { return [2]string{c.Kind, c.Subject} }) {
		worst := slices.MaxFunc(group, func(a, b Check) int { return cmp.Compare(a.strain, b.strain) })
		worst.Cases = len(group)
		claim.Checks = append(claim.Checks, worst)
	}
	if len(cases) == 0 || slices.ContainsFunc(claim.Checks, Check.failsClaim) {
		claim.Verdict = fails
	}
	return claim
}
