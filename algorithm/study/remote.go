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
func (s *Study) Identity() string { return s.identity }

// identityAfter advances a study's identity over one record.
func identityAfter(identity string, record journal.Record) string {
	if record.Kind == journal.Study && (identity == "" || record.Reason == newMeasure) {
		return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, record.Time.UnixNano())))
	}
	return identity
}

// Late is a result that was measured elsewhere after its run had stopped.
type Late struct {
	// Identity is the study's at the time of the request.
	Identity string
	// Record has the request's ID and variables, and the result.
	Record journal.Record
	// Doubtful, instead, lists IDs whose results by Record.Worker do not hold.
	Doubtful []int
}

// attempt is one worker's evaluation of a request.
type attempt struct {
	worker string
	id     int
}

// RecordLate adds to a journal the values among late that answer its pending points,
// and retracts those in doubt. They were measured under the definition that the
// journal holds, so call it before OpenWith, which judges an edit with them in mind.
// It reports for each whether the journal needs it no more.
func RecordLate(d *Definition, options Options, late []Late) (settled []bool, err error) {
	writer := journal.NewWriter(d.JournalPath(), options.sharing(d))
	err = writer.Turn(func(records []journal.Record) error {
		var answers, retractions []journal.Record
		answers, retractions, settled = settleLate(records, late)
		if len(answers) > 0 {
			d.notify("recording %d result(s) that finished after the last run had stopped", len(answers))
		}
		if len(retractions) > 0 {
			d.notify("retracting %d result(s) of a persistent program that printed a surplus line", len(retractions))
		}
		news := slices.Concat(answers, retractions)
		for i := range news {
			news[i].Time = time.Now().UTC()
		}
		return writer.Append(news...)
	})
	return settled, errors.Join(err, writer.Close())
}

func settleLate(records []journal.Record, late []Late) (answers, retractions []journal.Record, settled []bool) {
	var identity string
	latest, variables := map[int]journal.Record{}, map[int]map[string]json.RawMessage{}
	for _, record := range records {
		identity = identityAfter(identity, record)
		if record.Kind != journal.Part {
			latest[record.ID] = record
		}
		if record.Kind == journal.Ask {
			variables[record.ID] = record.Variables
		}
	}
	doubted := map[attempt]bool{}
	for _, l := range late {
		for _, id := range l.Doubtful {
			if l.Identity != identity {
				break
			}
			doubted[attempt{l.Record.Worker, id}] = true
			if latest[id].Kind == journal.Result && latest[id].Worker == l.Record.Worker {
				latest[id] = journal.Record{Kind: journal.Retract, ID: id}
				retractions = append(retractions, latest[id])
			}
		}
	}
	settled = make([]bool, len(late))
	for i, l := range late {
		switch record := l.Record; {
		case l.Identity != identity || !sameVariables(record.Variables, variables[record.ID]):
		case latest[record.ID].Kind != journal.Ask || doubted[attempt{record.Worker, record.ID}]:
			settled[i] = true
		case len(record.Outputs) > 0:
			record.Kind = journal.Result
			answers, latest[record.ID], settled[i] = append(answers, record), record, true
		}
	}
	return answers, retractions, settled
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
