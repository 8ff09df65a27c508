package study

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/problems/program"
)

// ErrSettled is the cause with which an evaluation's context ends once others have told
// or retracted its point. After any other end, the result is still wanted.
var ErrSettled = errors.New("the point is no longer pending")

// Remote is for a problem that has its evaluations made elsewhere.
type Remote struct {
	// Variables are the point's, as the journal has them.
	Variables map[string]json.RawMessage
	// The problem may set who made the evaluation, and how long it took there.
	Worker  string
	Seconds float64
}

type remoteKey struct{}

// RemoteOf returns the Remote of a context that Study.Run gave its problem, or nil.
func RemoteOf(ctx context.Context) *Remote {
	remote, _ := ctx.Value(remoteKey{}).(*Remote)
	return remote
}

// newMeasure is the reason in a study record after which the evaluations under way
// mean something else: the command or the names changed, and nobody vouched for it.
const newMeasure = "measures anew"

// Identity is the same whenever this journal is opened, for as long as a result that
// is under way would still count. It differs for another journal.
func (s *Study) Identity() string { return identitySince(s.began) }

func identitySince(began time.Time) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, began.UnixNano())))
}

// measuringSince advances over one record the time that gives a study its identity.
func measuringSince(began time.Time, record journal.Record) time.Time {
	if record.Kind == journal.Study && (began.IsZero() || record.Reason == newMeasure) {
		return record.Time
	}
	return began
}

// Late is a result that was measured elsewhere after its run had stopped.
type Late struct {
	// Identity is the study's at the time of the request.
	Identity string
	// Record has the request's ID and variables, and the result.
	Record journal.Record
}

// RecordLate adds to a journal the values among late that answer its pending points.
// They were measured under the definition that the journal holds, so call it before
// OpenWith, which judges an edit with them in mind. It reports for each result whether
// the journal has now answered or retracted its request.
func RecordLate(d *Definition, options Options, late []Late) (settled []bool, err error) {
	writer := journal.NewWriter(d.JournalPath(), options.sharing(d))
	settled = make([]bool, len(late))
	err = writer.Turn(func(records []journal.Record) error {
		var began time.Time
		asked, closed := map[int]journal.Record{}, map[int]bool{}
		for _, record := range records {
			began = measuringSince(began, record)
			if record.Kind == journal.Ask {
				asked[record.ID] = record
			}
			closed[record.ID] = closed[record.ID] || record.Kind == journal.Result || record.Kind == journal.Retract
		}
		var answers []journal.Record
		for i, l := range late {
			record := l.Record
			if l.Identity != identitySince(began) || !sameVariables(record.Variables, asked[record.ID].Variables) {
				continue
			}
			if !closed[record.ID] && len(record.Outputs) > 0 {
				record.Kind, record.Time = journal.Result, time.Now().UTC()
				answers, closed[record.ID] = append(answers, record), true
			}
			settled[i] = closed[record.ID]
		}
		if len(answers) == 0 {
			return nil
		}
		d.notify("%d results that finished after the last run had stopped are now recorded", len(answers))
		return writer.Append(answers...)
	})
	return settled, errors.Join(err, writer.Close())
}

func sameVariables(a, b map[string]json.RawMessage) bool {
	return maps.EqualFunc(a, b, func(a, b json.RawMessage) bool {
		return program.Input{Value: a}.Text() == program.Input{Value: b}.Text()
	})
}

// hasWorkers reports whether any result names its worker.
func (h *History) hasWorkers() bool {
	return slices.ContainsFunc(h.Evaluations, func(e Evaluation) bool { return e.Worker != "" })
}
