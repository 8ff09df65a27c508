package page

import (
	"encoding/json"
	"strings"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
)

type blockJSON struct {
	Kind   string      `json:"kind"`
	Name   string      `json:"name,omitempty"`
	Text   string      `json:"text,omitempty"`
	Blocks []blockJSON `json:"blocks,omitempty"`
	Header []string    `json:"header,omitempty"`
	Rows   [][]string  `json:"rows,omitempty"`
	Panels []panelJSON `json:"panels,omitempty"`
}

type panelJSON struct {
	Title  string       `json:"title,omitempty"`
	X      axisJSON     `json:"x"`
	Y      axisJSON     `json:"y"`
	Series []seriesJSON `json:"series"`
}

type axisJSON struct {
	Label string   `json:"label,omitempty"`
	Names []string `json:"names,omitempty"`
}

type seriesJSON struct {
	Label string       `json:"label,omitempty"`
	X     []numberJSON `json:"x,omitempty"`
	Y     []numberJSON `json:"y,omitempty"`
	Low   []numberJSON `json:"low,omitempty"`
	High  []numberJSON `json:"high,omitempty"`
	Left  []numberJSON `json:"left,omitempty"`
	Right []numberJSON `json:"right,omitempty"`
	Notes []string     `json:"notes,omitempty"`
}

type numberJSON float64

func (n numberJSON) MarshalJSON() ([]byte, error) { return number.JSON(float64(n)) }

// MarshalJSON gives all that the page shows: its sections, with the text, the cells
// of each table and the points of each figure. A value that is not finite is null.
func (p Page) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Title    string      `json:"title"`
		Subtitle string      `json:"subtitle,omitempty"`
		Sections []blockJSON `json:"sections"`
	}{p.Title, p.Subtitle, list.Map(p.sections, (*view).json)})
}

func (v *view) json() blockJSON {
	return blockJSON{
		Kind: v.Kind, Name: v.Stem, Text: v.Text, Blocks: list.Map(v.Children, (*view).json),
		Header: v.table.Header, Rows: v.table.Rows, Panels: list.Map(v.figure.Panels, Panel.json),
	}
}

func (panel Panel) json() panelJSON {
	x, y := axisJSON{panel.X.Label, panel.X.Names}, axisJSON{panel.Y.Label, panel.Y.Names}
	return panelJSON{panel.Title, x, y, list.Map(panel.Series, Series.json)}
}

func (s Series) json() seriesJSON {
	numbers := func(values []float64) []numberJSON {
		return list.Map(values, func(v float64) numberJSON { return numberJSON(v) })
	}
	notes := list.Map(s.Notes, func(note string) string { return strings.ReplaceAll(note, raised, "^") })
	return seriesJSON{s.Label, numbers(s.X), numbers(s.Y), numbers(s.Low), numbers(s.High), numbers(s.Left), numbers(s.Right), notes}
}
