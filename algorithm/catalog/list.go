package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm/spec"
	"github.com/sapeo-go/sapeo/problems"
)

// Section describes the parts of one kind.
type Section struct {
	Kind string `json:"kind"`
	// Key is the option that names such a part, or empty if a SPEC starts with it.
	Key     string  `json:"key"`
	Entries []Entry `json:"entries"`
}

// Entry describes a part.
type Entry struct {
	Name    string        `json:"name"`
	Doc     string        `json:"doc"`
	Options []spec.Option `json:"options"`
}

// Sections describes every part, with its options and their defaults.
func (c *Catalog) Sections() []Section {
	return []Section{
		{"algorithms", "", append(c.Variants.describe(c), c.Algorithms.describe(c)...)},
		{"hosts", "", c.Hosts.describe(c)},
		{"relations", "chain", c.Relations.describe(c)},
		{"selections", "selection", c.Selections.describe(c)},
		{"criteria", "secondary", c.Criteria.describe(c)},
		{"models", "model", c.Models.describe(c)},
		{"schedules", "epsilon", c.Schedules.describe(c)},
		{"proposers", "proposer", c.Proposers.describe(c)},
	}
}

// CommonOptions describes the options that every host and variant takes, with
// the defaults of a host.
func (c *Catalog) CommonOptions() []spec.Option { return c.optionsOf(func(o *Options) { o.parts() }) }

// RelationOptions describes the options of a relation, or none for an unknown name.
func (c *Catalog) RelationOptions(name string) []spec.Option {
	return c.optionsOf(func(o *Options) { c.Relations.make(o, "relation", name) })
}

// optionsOf returns the options that read declares, for one objective or for several.
func (c *Catalog) optionsOf(read func(*Options)) []spec.Option {
	_, o := c.parse("", Run{Task: problems.Task{Space: problems.Cube(2, 0, 1)}})
	for o.Task.Objectives = 1; o.Task.Objectives <= 2; o.Task.Objectives++ {
		read(o)
	}
	return append([]spec.Option{}, o.Declared()...)
}

func (p Parts[T]) describe(c *Catalog) []Entry {
	entries := make([]Entry, len(p))
	for i, part := range p {
		entries[i] = Entry{part.Name, part.Doc, c.optionsOf(func(o *Options) { part.New(o) })}
	}
	return entries
}

// hint names the parts that have the option, if a SPEC could bring them in.
func (c *Catalog) hint(option string) string {
	var owners []string
	for _, section := range c.Sections() {
		for _, entry := range section.Entries {
			if section.Key != "" && slices.ContainsFunc(entry.Options, func(o spec.Option) bool { return o.Name == option }) {
				owners = append(owners, section.Key+"="+entry.Name)
			}
		}
	}
	if len(owners) == 0 {
		return ""
	}
	return fmt.Sprintf(" (%s goes with %s)", option, strings.Join(owners, " or "))
}
