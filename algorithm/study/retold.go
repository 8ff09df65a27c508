package study

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/internal/list"
)

// retoldShare of an earlier sheet's rows must recur for a sheet to count as that one
// told again, perhaps with corrections. Fewer are taken for equal replicates.
const retoldShare = 0.75

// The notes on entries that have another possible reading. Each takes a list of IDs.
const (
	doubtSkipped   = "results equal to %s were taken as told before, and skipped; if they are new measurements, tell them alone with --replicates"
	doubtCounted   = "%s: equal to earlier results, but counted as replicates; if they were only told again, retract them"
	doubtCorrected = "%s: counted as replicates, as the study is noisy; if they correct earlier values, retract those"
	doubtWithdrawn = "results equal to the retracted %s were skipped; to bring them back, tell them alone with --replicates"
	doubtFar       = "%s: recorded as points of your own, as the pending points that their column id names lie elsewhere"
)

// noteDoubts notes those that remain once the entries are identified.
func (b *batch) noteDoubts(note func(format string, args ...any)) {
	for _, doubt := range []string{doubtSkipped, doubtCounted, doubtCorrected, doubtWithdrawn, doubtFar} {
		doubted := list.Filter(b.entries, func(e *entry) bool { return e.doubt == doubt })
		if len(doubted) > 0 {
			note(doubt, listIDs(list.Map(doubted, func(e *entry) int { return e.result.ID })))
		}
	}
}

func listIDs(ids []int) string {
	const shown = 20
	texts := list.Map(ids, strconv.Itoa)
	if len(ids) > shown {
		texts = append(texts[:shown], fmt.Sprintf("and %d more", len(ids)-shown))
	}
	return "id " + strings.Join(texts, ", ")
}

// open returns the entries that may yet prove to be told before, by resultKey.
func (b *batch) open() map[string][]*entry {
	open := map[string][]*entry{}
	for _, e := range b.unidentified() {
		if !e.Replicate {
			key := resultKey(e.unrounded)
			open[key] = append(open[key], e)
		}
	}
	return open
}

// twins pairs open entries with equal earlier results, each at most once.
func (b *batch) twins(open map[string][]*entry, earlier []Evaluation) map[*entry]Evaluation {
	twins := map[*entry]Evaluation{}
	taken := map[string]int{}
	for _, result := range earlier {
		if b.recurs[result.ID] || !isResult(result) {
			continue
		}
		key := resultKey(result)
		for taken[key] < len(open[key]) {
			e := open[key][taken[key]]
			taken[key]++
			if e.result.ID == 0 {
				twins[e] = result
				break
			}
		}
	}
	return twins
}

// matchResults takes each entry that equals an earlier result for that result, unless
// that was withdrawn and the study has asked for its point again.
func (b *batch) matchResults(earlier []Evaluation) {
	if len(earlier) == 0 { // Keys take most of the time of a large warm start.
		return
	}
	for e, result := range b.twins(b.open(), earlier) {
		if _, held := b.held[result.ID]; held || !b.isAsked(e) {
			b.repeat(e, result)
		}
	}
}

// isAsked reports whether the very point of e is pending, and e may be its answer.
func (b *batch) isAsked(e *entry) bool {
	_, namesResult := b.held[e.HintID]
	return !namesResult && slices.ContainsFunc(b.pending, func(asked Evaluation) bool { return slices.EqualFunc(asked.X, e.X, agree) })
}

// matchSheets is matchResults for a noisy study, where a replicate may equal an earlier
// result by chance. It looks for whole sheets that recur.
func (b *batch) matchSheets() {
	open := b.open()
	count, asked := 0, true
	for _, equal := range open {
		count, asked = count+len(equal), asked && b.isAsked(equal[0])
	}
	switch twins := b.twins(open, b.Evaluations); {
	case asked: // they are the replicates that the study wanted
	case len(twins) == count:
		b.skip(twins)
	default:
		for _, sheet := range b.sheets() {
			b.matchSheet(open, sheet)
		}
	}
	for e := range b.twins(open, b.Evaluations) {
		e.doubt = cmp.Or(e.doubt, doubtCounted)
	}
}

func (b *batch) matchSheet(open map[string][]*entry, sheet []Evaluation) {
	twins := b.twins(open, sheet)
	recurring := len(twins) + len(list.Filter(sheet, func(result Evaluation) bool { return b.recurs[result.ID] }))
	if float64(recurring) < retoldShare*float64(len(sheet)) {
		return
	}
	b.skip(twins)
	lost := b.unmatched(sheet)
	if len(lost) == 0 {
		return
	}
	for _, e := range b.unidentified() {
		if _, ok := lost[pointKey(e.unrounded)]; ok {
			e.doubt = doubtCorrected
		}
	}
}

// unmatched returns the successful results that no entry stands for, by pointKey.
func (b *batch) unmatched(results []Evaluation) map[string]Evaluation {
	unmatched := map[string]Evaluation{}
	for _, result := range results {
		if !result.Failed() && !b.recurs[result.ID] {
			unmatched[pointKey(result)] = result
		}
	}
	return unmatched
}

func (b *batch) skip(twins map[*entry]Evaluation) {
	for e, result := range twins {
		e.doubt = doubtSkipped
		b.repeat(e, result)
	}
}

// sheets groups the results as they came: those of one call to Tell share their time,
// and those that runs measured can only recur as an export.
func (b *batch) sheets() [][]Evaluation {
	return list.Groups(b.Evaluations, func(e Evaluation) int64 {
		if e.measuredByRun() {
			return 0
		}
		return e.Time.UnixNano()
	})
}
