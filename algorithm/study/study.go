// Package study optimises a user's own problem without ever losing an evaluation.
//
// A Definition says what is optimised; Load reads one from a study file. Open
// resumes the study from its journal. It is then driven by Run, or by hand with Ask,
// Tell and Retract, in any mixture and from any number of processes at once: each
// call waits for its turn, and first takes in what the others have recorded. Read
// looks at a study without disturbing it.
//
// Each result is synced to the journal before the optimiser hears of it. Resuming
// replays the journal, so that a broken run goes on exactly as an unbroken one.
// Where the replay diverges or would be very long, a new optimiser is told all
// results as a warm start.
package study

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems/program"
)

// Study is a history that is open for writing. It is not safe for concurrent use;
// open it once for each goroutine.
type Study struct {
	*History
	journal store
	options Options
	claimed bool
	// search is nil until a request needs it, so that telling replays nothing.
	search *search
}

// Options say how a study is opened.
type Options struct {
	// Patience and NoLock are as in journal.Options.
	Patience time.Duration
	NoLock   bool
	// InMemory keeps no journal and touches no file, so the results end with the Study.
	InMemory bool
	// Run makes the checks of Study.Run at once, before the caller prepares for it.
	Run bool
	// Keep and Fresh answer ErrCommandChanged, and imply Run, but for its need of a
	// budget. Keep vouches that the new command measures the same as the old one. Fresh
	// sets the journal aside under another name, whatever it holds, and begins anew.
	Keep, Fresh bool
}

func (o Options) sharing(d *Definition) journal.Options {
	return journal.Options{Patience: o.Patience, NoLock: o.NoLock, Notify: d.Notify}
}

// Open resumes the study, or begins it.
func Open(d *Definition) (*Study, error) { return OpenWith(d, Options{}) }

// OpenWith is Open with options.
func OpenWith(d *Definition, options Options) (*Study, error) {
	h, err := newHistory(d)
	if err != nil {
		return nil, err
	}
	if _, _, err := h.domain.optimizer(); err != nil {
		return nil, err
	}
	if options.Run {
		if err := d.requireAnEnd(); err != nil {
			return nil, err
		}
	}
	options.Run = options.Run || options.Keep || options.Fresh
	s := &Study{History: h, journal: options.store(d), options: options}
	err = s.open()
	if errors.Is(err, journal.ErrUnreadable) {
		err = InputError{err}
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	for _, note := range s.Notes {
		d.notify("%s", note)
	}
	return s, nil
}

func (s *Study) open() error {
	if s.options.Run {
		if err := s.claim(); err != nil {
			return err
		}
	}
	if s.options.Fresh {
		name, err := s.journal.SetAside()
		if err != nil {
			return err
		}
		if name != "" {
			s.Notes = append(s.Notes, "the earlier results are set aside in "+name)
		}
	}
	return s.journal.Turn(func(records []journal.Record) error {
		if err := s.load(records); err != nil {
			return err
		}
		s.lookForRun()
		if s.options.Run {
			return s.recordCommand()
		}
		s.noteChangedCommand()
		return s.recordDefinition()
	})
}

// claim keeps other runs out until the study is closed or released.
func (s *Study) claim() error {
	err := s.journal.Claim()
	s.claimed = err == nil
	return err
}

// lookForRun notes whether another process is running the study.
func (s *Study) lookForRun() {
	s.running = !s.claimed && !s.options.InMemory && journal.Busy(s.Definition.JournalPath())
}

// Close lets another process run the study.
func (s *Study) Close() error { return s.journal.Close() }

func (s *Study) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
	s.Definition.notify(format, args...)
}

// turn calls act with the history up to date, while other processes wait.
func (s *Study) turn(act func() error) error {
	return s.journal.Turn(func(news []journal.Record) error {
		s.takeIn(news)
		if err := s.recordDefinition(); err != nil {
			return err
		}
		return act()
	})
}

// amend takes a turn to record what plan returns, and counts the records of one kind.
func (s *Study) amend(kind journal.Kind, plan func() ([]journal.Record, error)) (count int, err error) {
	err = s.turn(func() error {
		records, err := plan()
		if err == nil {
			err = s.record(records...)
		}
		if err == nil {
			count = len(list.Filter(records, func(r journal.Record) bool { return r.Kind == kind }))
		}
		return err
	})
	return count, err
}

func newRecord(kind journal.Kind, id int, inputs program.Inputs) journal.Record {
	record := journal.Record{Kind: kind, ID: id, Variables: map[string]json.RawMessage{}}
	for _, input := range inputs {
		if !input.Absent {
			record.Variables[input.Name] = input.Value
		}
	}
	return record
}

