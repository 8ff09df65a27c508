// Package catalog turns a SPEC, such as "cmaes:chain=uf,epsilon=quantile", into
// an optimiser.
//
// The name in a SPEC is that of a host, which runs plain until an option gives it
// a model; of a variant, which is a host with other defaults for those options; or
// of any other algorithm. Naming a part makes its own options valid.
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
	"github.com/sapeo-go/sapeo/algorithm/spec"
	"github.com/sapeo-go/sapeo/algorithm/threshold"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
)

// ErrObjectives is wrapped by the error for a SPEC that is valid, but not for
// the task's number of objectives.
var ErrObjectives = errors.New("unsuitable number of objectives")

// Catalog holds named parts. Once they are added it is safe for concurrent use.
type Catalog struct {
	// Variants are assemblies of the SAPEO loop, each a list for [spec.Options.Preset].
	Variants Parts[[]string]
	// Algorithms are optimisers that do not use the loop.
	Algorithms Parts[func() (algorithm.Optimizer, error)]

	Hosts     Parts[host.Factory]
	Models    Parts[surrogate.Model]
	Relations Parts[dominance.Relation]
	// Selections read their relations with [Options.Chain].
	Selections Parts[dominance.Selection]
	Criteria   Parts[dominance.Criterion]
	Schedules  Parts[threshold.Schedule]
	Proposers  Parts[sapeo.Proposer]
}

// New returns a catalog of the built-in parts.
func New() *Catalog {
	c := &Catalog{}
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

// Options gives a part its run, and the options of its SPEC.
type Options struct {
	Run
	*spec.Options

	catalog *Catalog
}

func (c *Catalog) parse(text string, run Run) (name string, o *Options) {
	name, options := spec.Parse(text)
	return name, &Options{Run: run, Options: options, catalog: c}
}

// finish reports the first fault, once every part has read its options.
func (o *Options) finish() error {
	err := o.Err()
	if unknown, ok := errors.AsType[spec.UnknownError](err); ok && unknown.Kind == "option" {
		return fmt.Errorf("%w%s", err, o.catalog.hint(unknown.Name))
	}
	return err
}

// Build returns a new optimiser as the SPEC describes it. Its errors say what is valid.
func (c *Catalog) Build(text string, run Run) (algorithm.Optimizer, error) {
	if err := run.Task.Validate(); err != nil {
		return nil, err
	}
	optimizer, err := c.build(c.parse(text, run))
	if err == nil {
		return optimizer, nil
	}
	// The SPEC is sound if it suits the other kind of task.
	if run.Task.Objectives == 1 {
		run.Task.Objectives = 2
	} else {
		run.Task.Objectives = 1
	}
	if _, other := c.build(c.parse(text, run)); other == nil {
		err = fmt.Errorf("%w: %w", ErrObjectives, err)
	}
	return nil, fmt.Errorf("algorithm %q: %w", text, err)
}

func (c *Catalog) build(name string, o *Options) (algorithm.Optimizer, error) {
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
	return sapeo.New(o.Task, config)
}

// Config returns the assembly that a SPEC describes, for a caller that wants to
// inspect or change it before [sapeo.New].
func (c *Catalog) Config(text string, run Run) (sapeo.Config, error) {
	name, o := c.parse(text, run)
	config, err := o.assemble(name)
	if err != nil {
		return sapeo.Config{}, fmt.Errorf("algorithm %q: %w", text, err)
	}
	return config, nil
}

// Expand returns a SPEC for the same run that spells out every part and every
// setting, and those settings, each with its value as the default. Of the task,
// only the number of objectives matters.
func (c *Catalog) Expand(text string, run Run) (expanded string, settings []spec.Option, err error) {
	if _, err := c.Build(text, run); err != nil {
		return "", nil, err
	}
	name, o := c.parse(text, run)
	_, err = c.build(name, o)
	settings = o.Declared()
	for i, option := range settings {
		settings[i].Default = cmp.Or(o.Given(option.Name), option.Default)
	}
	return join(name, settings), settings, err
}

// join writes a SPEC with the options that have a default.
func join(name string, options []spec.Option) string {
	text, separator := strings.ToLower(name), ":"
	for _, option := range options {
		if option.Default != "" {
			text, separator = text+separator+option.Name+"="+option.Default, ","
		}
	}
	return text
}

// PlainHost returns the SPEC of the host that a valid SPEC names, or else of the
// usual one, with the options that the SPEC gives it.
func (c *Catalog) PlainHost(text string, run Run) string {
	name, o := c.parse(text, run)
	if variant, ok := c.Variants.find(name); ok {
		o.preset(variant.New(o))
		name = o.String("host", UsualHost(run.Task.Objectives), "")
		if variant.Name == Default && o.Given("host") == "" {
			return UsualHost(run.Task.Objectives)
		}
	}
	part, ok := c.Hosts.find(name)
	if !ok {
		return UsualHost(run.Task.Objectives)
	}
	options := c.optionsOf(func(o *Options) { part.New(o) })
	for i, option := range options {
		options[i].Default = o.Given(option.Name)
	}
	return join(name, options)
}

// UsualHost names the host of the published variants for a number of objectives.
func UsualHost(objectives int) string {
	if objectives == 1 {
		return "cmaes"
	}
	return "smsemoa"
}

// Relation returns a relation by its name and options, as in "tau:tau=0.1".
func (c *Catalog) Relation(text string, run Run) (dominance.Relation, error) {
	name, o := c.parse(text, run)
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
		o.Fail(spec.UnknownError{Kind: kind, Name: name, Valid: append(p.Names(), alsoValid...)})
		return none
	}
	return part.New(o)
}
