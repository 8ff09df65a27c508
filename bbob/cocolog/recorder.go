package cocolog

import (
	"fmt"
	"math"

	"github.com/sapeo-go/sapeo/bbob"
)

// COCO leaves the point out of a line above these dimensions.
const (
	widestPoint        = 6
	widestArchivePoint = 5
)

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

	byTarget, byEvaluation lines
	archive                []byte
	best                   float64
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
	}
}

// Scorer returns the run's scorer, to be read only.
func (r *Recorder) Scorer() *bbob.Scorer { return r.scorer }

// Observe records that the problem has these values at x.
func (r *Recorder) Observe(x, values []float64) {
	improved := r.scorer.Observe(values...)
	n := r.scorer.Evaluations()
	if len(r.problem.Ideal) == 1 {
		r.observeValue(n, x, finite(values[0]), improved)
		return
	}
	if improved {
		r.addToArchive(n, x, values)
	}
	if (improved || n == 1) && r.targets.fires(r.delta()) {
		r.addIndicator(&r.byTarget, r.targets.last())
	}
	if r.evaluations.fires(n) {
		r.addIndicator(&r.byEvaluation)
	}
}

func (r *Recorder) observeValue(n int, x []float64, value float64, improved bool) {
	if improved || n == 1 {
		r.best, r.bestX = max(value, r.problem.Ideal[0]), append(r.bestX[:0], x...)
	}
	if n == 1 || improved && r.targets.fires(r.delta()) {
		r.addValue(&r.byTarget, x, value)
	}
	if r.evaluations.fires(n) {
		r.addValue(&r.byEvaluation, x, value)
	}
}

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

func (r *Recorder) addValue(file *lines, x []float64, value float64) {
	file.last = r.scorer.Evaluations()
	file.text = fmt.Appendf(file.text, "%d 0 %+10.9e %+10.9e %+10.9e", file.last, r.delta(), value, r.best)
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
		return 2e21
	case math.IsInf(v, 0):
		return 3e21
	}
	return v
}
