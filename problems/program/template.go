package program

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// StudyName is the placeholder for Config.Folder, if the command starts elsewhere
// and no variable has this name.
const StudyName = "study"

const maxTemplate = 64 << 20

// Template is a file that each evaluation gets in its folder, with {name} replaced
// as in the command.
type Template struct {
	// Name is its path within that folder.
	Name       string
	Text       string
	Executable bool
}

// ReadTemplate reads the template of that name in folder.
func ReadTemplate(folder, name string) (Template, error) {
	if !filepath.IsLocal(name) {
		return Template{}, errors.New("it must lie in the study's folder or below; copy it there")
	}
	path := filepath.Join(folder, name)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Template{}, errors.New("there is no such file; name it relative to the study's folder")
	case err != nil:
		return Template{}, err
	case !info.Mode().IsRegular():
		return Template{}, errors.New("it is no file; list each file by its name")
	case info.Size() > maxTemplate:
		return Template{}, fmt.Errorf("it is larger than %d MB; move what does not vary to a file of its own", maxTemplate>>20)
	}
	data, err := os.ReadFile(path)
	text := string(data)
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return Template{}, errors.New("it is UTF-16; save it as UTF-8")
	}
	return Template{filepath.Clean(name), text, info.Mode()&0o111 != 0}, err
}

// StartsInOwnFolder reports whether the command starts in the evaluation's folder:
// it has templates there, or must write a file there without being told where.
func (c Config) StartsInOwnFolder() bool {
	return len(c.Templates) > 0 || c.readsFiles() && !Mentions(c.Command, DirName)
}

func (c Config) readsFiles() bool {
	return slices.ContainsFunc(c.Sources, func(s Source) bool { return s.File != "" })
}

func (c Config) isTemplate(name string) bool {
	return slices.ContainsFunc(c.Templates, func(t Template) bool { return t.Name == filepath.Clean(name) })
}

// isInput reports whether an argument names a file in Folder that the program will
// look for in its own. An output's file is none: an old copy would pass for a result.
func (c Config) isInput(argument string) bool {
	isOutput := func(s Source) bool { return filepath.Clean(s.File) == filepath.Clean(argument) }
	if !filepath.IsLocal(argument) || c.isTemplate(argument) || slices.ContainsFunc(c.Sources, isOutput) {
		return false
	}
	info, err := os.Stat(filepath.Join(c.Folder, argument))
	return err == nil && info.Mode().IsRegular()
}

// furnish fills dir with the templates, and with the files that the command names.
// Those are copied, as the program may write to them.
func (p *Program) furnish(dir string, placeholders Inputs, trace *Trace) error {
	for _, t := range p.config.Templates {
		filled := placeholders.expand([]string{t.Text})[0]
		if err := writeFile(filepath.Join(dir, t.Name), strings.NewReader(filled), t.Executable); err != nil {
			return err
		}
		trace.noteFilled(t, placeholders, p.masker)
	}
	for _, argument := range p.config.Command[1:] {
		if !p.config.isInput(argument) {
			continue
		}
		if err := copyFile(filepath.Join(dir, argument), filepath.Join(p.config.Folder, argument)); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	return writeFile(to, source, info.Mode()&0o111 != 0)
}

func writeFile(path string, content io.Reader, executable bool) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if executable {
		mode = 0o777
		// A process forked meanwhile would hold the file open, and keep it from being run.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// locate returns the path by which a program such as ./solver is found from another folder.
func (c Config) locate(program, home string) string {
	if filepath.IsAbs(program) || filepath.Base(program) == program || c.isTemplate(program) {
		return program
	}
	return filepath.Join(home, program)
}
