package table

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/internal/list"
)

// An Option is a way for the user to have a table read differently. What it is
// called depends on the caller, which says so with a [Spelling].
type Option string

// The options, in words that follow their name in a message.
const (
	IgnoreOption   Option = "leaves it out"
	FeatureOption  Option = "keeps it"
	TextOption     Option = "reads it as categories"
	NoHeaderOption Option = "reads the first row as data"
	SheetOption    Option = "picks another"
)

// A Note tells the user what was skipped, left out or looks doubtful.
type Note struct {
	Text    string
	Options []Option // that would change it
}

func (n Note) String() string { return n.Text }

func notef(format string, args ...any) Note { return Note{Text: fmt.Sprintf(format, args...)} }

// NoteRows returns one note that says what the rows are, or none without rows.
func (s *Sheet) NoteRows(rows []int, what string) []Note {
	const shown = 5
	lines := list.Map(rows[:min(len(rows), shown)], func(row int) string { return strconv.Itoa(s.Line(row)) })
	switch named := strings.Join(lines, ", "); {
	case len(rows) > shown:
		return []Note{notef("lines %s and %d more are %s", named, len(rows)-shown, what)}
	case len(rows) > 1:
		return []Note{notef("lines %s are %s", named, what)}
	case len(rows) == 1:
		return []Note{notef("line %s is %s", named, what)}
	}
	return nil
}

// An OptionError is a fault of a table that any of the options would get round.
type OptionError struct {
	Err     error
	Options []Option
}

func (e *OptionError) Error() string { return e.Err.Error() }
func (e *OptionError) Unwrap() error { return e.Err }

func withOptions(err error, options ...Option) error { return &OptionError{err, options} }

// A Spelling names the flag or key of each option that a caller offers.
type Spelling map[Option]string

// Note returns a note's text, followed by its options.
func (s Spelling) Note(note Note) string { return note.Text + s.advice(note.Options) }

// Advise adds to err the options of an [OptionError] within it.
func (s Spelling) Advise(err error) error {
	if fault, ok := errors.AsType[*OptionError](err); ok {
		return fmt.Errorf("%w%s", err, s.advice(fault.Options))
	}
	return err
}

func (s Spelling) advice(options []Option) string {
	var offers []string
	for _, option := range options {
		if name, ok := s[option]; ok {
			offers = append(offers, name+" "+string(option))
		}
	}
	if offers == nil {
		return ""
	}
	return " (" + strings.Join(offers, ", ") + ")"
}
