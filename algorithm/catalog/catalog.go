// Package catalog turns a SPEC, such as "cmaes:chain=uf,epsilon=quantile", into
// an optimiser.
//
// A SPEC is a name, optionally followed by a colon and key=value options
// separated by commas. The name is that of a host, which runs plain until an
// option gives it a model; of a variant, a ready assembly whose parts the same
// options replace; or of any other algorithm. Naming a part makes its own
// options valid.
//
// Parts added to a Catalog work wherever the built-in ones do.
package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/algorithm/threshold"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
)

// ErrObjectives is wrapped by the error for a SPEC that is valid, but not for
// the task's number of objectives.
var ErrObjectives = errors.New("unsuitable number of objectives")

// Catalog holds named parts. Once they are added it is safe for concurrent use.
type Catalog struct {
	// Variants are assemblies of the SAPEO loop.
	Variants Parts[sapeo.Config]
	// Algorithms are optimisers that do not use the loop.
	Algorithms Parts[func() (algorithm.Optimizer, error)]

	Hosts     Parts[host.Factory]
	Models    Parts[surrogate.Model]
	Relations Parts[dominance.Relation]
	// Selections get the chain from [Options.Chain].
	Selections Parts[dominance.Selection]
	Criteria   Parts[dominance.Criterion]
	Schedules  Parts[threshold.Schedule]
	Proposers  Parts[sapeo.Proposer]
}

// New returns a catalog of the built-in parts.
func New() *Catalog {
	c := &Catalog{}
	c.addDefault()
	c.addVariants()
	c.addHosts()
	c.addModels()
	c.addRelations()
	c.addSelections()
	c.addSchedules()
	c.addProposers()
	return c
}

// Run is what an optimiser is built for.
type Run struct {
	// Task is required.
	Task problems.Task
	// Seed determines every random choice. Zero is as good as any other.
	Seed uint64
	// Budget, if set, lets a variant spend its last evaluations on survivors
	// that were only predicted. The default, "sapeo", ignores it.
	Budget int
	// Truth returns the objectives and constraints at a point in the user's
	// units, free of charge. Only if it is set are oracle models allowed.
	Truth func(x []float64) []float64
	// Trace, if set, is called after each generation of the SAPEO loop.
	Trace func(sapeo.Trace)
}

// Build returns a new optimiser as spec describes it. Its errors say what is valid.
func (c *Catalog) Build(spec string, run Run) (algorithm.Optimizer, error) {
	if err := run.Task.Validate(); err != nil {
		return nil, err
	}
	optimizer, err := c.build(spec, run)
	if err == nil {
		return optimizer, nil
	}
	// The spec is sound if it suits the other kind of task.
	if run.Task.Objectives == 1 {
		run.Task.Objectives = 2
	} else {
		run.Task.Objectives = 1
	}
	if _, other := c.build(spec, run); other == nil {
		err = fmt.Errorf("%w: %w", ErrObjectives, err)
	}
	return nil, fmt.Errorf("algorithm %q: %w", spec, err)
}

func (c *Catalog) build(spec string, run Run) (algorithm.Optimizer, error) {
	name, o, err := c.parse(spec, run)
	if err != nil {
		return nil, err
	}
	if part, ok := c.Algorithms.find(name); ok {
		start := part.New(o)
		if err := o.finish(); err != nil {
			return nil, err
		}
		return start()
	}
	config, err := o.assemble(name)
	if err != nil {
		return nil, err
	}
	return sapeo.New(run.Task, config)
}

// Config returns the assembly that spec describes, for a caller that wants to
// inspect or change it before [sapeo.New].
func (c *Catalog) Config(spec string, run Run) (config sapeo.Config, err error) {
	name, o, err := c.parse(spec, run)
	if err == nil {
		config, err = o.assemble(name)
	}
	if err != nil {
		return sapeo.Config{}, fmt.Errorf("algorithm %q: %w", spec, err)
	}
	return config, nil
}

// PlainHost returns the SPEC of the host that a valid spec runs on, with the
// host's own options. For a variant whose host has no name it is the usual one.
func (c *Catalog) PlainHost(spec string, run Run) string {
	name, o, err := c.parse(spec, run)
	if err == nil {
		_, err = o.assemble(name)
	}
	if name, _ = o.lookup("host"); err != nil || o.host+name == "" {
		return UsualHost(run.Task.Objectives)
	}
	name, o.declared = strings.ToLower(cmp.Or(name, o.host)), nil
	c.Hosts.make(o, "host", name)
	separator := ":"
	for _, p := range o.given {
		if o.isDeclared(p.key) {
			name, separator = name+separator+p.key+"="+p.value, ","
		}
	}
	return name
}

// UsualHost names the host of the published variants for a number of objectives.
func UsualHost(objectives int) string {
	if objectives == 1 {
		return "cmaes"
	}
	return "smsemoa"
}

// Relation returns a relation by its name and options, as in "tau:tau=0.1".
func (c *Catalog) Relation(spec string, run Run) (dominance.Relation, error) {
	name, o, err := c.parse(spec, run)
	if err != nil {
		return nil, err
	}
	relation := c.Relations.make(o, "relation", name)
	return relation, o.finish()
}

// Part is a named way to make a T.
type Part[T any] struct {
	Name, Doc string
	// New makes a fresh T for one run. It declares its options by reading them
	// from o. It is also called to list them, so it must be cheap and free of
	// side effects.
	New func(o *Options) T
}

// Parts lists the parts of one kind.
type Parts[T any] []Part[T]

// Add appends a part, or replaces the one of that name. A name is in lower
// case, and holds none of ":,=+".
func (p *Parts[T]) Add(name, doc string, build func(o *Options) T) {
	part := Part[T]{name, doc, build}
	if i := slices.IndexFunc(*p, func(old Part[T]) bool { return old.Name == name }); i >= 0 {
		(*p)[i] = part
		return
	}
	*p = append(*p, part)
}

// Names lists the parts in the order in which they were added.
func (p Parts[T]) Names() []string {
	names := make([]string, len(p))
	for i, part := range p {
		names[i] = part.Name
	}
	return names
}

func (p Parts[T]) find(name string) (Part[T], bool) {
	for _, part := range p {
		if strings.EqualFold(part.Name, name) {
			return part, true
		}
	}
	return Part[T]{}, false
}

// make builds the named part, or records an error that lists the valid names.
func (p Parts[T]) make(o *Options, kind, name string, alsoValid ...string) (none T) {
	part, ok := p.find(name)
	if !ok {
		o.Fail(unknown(kind, name, append(p.Names(), alsoValid...)))
		return none
	}
	return part.New(o)
}

func unknown(kind, name string, valid []string) error {
	return fmt.Errorf("unknown %s %q; valid: %s", kind, name, strings.Join(valid, ", "))
}
