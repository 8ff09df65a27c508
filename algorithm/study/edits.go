package study

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/internal/list"
)

// ErrCommandChanged means that the results so far were measured by another command,
// template or pattern, and may mean something else. Options.Keep or Options.Fresh
// settles it.
var ErrCommandChanged = errors.New("the command has changed since the results so far were measured")

// judgeEdits compares the definition with the last one that the records hold.
func (h *History) judgeEdits(records []journal.Record) error {
	d := h.Definition
	definitions := list.Filter(records, func(r journal.Record) bool { return r.Kind == journal.Study })
	if len(definitions) == 0 {
		return nil
	}
	var before shape
	if err := json.Unmarshal(definitions[len(definitions)-1].Study, &before); err != nil {
		return inputErrorf("%s: the study's definition is damaged: %w", d.JournalPath(), err)
	}
	if !slices.ContainsFunc(records, func(r journal.Record) bool { return len(r.Outputs) > 0 }) {
		return nil
	}
	if key, reason := h.current.misreading(before); reason != "" {
		return d.fault(key, "%s.\nUndo the edit, or start afresh: by \"run --fresh\", or with a copy of the study file under a new name. "+
			"Results carry over by \"status --csv\" of the old study and \"tell\" of the new one", reason)
	}
	if changed := h.current.changes(before); len(changed) > 0 {
		h.Notes = append(h.Notes, "the study was edited ("+strings.Join(changed, ", ")+"); the results so far are kept as they were measured")
	}
	return nil
}

// recordDefinition makes this study's definition the journal's, all but its command:
// the journal names the one that measured the results, which only a run changes.
func (s *Study) recordDefinition() error {
	if s.recorded == nil {
		return s.record(s.current.record())
	}
	if !s.edited {
		return nil
	}
	if _, reason := s.recorded.misreading(s.current); reason != "" && s.running {
		return s.Definition.fault("", "a run is going on that could not follow this edit of the variables or outputs; stop it first")
	}
	edited := s.current
	edited.Command, edited.Files = s.masker.Command(s.recorded.Command), s.recorded.Files
	record := edited.record()
	if _, reason := edited.misreading(*s.recorded); reason != "" {
		record.Reason = newMeasure
	}
	return s.record(restart("the study was edited"), record)
}

// recordCommand is recordDefinition for a run.
func (s *Study) recordCommand() error {
	if s.commandChanged() && !s.options.Keep {
		return s.Definition.fault("command", "%w", s.commandChange())
	}
	if err := s.recordDefinition(); err != nil || s.sameCommand() {
		return err
	}
	record := s.current.record()
	if !s.options.Keep {
		record.Reason = newMeasure
	}
	return s.record(record)
}

// commandChanged reports whether another command measured a value of the history.
// Failures and told results depend on no command.
func (h *History) commandChanged() bool {
	return h.recorded != nil && !h.sameCommand() &&
		slices.ContainsFunc(h.Evaluations, func(e Evaluation) bool { return e.measuredByRun() && !e.Failed() })
}

// commandChange is ErrCommandChanged, with the template or pattern that is its cause.
func (h *History) commandChange() error {
	if changed := h.changedFile(); changed != "" {
		return fmt.Errorf("%s differs, so %w", changed, ErrCommandChanged)
	}
	return ErrCommandChanged
}

func (h *History) noteChangedCommand() {
	if h.commandChanged() {
		h.Notes = append(h.Notes, h.commandChange().Error()+`; "run" will need --keep or --fresh`)
	}
}

func (s shape) record() journal.Record {
	return journal.Record{Kind: journal.Study, Study: s.marshal()}
}
