package bbob

// Problem is one problem of a suite, with what is known of its solution. It is
// safe for concurrent use.
type Problem struct {
	ID ID
	// Ideal holds the lowest value of each objective. With several, Nadir
	// holds the highest on the Pareto front; the two scale the hypervolume.
	Ideal, Nadir []float64
	// Reference is the best known hypervolume, or COCO's placeholder 1 where
	// none is known.
	Reference float64

	scored bool
	values func(dst, x []float64) []float64
}

// New returns the problem, or an error that says which ones exist.
func New(id ID) (*Problem, error) {
	if err := id.Validate(); err != nil {
		return nil, err
	}
	p := &Problem{ID: id, scored: id.Scored()}
	var functions []*Function
	for _, part := range id.Parts() {
		f := newFunction(part.Function, part.Instance, part.Dimension)
		functions, p.Ideal = append(functions, f), append(p.Ideal, f.optimalValue)
	}
	p.values = func(dst, x []float64) []float64 {
		for _, f := range functions {
			dst = append(dst, f.Value(x))
		}
		return dst
	}
	if len(functions) == 2 {
		a, b := functions[0], functions[1]
		p.Nadir = []float64{a.Value(b.optimum), b.Value(a.optimum)}
		if p.Reference, _ = referenceHypervolume(id); !p.scored {
			p.Reference = 1
		}
	}
	return p, nil
}

// Scored reports whether targets mean anything on this problem. COCO has real
// reference hypervolumes only for functions 1-55 and instances 1-10, in 2, 3,
// 5, 10, 20 and 40 dimensions.
func (id ID) Scored() bool {
	if id.Suite == Single {
		return true
	}
	_, known := referenceHypervolume(id)
	return known
}

// Values appends the objective values at x to dst. It panics if x has the
// wrong length.
func (p *Problem) Values(dst, x []float64) []float64 { return p.values(dst, x) }
