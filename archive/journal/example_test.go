package journal_test

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/sapeo-go/sapeo/archive/journal"
)

func Example() {
	folder, _ := os.MkdirTemp("", "journal")
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "beam.journal.jsonl")

	writer, _, err := journal.Open(path)
	if err != nil {
		log.Panic(err)
	}
	defer writer.Close()
	err = writer.Append(journal.Record{
		Kind: journal.Result, ID: 1,
		Variables: map[string]json.RawMessage{"width": []byte("2.5")},
		Outputs:   map[string]float64{"mass": 12.25},
	})
	if err != nil {
		log.Panic(err)
	}

	records, err := journal.Read(path)
	fmt.Println(records[0].Outputs, err)
	// Output: map[mass:12.25] <nil>
}