// record is the one way to change a study, within a turn: first the journal, then
// the history, which the optimiser follows.
func (s *Study) record(records ...journal.Record) error {
	if len(records) == 0 {
		return nil
	}
	now := time.Now().UTC()
	for i := range records {
		records[i].Time, records[i].Error = now, s.masker.Text(records[i].Error)
	}
	if err := s.journal.Append(records...); err != nil {
		return err
	}
	s.apply(records...)
	return nil
}

// Request is the answer to Ask: a point, a reason to stop, or with neither, a
// request to wait for a pending result.
type Request struct {
	Evaluation
	Stop algorithm.Reason
}

// Ask returns a new point to measure, chosen with the pending ones in mind. It stays
// pending until its result is told or it is retracted.
func (s *Study) Ask() (request Request, err error) {
	err = s.turn(func() error {
		request, err = s.ask()
		if err == nil && request.Stop != "" {
			err = s.recordStop(request.Stop)
		}
		if err != nil {
			return err
		}
		return s.journal.Sync()
	})
	if err != nil {
		return Request{}, err
	}
	return request, nil
}

func (s *Study) ask() (Request, error) {
	if reason := s.ended(); reason != "" || s.remaining() <= len(s.Pending()) {
		return Request{Stop: reason}, nil
	}
	if err := s.resume(); err != nil {
		return Request{}, err
	}
	for {
		request, err := s.search.optimizer.Ask()
		if err != nil || request.X == nil {
			return Request{Stop: request.Stop}, err
		}
		// After a restart, the optimiser may want a point that is already pending.
		id := s.lastID + 1
		known := slices.IndexFunc(s.asked, func(e Evaluation) bool {
			return slices.Equal(e.X, request.X) && s.search.requests[e.ID].X == nil
		})
		if known >= 0 {
			id = s.asked[known].ID
		}
		if err := s.record(newRecord(journal.Ask, id, s.domain.inputs(request.X))); err != nil {
			return Request{}, err
		}
		s.search.asked(id, request)
		if known < 0 {
			return Request{Evaluation: s.asked[len(s.asked)-1]}, nil
		}
	}
}

func (s *Study) recordStop(reason algorithm.Reason) error {
	if s.stop.Reason == string(reason) {
		return nil
	}
	stop := journal.Record{Kind: journal.Stop, Reason: string(reason)}
	if s.Definition.Table.Path != "" && (reason != algorithm.Interrupted || s.search != nil) {
		err := s.resume()
		if err == nil {
			stop.Note, err = verdict(s.search.optimizer, s.Definition.Objectives)
		}
		if err != nil {
			return err
		}
	}
	return s.record(stop)
}

// Retract withdraws results or pending points, and frees their budget: all of them,
// or with an InputError none. It returns how many were not withdrawn already. They
// stay in the journal, and the search goes on from a warm start without them.
func (s *Study) Retract(ids ...int) (count int, err error) {
	return s.amend(journal.Retract, func() (records []journal.Record, err error) {
		withdrawn, live := byID(s.Retracted), byID(s.Evaluations, s.asked)
		for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
			if _, ok := live[id]; ok {
				records = append(records, journal.Record{Kind: journal.Retract, ID: id})
			} else if _, ok := withdrawn[id]; !ok {
				return nil, inputErrorf("the study has no result or pending point with id %d", id)
			}
		}
		return records, nil
	})
}

func byID(lists ...[]Evaluation) map[int]Evaluation {
	found := map[int]Evaluation{}
	for _, e := range slices.Concat(lists...) {
		found[e.ID] = e
	}
	return found
}

// RetryFailed makes each point whose evaluations have all failed pending again, and
// lets the optimiser forget those failures. It is for after a fault in the program
// was mended. The failures stay in the history and still count against the budget.
func (s *Study) RetryFailed() (count int, err error) {
	return s.amend(journal.Ask, func() (records []journal.Record, err error) {
		settled, id := map[string]bool{}, s.lastID
		for _, e := range slices.Concat(s.Evaluations, s.asked) {
			if !e.Failed() {
				settled[pointKey(e)] = true
			}
		}
		for _, e := range s.Evaluations {
			if !e.Failed() || e.Retried || e.X == nil {
				continue
			}
			records = append(records, journal.Record{Kind: journal.Retry, ID: e.ID})
			if key := pointKey(e); !settled[key] {
				settled[key] = true
				id++
				records = append(records, newRecord(journal.Ask, id, e.Variables))
			}
		}
		if records != nil {
			records = append(records, restart("failures were set aside"))
		}
		return records, nil
	})
}
