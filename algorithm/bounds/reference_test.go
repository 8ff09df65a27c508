package bounds_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/internal/reference"
)

// arguments holds the name=value pairs of a row, each value as a matrix.
type arguments map[string][][]float64

func parseArguments(t *testing.T, text string) arguments {
	args := arguments{}
	for pair := range strings.SplitSeq(text, ";") {
		name, value, _ := strings.Cut(pair, "=")
		for line := range strings.SplitSeq(value, "|") {
			var row []float64
			for field := range strings.FieldsSeq(line) {
				row = append(row, parseNumber(t, field))
			}
			args[name] = append(args[name], row)
		}
	}
	return args
}

func parseNumber(t *testing.T, text string) float64 {
	x, err := strconv.ParseFloat(text, 64)
	require.NoError(t, err)
	return x
}

func (a arguments) get(name string) float64 {
	if a[name] == nil {
		return 0
	}
	return a[name][0][0]
}

func (a arguments) probability(t *testing.T) bounds.Estimate {
	mean := a["mean"][0]
	covariance := mat.NewSymDense(len(mean), nil)
	for i, row := range a["cov"] {
		for j, entry := range row {
			covariance.SetSym(i, j, entry)
		}
	}
	if a["ranks"] == nil {
		p, err := bounds.Orthant(mean, covariance, 0)
		require.NoError(t, err)
		return p
	}
	ranks := make([][]int, len(a["ranks"]))
	for r, rank := range a["ranks"] {
		for _, i := range rank {
			ranks[r] = append(ranks[r], int(i))
		}
	}
	p, err := bounds.RankingProbability(mean, covariance, ranks, 0)
	require.NoError(t, err)
	return p
}

func (a arguments) compute(t *testing.T, quantity string) float64 {
	sphere := bounds.Sphere{Dimension: int(a.get("N")), Distance: a.get("R"), Sigma: a.get("sigma"), Epsilon: a.get("eps")}
	policy := bounds.FollowMeans
	if strings.Contains(quantity, "keep") {
		policy = bounds.KeepParent
	}
	side := func(i bounds.Interval) float64 {
		if strings.HasSuffix(quantity, "_lo") {
			return i.Lower
		}
		return i.Upper
	}
	switch parts := strings.Split(quantity, "_"); parts[0] {
	case "marcum":
		tail := map[string]func(m, a, b float64) float64{"p": bounds.MarcumP, "q": bounds.MarcumQ}[parts[1]]
		return tail(a.get("M"), a.get("a"), a.get("b"))
	case "ncchi":
		return bounds.NoncentralChi{K: a.get("N"), Lambda: a.get("lambda")}.Prob(a.get("x"))
	case "ranking":
		return bounds.IntervalRankingError(a.get("alpha"), a.get("beta"), a.get("rho"), a.get("d"))
	case "mvn", "rank":
		return a.probability(t).Value
	case "accept":
		return side(sphere.Acceptance())
	case "reject":
		return side(sphere.Rejection())
	case "incomparable":
		return side(sphere.Incomparability())
	case "progress":
		gains := map[string]bounds.Gain{"dist": bounds.DistanceGain, "fit": bounds.FitnessGain, "log": bounds.LogGain}
		return side(sphere.Progress(gains[parts[1]], policy))
	case "limit":
		if parts[1] == "eps" {
			return bounds.CriticalEpsilon(a.get("sigma_star"))
		}
		return side(bounds.LimitProgress(a.get("sigma_star"), a.get("eps_star"), policy))
	}
	return math.NaN()
}

func TestReferenceValues(t *testing.T) {
	rows := reference.Table(t, "method", "reference-values.csv")
	require.Greater(t, len(rows), 500)

	worst := 0.0
	for _, row := range rows {
		want := row.Float("value")
		text, absolute := strings.CutPrefix(row.Text("tolerance"), "abs ")
		tolerance := parseNumber(t, text)
		if !absolute {
			tolerance *= math.Abs(want)
		}
		got := parseArguments(t, row.Text("arguments")).compute(t, row.Text("quantity"))
		assert.InDelta(t, want, got, tolerance, "%s %s", row.Text("quantity"), row.Text("arguments"))
		if tolerance > 0 {
			worst = max(worst, math.Abs(got-want)/tolerance)
		}
	}
	t.Logf("%d rows; the worst error is %.2g of its tolerance", len(rows), worst)
}
