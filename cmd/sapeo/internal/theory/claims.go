package theory

import (
	"fmt"
	"strings"

	"github.com/sapeo-go/sapeo/internal/list"
)

// A family is the claims whose IDs begin with one letter.
type family struct{ letter, title string }

var families = []family{{"T", "The SAPEO report"}, {"N", "Beyond the report"}, {"P", "PAL"}}

func (f family) has(id string) bool { return strings.HasPrefix(id, f.letter) }

// ids returns the family's range, as in "T1 to T20".
func (f family) ids() string {
	members := list.Filter(experiments, func(e experiment) bool { return f.has(e.id) })
	return fmt.Sprint(members[0].id, " to ", members[len(members)-1].id)
}

// Contents lists the families of claims, one a line, each with its IDs.
func Contents() string {
	return strings.Join(list.Map(families, func(f family) string { return fmt.Sprintf("  %-10s %s", f.ids(), f.title) }), "\n")
}

// experiment is a claim, in its corrected form, with the way to check it.
type experiment struct {
	id        string
	run       func(*lab)
	statement string
}

// A new claim needs a row here, its function in any file, and a row in the faults
// of faults_test.go. The function takes what it tests from [parts].
var experiments = []experiment{
	{"T1", pairOrder, "For jointly normal X and Y, P(X ≤ Y) = Φ((μY−μX)/s) with s² = σX² + σY² − 2ρσXσY."},
	{"T2", orderByMeans, "Ranking by the means (relation p) is right with probability at least 1/2."},
	{"T3", orderByIntervals, "Ranking by separated intervals (relation u) is wrong with probability at most α/2."},
	{"T4", krigingCorrelation, "Kriging errors can be negatively correlated, and T3 holds all the same."},
	{"T5", tableOne, "In every cell of Table 1 the frequency of ranking errors stays below α/2."},
	{"T6", independentOrder, "With independent errors and gap ratio γ, 1 − α/2 ≤ P(right order) ≤ Φ(z·√(1+(1+γ)²))."},
	{"T7", wholeRanking, "A whole ranking is right with probability P(y ≤ 0), y ~ N(Bm, BΣBᵀ), even if that is singular."},
	{"T8", selectionErrors, "A cut between ranks selects at most min(μ, λ−μ)·(1−p) wrong members on average."},
	{"T9", thresholdEvaluation, "A Lipschitz model of one point forces an evaluation with probability Q_{N/2}(d/σ, ε/(Lzσ))."},
	{"T10", childDistance, "The child's distance from a fixed point, over σ, follows a noncentral chi law."},
	{"T11", nextDistance, "The next distance to the archive has an atom 1 − Pε at 0, and the child's density up to ε/(Lz)."},
	{"T12", singleArchivePoint, "With one archive point no two predictions are comparable."},
	{"T13", largerArchives, "With more archive points eq. 46 decides comparability, and some pairs are comparable."},
	{"T14", acceptance, "If errors are at most ε, F(R²−4ε) ≤ P(accept) ≤ F(R²), where F(c) = P(child's value ≤ c)."},
	{"T15", marcumOrders, "The Poisson–gamma series gives Marcum's Q for every real order; eq. 61 only for whole ones."},
	{"T16", rejection, "If errors are at most ε, 1 − F(R²+4ε) ≤ P(reject) ≤ 1 − F(R²)."},
	{"T17", incomparability, "If errors are at most ε, 0 ≤ P(incomparable) ≤ F(R²+4ε) − F(R²−4ε)."},
	{"T18", figuresThreeAndFour, "T14, T16 and T17 hold at every distance, and two laws of errors attain all their bounds."},
	{"T19", progressRate, "The progress rate, which the report leaves open, lies within the bounds of N1."},
	{"T20", negativeProgress, "No schedule for ε causes regress while errors are bounded and decisions are made by intervals."},
	{"N1", progressBounds, "Progress is at most G(R²), and at least G(R²), G(R²−4ε) or G(R²−2ε)+G(R²+2ε)−G(R²) by policy."},
	{"N2", exactRankingError, "Touching intervals err with probability Φ(−z(1+β)/√(1+β²−2ρβ)), which is α/2 at ρ = −1."},
	{"N3", linearConvergence, "With σ ∝ R/N and ε ∝ R²/N convergence is linear; a constant ε stops it, a geometric one caps it."},
	{"N4", markovChain, "Evaluating incomparable pairs costs w(v+2a)/(a+w) evaluations per generation."},
	{"N5", calibratedShare, "With calibration τ keeps its promise under a wrong model, but for 0.5 % of all pairs."},
	{"N6", doubtfulFeasibility, "A relation keeps its promise when feasibility is only predicted."},
	{"N7", noisyMeasurements, "τ keeps its promise between noisy measurements, and repeats those that can settle a pair."},
	{"P1", containment, "With probability 1−δ every true value stays within √β_t deviations of its mean, for all t."},
	{"P2", informationIdentity, "The gains ½·ln(1 + variance/σ²) of any measurements add up to ½·ln det(I + K/σ²)."},
	{"P3", squaredWidths, "In every run, the squared widths up to T add up to at most C₁·β_T·I_T."},
	{"P4", summedWidths, "In every run, the widths up to T add up to at most √(C₁·T·β_T·I_T)."},
	{"P5", fallingWidths, "The greatest live width never increases."},
	{"P6", lastWidth, "The greatest live width at T is at most √(C₁·β_T·γ_T/T), with C₁ = 8/ln(1+σ⁻²)."},
	{"P7", gainGrowth, "γ_T is at most (n|E|/2)·ln(1 + T/(|E|σ²)) and the greedy gain over 1 − 1/e, so widths tend to 0."},
	{"P8", discardedPoints, "Discarded points can be forgotten if ε = 0, or under the safe rule."},
	{"P9", termination, "Once no live rectangle is wider than 2ε, PAL leaves no point undecided."},
	{"P10", hypervolumeBound, "For values within A of the reference point, a shift by h loses at most n·A^(n−1)·h of hypervolume."},
	{"P11", repairedTheorem, "The safe rule at ε = η/(n(2a)^(n−1)) stops in time and loses at most η, with probability 1−δ."},
	{"P12", toleranceTradeOff, "A larger ε stops sooner; under ε-PAL's rule it also costs less and has a larger error."},
	{"P13", widthBeatsRandom, "Measuring the widest rectangle beats measuring at random, at equal cost."},
	{"P14", promiseUnderNoise, "The default rule is wrong with probability at most δ, even with noisy replicates or a long upper tail."},
	{"P15", noClaimWithoutVariation, "The default rule claims nothing of an objective that has not varied."},
	{"P16", promiseUnderLimits, "With a measured limit, the default rule's answer is feasible and covers the feasible rows."},
}
