package study

import "github.com/sapeo-go/sapeo/archive/journal"

// store is where a study's records go: a *journal.Writer, or nowhere.
type store interface {
	Turn(act func(news []journal.Record) error) error
	Append(records ...journal.Record) error
	Sync() error
	HasNews() bool
	Claim() error
	SetAside() (name string, err error)
	Close() error
}

func (o Options) store(d *Definition) store {
	if o.InMemory {
		return nowhere{}
	}
	return journal.NewWriter(d.JournalPath(), o.sharing(d))
}

// nowhere is the store of a study in memory, whose History is its only record.
type nowhere struct{}

func (nowhere) Turn(act func([]journal.Record) error) error { return act(nil) }
func (nowhere) Append(...journal.Record) error              { return nil }
func (nowhere) Sync() error                                 { return nil }
func (nowhere) HasNews() bool                               { return false }
func (nowhere) Claim() error                                { return nil }
func (nowhere) SetAside() (string, error)                   { return "", nil }
func (nowhere) Close() error                                { return nil }

// Refresh takes in what other processes have recorded.
func (s *Study) Refresh() error {
	return s.journal.Turn(func(news []journal.Record) error {
		s.takeIn(news)
		return nil
	})
}

func (s *Study) takeIn(news []journal.Record) {
	s.apply(news...)
	s.lookForRun()
}

// Release lets another process run the study, as Close does, but leaves it open. It
// replaces s.History.
func (s *Study) Release() error {
	if !s.claimed || s.options.InMemory {
		return nil
	}
	h, err := newHistory(s.Definition)
	if err == nil {
		err = s.journal.Close()
	}
	if err != nil {
		return err
	}
	identity := s.identity
	s.History, s.journal, s.claimed = h, s.options.store(s.Definition), false
	err = s.journal.Turn(s.load)
	if s.identity != identity {
		s.search = nil
	}
	return err
}

// Resize changes the budget and the number of workers, between runs.
func (s *Study) Resize(budget, workers int) error {
	resized := *s.Definition
	resized.Budget, resized.Workers = budget, workers
	if err := resized.validate(); err != nil {
		return err
	}
	s.Definition.Budget, s.Definition.Workers = budget, workers
	return nil
}
