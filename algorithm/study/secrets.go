package study

import (
	"os"

	"github.com/sapeo-go/sapeo/internal/secret"
)

// masker knows the secrets of the command and of this process's environment.
func (d *Definition) masker() secret.Masker {
	var public []string
	for _, v := range d.Variables {
		public = append(append(public, v.Name), v.Values...)
	}
	return secret.NewMasker(d.Command, os.Environ(), public)
}

// MaskedCommand returns the command as it may be stored or shown: with "***" for its
// passwords, keys and tokens.
func (d *Definition) MaskedCommand() []string { return d.masker().Command(d.Command) }

// sameCommand reports whether the journal's command is the definition's, but for secrets,
// and has the same templates and patterns.
func (h *History) sameCommand() bool {
	return h.masker.SameCommand(h.recorded.Command, h.Definition.Command) && h.changedFile() == ""
}
