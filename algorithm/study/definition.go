package study

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
	"github.com/sapeo-go/sapeo/problems/table"
)

// Definition is what a study file says. Load reads one, and a program can fill one
// in. It must not change while a Study or History uses it, but by Study.Resize.
type Definition struct {
	// Path names the study file, which need not exist. The journal lives beside
	// it, and the command starts in its folder.
	Path string

	// Budget is the most evaluations that the study pays for, failed and told
	// ones included. Zero means no limit, for which Run needs Stall or MaxTime.
	Budget int
	// Stall, unless zero, ends the study once History.SinceGain reaches it.
	Stall int
	// MaxTime, unless zero, is how long each run starts new evaluations.
	MaxTime time.Duration
	Seed    uint64
	// Workers is the number of evaluations at once. Zero means one.
	Workers int
	// Algorithm is a SPEC of the catalog, or for a table a rule of PAL. Empty
	// means the default.
	Algorithm string
	// Catalog resolves Algorithm. Nil means the built-in one.
	Catalog *catalog.Catalog
	// Noisy says that measuring a point again may give other values.
	Noisy bool

	// Command, Timeout and Persistent are as in program.Config.
	Command    []string
	Timeout    time.Duration
	Persistent bool
	// Templates names files beside the study file, each of which becomes a program.Template.
	Templates []string

	// A study has either Variables or a Table.
	Variables   []Variable
	Table       Table
	Objectives  []Objective
	Constraints []Constraint
	// Rules are conditions on the Variables, as in problems.Task.
	Rules []string

	// Notify, if set, hears what a user should know: how a told sheet was read, the
	// Notes of an open study, and those of its journal, from any goroutine.
	Notify func(note string)

	positions positions
}

// Variable is a variable of a study.
type Variable struct {
	problems.Variable
	// Unquoted lists those of Values that are numbers or booleans in JSON.
	Unquoted []string
	// Ordered says that neighbours in Values are alike, as sizes are.
	Ordered bool
	// Start is the value, or the index in Values, to begin with. If only some
	// variables have one, the others begin in the middle of their range.
	Start *float64
}

// Table is a design table whose rows are the candidates of a study.
type Table struct {
	// Path names a CSV file, relative to the study file.
	Path string
	// Ignore, Features and Text give columns their roles, as in table.Roles.
	Ignore, Features, Text []string
	// Epsilon and Delta are as in pal.Config.
	Epsilon []pal.Tolerance
	Delta   float64
	// Read replaces the CSV reader, for a table in another format.
	Read func(path string) (*table.Sheet, error)
}

// Objective is an output to minimise or maximise.
type Objective struct {
	Name     string `json:"name"`
	Maximize bool   `json:"maximize,omitzero"`
	// Residuals, unless zero, is how many numbers are measured for it. It is the sum of their squares.
	Residuals int `json:"residuals,omitzero"`
	// Target ends the study once a feasible point is at least as good in each objective that has one.
	Target *float64 `json:"-"`
	// Source says where the command gives it.
	Source program.Source `json:"-"`
}

// Constraint is an output that must lie within limits. A nil limit does not apply.
type Constraint struct {
	Name string   `json:"name"`
	Min  *float64 `json:"min,omitempty"`
	Max  *float64 `json:"max,omitempty"`
	// Equals, instead of Min and Max, is a value to meet within Tolerance. Equal
	// limits mean the same.
	Equals *float64 `json:"equals,omitempty"`
	// Tolerance is in the output's units. Zero means one that scales with the
	// output, which History.Limits gives.
	Tolerance float64 `json:"tolerance,omitzero"`
	// Source says where the command gives it.
	Source program.Source `json:"-"`
}

// StatePath names a file that belongs to the study: the study file's name with
// suffix in place of ".toml".
func (d *Definition) StatePath(suffix string) string {
	return strings.TrimSuffix(d.Path, ".toml") + suffix
}

// JournalPath names the study's journal.
func (d *Definition) JournalPath() string { return d.StatePath(journal.Suffix) }

func (d *Definition) folder() string { return filepath.Dir(d.Path) }

// OutputNames lists the objectives, then the constraints.
func (d *Definition) OutputNames() []string {
	return outputNames(d.Objectives, d.Constraints)
}

func outputNames(objectives []Objective, constraints []Constraint) []string {
	var names []string
	for _, o := range objectives {
		names = append(names, o.Name)
	}
	for _, c := range constraints {
		names = append(names, c.Name)
	}
	return names
}
