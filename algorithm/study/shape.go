package study

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
)

// shape is the part of a definition that the journal keeps, so that a later edit
// can be judged.
type shape struct {
	Seed      uint64   `json:"seed"`
	Algorithm string   `json:"algorithm,omitzero"`
	Noisy     bool     `json:"noisy,omitzero"`
	Command   []string `json:"command,omitempty"`
	Files
	Variables   []variableShape `json:"variables"`
	Rules       []string        `json:"rules,omitempty"`
	Table       *tableShape     `json:"table,omitempty"`
	Objectives  []Objective     `json:"objectives"`
	Constraints []Constraint    `json:"constraints,omitempty"`
}

type variableShape struct {
	Name   string   `json:"name"`
	Type   string   `json:"type"`
	Min    *float64 `json:"min,omitempty"`
	Max    *float64 `json:"max,omitempty"`
	Step   float64  `json:"step,omitzero"`
	Log    bool     `json:"log,omitzero"`
	Values []string `json:"values,omitempty"`
	Start  *float64 `json:"start,omitempty"`
	When   string   `json:"when,omitzero"`
}

type tableShape struct {
	Digest  string   `json:"digest"`
	Epsilon []string `json:"epsilon,omitempty"`
	Delta   float64  `json:"delta,omitzero"`
}

func (d *Definition) shape(in domain) shape {
	s := shape{
		Seed: d.Seed, Algorithm: d.Algorithm, Noisy: d.Noisy, Command: d.MaskedCommand(), Files: d.Files(),
		Rules: d.Rules, Objectives: d.Objectives, Constraints: d.Constraints,
	}
	in.describe(&s)
	return s
}

func (d variables) describe(s *shape) {
	for _, v := range d.Variables {
		described := variableShape{Name: v.Name, Start: v.Start, When: v.When, Type: "real"}
		switch {
		case v.Kind == problems.Categorical && v.Ordered:
			described.Type, described.Values = "ordered", v.Values
		case v.Kind == problems.Categorical:
			described.Type, described.Values = "categorical", v.Values
		case v.Kind == problems.Integer:
			described.Type = "int"
			fallthrough
		default:
			described.Min, described.Max, described.Step, described.Log = &v.Min, &v.Max, v.Step, v.Log
		}
		s.Variables = append(s.Variables, described)
	}
}

func (s shape) marshal() []byte {
	text, _ := json.Marshal(s) // a valid definition holds finite numbers only
	return text
}

// search is what the optimiser's requests depend on.
func (s shape) search() string {
	s.Command, s.Files = nil, Files{}
	return string(s.marshal())
}

// Fingerprint is the same for definitions whose evaluations mean the same: it
// covers the variables or the table, and the outputs' names, but not the command.
func (d *Definition) Fingerprint() (string, error) {
	in, _, err := d.domain()
	if err != nil {
		return "", err
	}
	s := d.shape(in)
	s.Seed, s.Algorithm = 0, ""
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(s.search()))), nil
}

func (s shape) variable(name string) (variableShape, bool) {
	i := slices.IndexFunc(s.Variables, func(v variableShape) bool { return v.Name == name })
	if i < 0 {
		return variableShape{}, false
	}
	return s.Variables[i], true
}

func (s shape) residualsOf(output string) int {
	if i := slices.IndexFunc(s.Objectives, func(o Objective) bool { return o.Name == output }); i >= 0 {
		return s.Objectives[i].Residuals
	}
	return 0
}

func (v variableShape) numeric() bool {
	return !slices.ContainsFunc(v.Values, func(text string) bool { return math.IsNaN(number.Parse(text)) })
}

// misreading says why results measured under old cannot be used under s, and
// which key of the study file is the cause.
func (s shape) misreading(old shape) (key, reason string) {
	if (s.Table == nil) != (old.Table == nil) {
		return "table", "the study changed between a table and variables"
	}
	noun := "variable"
	if s.Table != nil {
		noun = "the table's column"
	}
	for i, v := range s.Variables {
		key = keyPath("variable", i)
		if before, ok := old.variable(v.Name); !ok {
			return key, fmt.Sprintf("%s %q is new or renamed, and the results so far have no value for it", noun, v.Name)
		} else if before.numeric() != v.numeric() && (before.Values == nil || v.Values == nil) {
			return key, fmt.Sprintf("variable %q changed between numbers and categories", v.Name)
		}
	}
	for _, v := range old.Variables {
		if _, ok := s.variable(v.Name); !ok {
			return "", fmt.Sprintf("%s %q is gone, but the results so far depend on it", noun, v.Name)
		}
	}
	before, last := outputNames(old.Objectives, old.Constraints), -1
	for i, name := range outputNames(s.Objectives, s.Constraints) {
		key = outputPath(i, len(s.Objectives))
		switch position := slices.Index(before, name); {
		case position < 0:
			return key, fmt.Sprintf("output %q is new or renamed, and the results so far have no value for it", name)
		case position < last:
			return key, fmt.Sprintf("the outputs were in the order %s, so numbers printed in order would be read differently now", strings.Join(before, ", "))
		default:
			last = position
		}
		if now, then := s.residualsOf(name), old.residualsOf(name); now != then {
			return keyPath(key, "residuals"), fmt.Sprintf("output %q has %d residuals now, but the results so far have %d", name, now, then)
		}
	}
	return "", ""
}

// changes names what differs from old.
func (s shape) changes(old shape) (changed []string) {
	note := func(what string, now, before any) {
		// What the journal does not keep is no change.
		nowText, _ := json.Marshal(now)
		if beforeText, _ := json.Marshal(before); !bytes.Equal(nowText, beforeText) {
			changed = append(changed, what)
		}
	}
	note("the seed", s.Seed, old.Seed)
	note("the algorithm", s.Algorithm, old.Algorithm)
	note("noisy", s.Noisy, old.Noisy)
	note("the table", s.Table, old.Table)
	for _, v := range s.Variables {
		before, _ := old.variable(v.Name)
		note(fmt.Sprintf("variable %q", v.Name), v, before)
	}
	if len(s.Rules)+len(old.Rules) > 0 {
		note("the rules", s.Rules, old.Rules)
	}
	note("the objectives", s.Objectives, old.Objectives)
	if len(s.Constraints)+len(old.Constraints) > 0 {
		note("the constraints", s.Constraints, old.Constraints)
	}
	return changed
}
