package palreport

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/problems/table"
)

const (
	answerFile = "pareto.csv"
	nextFile   = "next.csv"
	runsFile   = "runs.csv"
	stepsFile  = "steps.csv"
	reportFile = "report.html"
)

// CheckFolder reports why results must not be written to dir, if it is not "".
func CheckFolder(dir, tablePath string) error {
	if folder, err := os.Stat(dir); err == nil && !folder.IsDir() {
		return fmt.Errorf("--out %s is a file, not a folder", dir)
	}
	source, sourceErr := os.Stat(tablePath)
	for _, name := range []string{answerFile, nextFile, runsFile, stepsFile, reportFile} {
		if target, err := os.Stat(filepath.Join(dir, name)); dir != "" && sourceErr == nil && err == nil && os.SameFile(source, target) {
			return fmt.Errorf("--out %s would overwrite the table with %s; choose another folder", dir, name)
		}
	}
	return nil
}

// Write saves the answer, the next rows or the replays, and the report in dir.
func (o *Outcome) Write(dir string) error {
	snapshot, err := o.Search.Snapshot()
	if err != nil {
		return err
	}
	if err := o.page(&snapshot).Write(filepath.Join(dir, reportFile)); err != nil {
		return err
	}
	save := func(name string, write func(io.Writer) error) error {
		var text bytes.Buffer
		if err := write(&text); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), text.Bytes(), 0o666)
	}
	err = save(answerFile, func(w io.Writer) error { return o.Table.Sheet.WriteRows(w, o.sortedAnswer()) })
	if o.Replay == nil {
		return errors.Join(err, save(nextFile, func(w io.Writer) error { return o.Table.Sheet.WriteRows(w, o.Next) }))
	}
	return errors.Join(err,
		save(runsFile, func(w io.Writer) error { return table.WriteCSV(w, o.runRows()) }),
		save(stepsFile, func(w io.Writer) error { return table.WriteCSV(w, o.stepRows()) }))
}

func (o *Outcome) page(snapshot *pal.Snapshot) page.Page {
	p := page.Page{Title: "Best trade-offs in " + o.Name, Subtitle: o.setting()}
	answerTitle := "Answer"
	if o.isComparison() {
		p.Add("Rules compared", o.scoreBlocks()...)
		answerTitle = fmt.Sprintf("Answer of rule %s with seed %d", o.Rules[0].Name, o.Rules[0].Seed)
	}
	blocks := []page.Block{page.Note(strings.Join(o.verdict(), " "))}
	for _, note := range o.Table.Notes {
		blocks = append(blocks, page.Text("Note: "+note.Text+"."))
	}
	if len(o.Next) > 0 {
		blocks = append(blocks, o.nextTable())
	}
	if len(o.Result.Pareto) > 0 {
		blocks = append(blocks, o.frontFigure(snapshot), o.answerTable())
	}
	p.Add(answerTitle, blocks...)
	if o.Replay == nil {
		p.Add("What is left to measure", riskBlocks(snapshot, o.Delta)...)
	} else if !o.isComparison() {
		p.Add("Error against cost", o.scoreBlocks()...)
	}
	p.Add("How well the model predicted", o.modelBlocks(snapshot)...)
	return p
}

func (o *Outcome) scoreBlocks() []page.Block {
	blocks := []page.Block{o.scoreTable(), page.Text("Cost counts the measurements and the returned rows that were not measured. " +
		"HV error is the share of the true front's hypervolume that the answer misses. The ε error is the largest share of a range " +
		"by which the answer falls short of a Pareto-optimal row; a run has converged falsely if that exceeds ε.")}
	if o.isComparison() {
		for _, caveat := range o.caveats() {
			blocks = append(blocks, page.Note(caveat))
		}
	}
	return append(blocks, o.errorFigure())
}
