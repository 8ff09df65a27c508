package cocolog

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sapeo-go/sapeo/bbob"
)

// COCO leaves the point out of a line above these dimensions.
const (
	widestPoint        = 6
	widestArchivePoint = 5
)

// A line has a digit for each constraint: how many of these levels it exceeds.
var violationLevels = []float64{0, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1}

// COCO's logs hold these in place of values that are not finite.
const loggedNaN, loggedInfinity = 2e21, 3e21

// Log is a finished run, ready for [Write]. It can be stored as JSON.
type Log struct {
	ID          bbob.ID `json:"id"`
	Evaluations int     `json:"evaluations"`
	// Reference is the optimal value or the reference hypervolume, and Delta
	// the run's final distance from it.
	Reference float64 `json:"reference"`
	Delta     float64 `json:"delta"`
	// The data lines of the .dat, .tdat and .adat files.
	ByTarget     string `json:"dat"`
	ByEvaluation string `json:"tdat"`
	Archive      string `json:"adat,omitempty"`
}

// Recorder scores one run and keeps the lines that COCO would log. It is not
// safe for concurrent use.
type Recorder struct {
	problem     *bbob.Problem
	scorer      *bbob.Scorer
	targets     targetTrigger
	evaluations evaluationTrigger
	unsolved    bool

	byTarget, byEvaluation lines
	archive                []byte
	best                   float64
	constraintCalls        int
	bestX                  []float64
}

// lines is the text of a data file and the evaluation that it ends with.
type lines struct {
	text []byte
	last int
}

// NewRecorder starts a run.
func NewRecorder(problem *bbob.Problem) *Recorder {
	return &Recorder{
		problem:     problem,
		scorer:      problem.NewScorer(),
		targets:     newTargetTrigger(),
		evaluations: evaluationTrigger{dimension: problem.ID.Dimension},
		unsolved:    problem.ID.Unsolved(),
	}
}

// Scorer returns the run's scorer, to be read only.
func (r *Recorder) Scorer() *bbob.Scorer { return r.scorer }

// Observe records that the problem has these [bbob.Problem.Values] at x. If it
// has constraints, that counts as a call of them and then one of the objective.
func (r *Recorder) Observe(x, values []float64) {
	if len(values) > len(r.problem.Ideal) {
		r.constraintCalls++
	}
	improved := r.scorer.Observe(values...)
	n := r.scorer.Evaluations()
	if len(r.problem.Ideal) == 1 {
		r.observeValue(n, x, values, improved)
		return
	}
	if improved {
		r.addToArchive(n, x, values[:len(r.problem.Ideal)])
	}
	if (improved || n == 1) && r.fires() {
		r.addIndicator(&r.byTarget, r.targets.last())
	}
	if r.evaluations.fires(n) {
		r.addIndicator(&r.byEvaluation)
	}
}

func (r *Recorder) observeValue(n int, x, values []float64, improved bool) {
	if improved || n == 1 {
		r.best, r.bestX = finite(r.problem.Merit(values)), append(r.bestX[:0], x...)
	}
	if n == 1 || improved && r.fires() {
		r.addValue(&r.byTarget, x, values...)
	}
	if r.evaluations.fires(n + r.constraintCalls) {
		r.addValue(&r.byEvaluation, x, values...)
	}
}

// fires reports whether an improvement is worth a line. Where the optimum is
// unknown, any may turn out to reach a target.
func (r *Recorder) fires() bool { return r.targets.fires(r.delta()) || r.unsolved }

// Log returns the run so far, with its closing lines.
func (r *Recorder) Log() Log {
	log := Log{ID: r.problem.ID, Evaluations: r.scorer.Evaluations(), Reference: r.problem.Reference, Delta: r.delta(), Archive: string(r.archive)}
	single := len(r.problem.Ideal) == 1
	closed := func(file lines, target ...float64) string {
		switch {
		case file.last == log.Evaluations:
		case single:
			r.addValue(&file, r.bestX, r.best)
		default:
			r.addIndicator(&file, target...)
		}
		return string(file.text)
	}
	log.ByTarget, log.ByEvaluation = closed(r.byTarget, r.targets.last()), closed(r.byEvaluation)
	if single {
		log.Reference = r.problem.Ideal[0]
	}
	return log
}

func (r *Recorder) delta() float64 { return finite(r.scorer.Delta()) }

func (r *Recorder) addValue(file *lines, x []float64, values ...float64) {
	file.last = r.scorer.Evaluations()
	decimals := 9
	if r.unsolved {
		decimals = 16 // The optimum is yet to be subtracted.
	}
	file.text = fmt.Appendf(file.text, "%d %d %+10.*e %+10.9e ", file.last, r.constraintCalls, decimals, r.delta(), finite(values[0]))
	if len(values) == 1 {
		file.text = fmt.Appendf(file.text, "%+10.9e", r.best)
	}
	for _, constraint := range values[1:] {
		exceeded, _ := slices.BinarySearch(violationLevels, finite(constraint))
		file.text = strconv.AppendInt(file.text, int64(exceeded), 10)
	}
	if len(x) <= widestPoint {
		file.text = appendEach(file.text, " %+5.4e", x)
	}
	file.text = append(file.text, '\n')
}

func (r *Recorder) addIndicator(file *lines, target ...float64) {
	file.last = r.scorer.Evaluations()
	file.text = fmt.Appendf(file.text, "%d\t%.15e", file.last, r.delta())
	file.text = append(appendEach(file.text, "\t%.15e", target), '\n')
}

func (r *Recorder) addToArchive(n int, x, values []float64) {
	r.archive = appendEach(fmt.Appendf(r.archive, "%d\t", n), "%.15e\t", values)
	if len(x) <= widestArchivePoint {
		r.archive = appendEach(r.archive, "%.8e\t", x)
	}
	r.archive = append(r.archive, '\n')
}

func appendEach(text []byte, format string, values []float64) []byte {
	for _, v := range values {
		text = fmt.Appendf(text, format, v)
	}
	return text
}

// finite returns v, or COCO's stand-in if it is NaN or infinite.
func finite(v float64) float64 {
	switch {
	case math.IsNaN(v):
		return loggedNaN
	case math.IsInf(v, 0):
		return loggedInfinity
	}
	return v
}
