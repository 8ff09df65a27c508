package study

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
)

// Draft is a study file that a program has made, and that is not written yet.
type Draft struct {
	*Definition
	text []byte
}

// Define checks a JSON object with the keys of a study file, in which null stands for
// a key that is left out. path is as in Definition.
func Define(path string, object []byte) (Draft, error) {
	var values map[string]any
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.UseNumber()
	if err := decoder.Decode(&values); err != nil {
		return Draft{}, inputErrorf("%s: the study must be a JSON object with the keys of a study file", path)
	}
	asInTOML(values)
	d := &Definition{Path: path}
	if err := d.fill(values); err != nil {
		return Draft{}, err
	}
	text, err := encodeTOML(values)
	return Draft{d, append(seal(text), text...)}, err
}

// asInTOML gives a JSON value the types that a TOML file would give.
func asInTOML(value any) any {
	switch value := value.(type) {
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		return number.Parse(value.String())
	case []any:
		return list.Map(value, asInTOML)
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, item any) bool { return item == nil })
		for key, item := range value {
			value[key] = asInTOML(item)
		}
	}
	return value
}

// encodeTOML writes a valid study in the order of the manual, with each name first.
func encodeTOML(values map[string]any) ([]byte, error) {
	var text bytes.Buffer
	var err error
	write := func(table map[string]any) {
		if len(table) > 0 {
			err = errors.Join(err, toml.NewEncoder(&text).Encode(table))
		}
	}
	kinds, top := []string{"variable", "objective", "constraint"}, maps.Clone(values)
	maps.DeleteFunc(top, func(key string, _ any) bool { return slices.Contains(kinds, key) })
	write(top)
	for _, kind := range kinds {
		tables, _ := values[kind].([]any)
		for _, item := range tables {
			table := item.(map[string]any)
			fmt.Fprintf(&text, "\n[[%s]]\n", kind)
			for _, key := range []string{"name", "min"} {
				if value, ok := table[key]; ok {
					write(map[string]any{key: value})
					delete(table, key)
				}
			}
			write(table)
		}
	}
	return text.Bytes(), err
}

// seal is the first line of a saved draft. Its digest shows whether a person has edited the rest.
func seal(text []byte) []byte {
	return fmt.Appendf(nil, "# A program wrote this study (%.4x), and may replace it unless you edit it.\n", sha256.Sum256(text))
}

// CheckFile refuses to let the draft replace a file that a person has written or edited.
func (d Draft) CheckFile() error {
	old, err := os.ReadFile(d.Path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(old) == 0 {
		return nil
	}
	if err != nil {
		return InputError{err}
	}
	old = bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n"))
	if _, text, _ := bytes.Cut(old, []byte("\n")); !bytes.HasPrefix(old, seal(text)) {
		return inputErrorf("%s was written or edited by hand, so a new definition may not replace it; open it by its path alone, or choose another path", d.Path)
	}
	return nil
}

// Save writes the study file, if CheckFile allows it. Open the study first: its journal
// may refuse the new definition.
func (d Draft) Save() error {
	if err := d.CheckFile(); err != nil {
		return err
	}
	if old, _ := os.ReadFile(d.Path); bytes.Equal(old, d.text) {
		return nil
	}
	// Others may be reading the file, so it changes in one step.
	whole := fmt.Sprintf("%s.%d.tmp", d.Path, os.Getpid())
	if err := os.WriteFile(whole, d.text, 0o666); err != nil {
		return err
	}
	return os.Rename(whole, d.Path)
}
