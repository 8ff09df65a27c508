package study

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/problems/program"
)

func TestOpenStudiesFollowEachOther(t *testing.T) {
	whole, _ := finish(t, define(t, t.TempDir(), beam), beamOutputs)
	d := define(t, t.TempDir(), beam)
	studies := []*Study{open(t, d), open(t, d), open(t, d)}
	for i := range d.Budget {
		request, err := studies[i%3].Ask()
		require.NoError(t, err)
		_, err = studies[i%2].Tell(Measurement{ID: request.ID, Outputs: beamOutputs(t.Context(), request.X)})
		require.NoError(t, err)
	}
	assert.Equal(t, points(whole.Evaluations), points(read(t, d).Evaluations))
	assert.Empty(t, restarts(t, d))
}

func TestRunTakesInWhatOthersRecord(t *testing.T) {
	d := define(t, t.TempDir(), plane, "80", "12")
	other := open(t, d)
	var asked Request
	h, calls := finish(t, d, func(ctx context.Context, x []float64) []float64 {
		var err error
		switch program.ID(ctx) {
		case 2:
			_, err = other.Tell(Measurement{X: []float64{3, -2}, Outputs: []float64{-1}})
			assert.Equal(t, Running, stopOf(other.History))
		case 4:
			_, err = other.Retract(1, 4)
			<-ctx.Done()
			x = nil
		case 5:
			_, err = other.Tell(Measurement{ID: 5, Outputs: []float64{77}})
		case 6:
			asked, err = other.Ask()
		}
		if assert.NoError(t, err) && x != nil {
			return bowl(ctx, x)
		}
		return nil
	})
	assert.Equal(t, 12, calls, "two were retracted, one was told and one is pending")
	assert.Len(t, h.Evaluations, 11)
	assert.Zero(t, h.Failures())
	assert.Equal(t, 3, h.Best()[0].ID)
	assert.Equal(t, []float64{77}, byID(h.Evaluations)[5].Outputs)
	assert.Equal(t, [][]float64{asked.X}, points(h.Pending()))
	assert.Equal(t, Unfinished, stopOf(h))
}

func TestEditsDuringARun(t *testing.T) {
	folder := t.TempDir()
	d := define(t, folder, beam, "20", "6")
	narrower, poorer := *d, *d
	narrower.Constraints, poorer.Constraints = []Constraint{{Name: "stress", Max: new(100.0)}}, nil
	h, _ := finish(t, d, func(ctx context.Context, x []float64) []float64 {
		if program.ID(ctx) == 3 {
			_, err := Open(&poorer)
			assert.ErrorContains(t, err, "a run is going on")
			s, err := Open(&narrower)
			if assert.NoError(t, err) {
				assert.NoError(t, s.Close())
			}
		}
		return beamOutputs(ctx, x)
	})
	assert.Len(t, h.Evaluations, 6)
	assert.Empty(t, h.Notes, "the journal ends with the run's own definition")
}

func TestRunOutlivesTheReplacementOfItsJournal(t *testing.T) {
	d := define(t, t.TempDir(), plane, "80", "10")
	var stashed []byte
	h, calls := finish(t, d, func(ctx context.Context, x []float64) []float64 {
		switch program.ID(ctx) {
		case 3:
			stashed, _ = os.ReadFile(d.JournalPath())
		case 6: // an earlier copy comes back
			assert.NoError(t, os.WriteFile(d.Path+".copy", stashed, 0o600))
			assert.NoError(t, os.Rename(d.Path+".copy", d.JournalPath()))
		}
		return bowl(ctx, x)
	})
	assert.Equal(t, 10, calls)
	assert.Len(t, h.Evaluations, 10)
}

func TestChangedCommandNeedsKeepOrFresh(t *testing.T) {
	for _, options := range []Options{{Keep: true}, {Fresh: true}} {
		folder := t.TempDir()
		finish(t, define(t, folder, beam, "20", "4"), beamOutputs)
		d := define(t, folder, beam, "20", "9", "simulate", "other", "250", "300")
		ask(t, d)
		expect(t, d, 1, `{"id": 5, "outputs": [1, 2]}`)
		assert.Contains(t, read(t, d).Notes[0], "the command has changed")
		ids, err := drive(t.Context(), open(t, d), beamOutputs)
		require.ErrorIs(t, err, ErrCommandChanged, "ask and tell do not settle it")
		assert.Empty(t, ids)

		s, err := OpenWith(d, options)
		require.NoError(t, err)
		require.NoError(t, s.Close())
		_, calls := finish(t, d, beamOutputs)
		if options.Keep {
			assert.Equal(t, 4, calls)
			continue
		}
		assert.Equal(t, 9, calls)
		d.Path = filepath.Join(folder, "study.earlier-1.toml")
		assert.Len(t, read(t, d).Evaluations, 5)
	}
}

func TestCommandThatMeasuredNothingMayChange(t *testing.T) {
	folder := t.TempDir()
	d := define(t, folder, beam, "20", "3")
	expect(t, d, 1, "width,layers,material,mass,stress\n2,3,steel,1,2")
	finish(t, d, func(context.Context, []float64) []float64 { return nil })
	_, calls := finish(t, define(t, folder, beam, "20", "5", "simulate", "mended"), beamOutputs)
	assert.Equal(t, 2, calls)
	_, err := OpenWith(d, Options{Run: true})
	assert.ErrorIs(t, err, ErrCommandChanged)
}

// numbered asks for the same point under the IDs 101, 102, …
type numbered struct {
	asked int
	told  []int
}

func (n *numbered) Ask() (algorithm.Request, error) {
	n.asked++
	return algorithm.Request{ID: 100 + n.asked, X: []float64{1, 1}}, nil
}

func (n *numbered) Tell(trial algorithm.Trial) error {
	n.told = append(n.told, trial.ID)
	return nil
}

// withOptimizer is a domain whose optimiser is given.
type withOptimizer struct {
	domain
	given algorithm.Optimizer
}

func (d withOptimizer) optimizer() (algorithm.Optimizer, bool, error) { return d.given, true, nil }

func TestOptimiserHearsTheIDsOfItsOwnRequests(t *testing.T) {
	d := define(t, t.TempDir(), plane)
	var live, replayed numbered
	s := open(t, d)
	s.domain = withOptimizer{s.domain, &live}
	for range 2 {
		_, err := s.Ask()
		require.NoError(t, err)
	}
	expect(t, d, 3, `{"id": 2, "outputs": [1]} {"variables": {"x": 5, "y": 5}, "outputs": [2]} {"id": 1, "outputs": [3]}`)
	_, err := s.Ask()
	require.NoError(t, err)
	assert.Equal(t, []int{102, 0, 101}, live.told)

	_, err = s.newSearch(&replayed).follow(read(t, d))
	require.NoError(t, err)
	assert.Equal(t, live, replayed)
}
