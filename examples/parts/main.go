// Parts traces a run with a model, a schedule and a proposer of your own.
package main

import (
	"context"
	"log"
	"os"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/algorithm/threshold"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/bbob/trace"
	"github.com/sapeo-go/sapeo/surrogate"
)

// nearest is a model and its posterior.
type nearest struct {
	slope           float64
	points, outputs [][]float64
}

func (n *nearest) Fit(measured *archive.Archive, _ surrogate.Region) (surrogate.Posterior, error) {
	fitted := &nearest{slope: n.slope}
	for i := range measured.Len() {
		if entry := measured.At(i); !entry.Failed {
			fitted.points = append(fitted.points, entry.X)
			fitted.outputs = append(fitted.outputs, slices.Concat(entry.Objectives, entry.Constraints))
		}
	}
	if len(fitted.points) == 0 {
		return nil, surrogate.ErrTooLittleData
	}
	return fitted, nil
}

func (n *nearest) Predict(dst *surrogate.Prediction, points [][]float64, _ surrogate.Detail) {
	dst.Resize(len(n.outputs[0]), len(points))
	for j, point := range points {
		distances := make([]float64, len(n.points))
		for i, known := range n.points {
			distances[i] = floats.Distance(point, known, 2)
		}
		i := floats.MinIdx(distances)
		for k, value := range n.outputs[i] {
			dst.Mean[k][j], dst.SD[k][j] = value, n.slope*distances[i]
		}
	}
}

func (n *nearest) Condition(x, outputs []float64) error {
	n.points, n.outputs = append(n.points, x), append(n.outputs, outputs)
	return nil
}

func (*nearest) Scale(int) surrogate.Scale { return surrogate.Identity{} }

// harmonic is the schedule 1, 1/2, 1/3 and so on.
type harmonic struct{ generation float64 }

// mirror proposes the reflection of an offspring in the host's centre.
type mirror struct{}

func (h *harmonic) Next(pool *dominance.Pool) []float64 {
	h.generation++
	return slices.Repeat([]float64{1 / h.generation}, len(pool.Members[0].Mean))
}

func (mirror) Propose(v *sapeo.View) sapeo.Proposal {
	point := slices.Clone(v.Offspring[0])
	for i, centre := range v.Center {
		point[i] = 2*centre - point[i]
	}
	return sapeo.Proposal{Points: [][]float64{point}}
}

func main() {
	parts := catalog.New()
	parts.Models.Add("nearest", "the nearest measurement", func(o *catalog.Options) surrogate.Model {
		return &nearest{slope: o.Positive("slope", 10, "the deviation per box width")}
	})
	parts.Schedules.Add("harmonic", "one over the generation", func(*catalog.Options) threshold.Schedule { return &harmonic{} })
	parts.Proposers.Add("mirror", "an offspring, reflected", catalog.Fixed[sapeo.Proposer](mirror{}))

	run, err := trace.Record(context.Background(), trace.Settings{Catalog: parts, Job: bench.Job{
		Algorithm: "cmaes:chain=uf,model=nearest,epsilon=harmonic,proposer=mirror",
		ID:        bbob.ID{Function: 1, Instance: 1, Dimension: 2},
	}})
	if err != nil {
		log.Fatal(err)
	}
	if err := run.Print(os.Stdout); err != nil {
		log.Fatal(err)
	}
}
