package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm/explain"
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems/table"
	"github.com/sapeo-go/sapeo/studyreport"
)

// outline is what a client needs to know of an open study.
type outline struct {
	Objectives  []study.Objective  `json:"objectives"`
	Constraints []study.Constraint `json:"constraints"`
	Workers     int                `json:"workers"`
	// Timeout is in seconds.
	Timeout float64 `json:"timeout"`
}

func (s *service) open(r request) (any, error) {
	s.closeStudy()
	options := study.Options{Fresh: r.Fresh, Keep: r.Keep, InMemory: r.Path == "" && r.Study != nil}
	draft, err := define(r, options.InMemory)
	if err != nil {
		return nil, err
	}
	d := draft.Definition
	d.Catalog, d.Notify = partsOf(s.cmd), func(note string) { s.event("note", note) }
	if s.study, err = openStudy(s.cmd, d, options); err != nil {
		return nil, err
	}
	if r.Study != nil && !options.InMemory {
		err = save(draft, r.CSV)
	}
	if err = cmp.Or(err, s.resize(r), s.study.Release()); err != nil {
		s.closeStudy()
		return nil, err
	}
	return outline{d.Objectives, append([]study.Constraint{}, d.Constraints...), d.Workers, d.Timeout.Seconds()}, nil
}

// define reads the study file, or else the definition that the request holds.
func define(r request, inMemory bool) (draft study.Draft, err error) {
	if r.Study == nil {
		draft.Definition, err = loadStudy(cmp.Or(r.Path, studyPath(nil)))
		return draft, err
	}
	if draft, err = study.Define(cmp.Or(r.Path, "study"), r.Study); err != nil {
		return draft, err
	}
	draft.Table.Read = readStudyTable
	if r.CSV != "" {
		draft.Table.Read = func(string) (*table.Sheet, error) { return table.ReadCSV(strings.NewReader(r.CSV), table.Format{}) }
	}
	if inMemory {
		return draft, nil
	}
	if err := draft.CheckFile(); err != nil {
		return draft, err
	}
	return draft, usage(os.MkdirAll(filepath.Dir(r.Path), 0o777))
}

// save writes a study that a request has defined, so that the other commands can open it.
func save(draft study.Draft, csv string) error {
	if csv != "" {
		if err := os.WriteFile(filepath.Join(filepath.Dir(draft.Path), draft.Table.Path), []byte(csv), 0o666); err != nil {
			return err
		}
	}
	return draft.Save()
}

// resize applies a request's budget and workers, as the flags of run are applied.
func (s *service) resize(r request) error {
	if r.Budget != nil && *r.Budget < 1 || r.Workers != nil && *r.Workers < 1 {
		return usagef("budget and workers must be at least 1")
	}
	d := s.study.Definition
	return s.study.Resize(*cmp.Or(r.Budget, &d.Budget), *cmp.Or(r.Workers, &d.Workers))
}

func (s *service) closeStudy() {
	if s.study == nil {
		return
	}
	if err := s.study.Close(); err != nil {
		s.note("%v", err)
	}
	s.study = nil
}

func (s *service) point(e study.Evaluation) studyreport.Point {
	return studyreport.NewPoint(s.study.Definition, e)
}

func (s *service) ask(request) (any, error) {
	asked, err := s.study.Ask()
	if asked.X == nil {
		return newNoPoint(s.study.History, asked), err
	}
	return s.point(asked.Evaluation), err
}

// document returns a value as the content of a file. A string is that content already.
func document(value json.RawMessage) io.Reader {
	var text string
	if bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &text) == nil {
		return strings.NewReader(text)
	}
	return bytes.NewReader(value)
}

func (s *service) tell(r request) (any, error) {
	measurements, err := s.study.ReadMeasurements(document(r.Results))
	if err != nil {
		return nil, err
	}
	for i := range measurements {
		measurements[i].KeepOutside, measurements[i].Replicate = r.KeepOutside, r.Replicates
	}
	recorded, err := s.study.Tell(measurements...)
	return map[string]int{"recorded": recorded, "repeated": len(measurements) - recorded}, err
}

func (s *service) retract(r request) (any, error) {
	count, err := s.study.Retract(r.IDs...)
	return map[string]int{"withdrawn": count}, err
}

func (s *service) status(request) (any, error) { return studyreport.Summarize(s.study.History), nil }

func (s *service) best(request) (any, error) {
	type point struct {
		studyreport.Point
		Residuals map[string][]float64 `json:"residuals"`
	}
	return list.Map(s.study.Best(), func(e study.Evaluation) point {
		p := point{s.point(e), map[string][]float64{}}
		for name, values := range s.study.Definition.NameResiduals(e.Residuals) {
			p.Residuals[name] = values
		}
		return p
	}), nil
}

func (s *service) history(request) (any, error) { return s.study.Records(), nil }

func (s *service) explain(r request) (any, error) {
	options, err := explainOptions(s.study.Definition, r.Require, r.Margin)
	if err != nil {
		return nil, err
	}
	explanation, err := explain.Fit(s.study.History).Explain(options)
	return explanation, usage(err)
}

func (s *service) predict(r request) (any, error) {
	points, err := s.study.ReadPoints(document(r.Points))
	if err != nil {
		return nil, pointsFault(err)
	}
	predictions, err := explain.Fit(s.study.History).Predict(points...)
	return map[string][]explain.Prediction{"predictions": predictions}, usage(err)
}

func (s *service) report(r request) (any, error) {
	if r.Out == "" {
		return nil, usage(errors.New(`name the report's folder in "out"`))
	}
	return studyreport.Path(r.Out), writeStudyReport(s.study.History, r.Out)
}
