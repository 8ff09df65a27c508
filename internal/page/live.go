package page

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"os"
)

// reloader is the only script that a page may run. A page opened from a file cannot fetch,
// so it reloads. The browser keeps the reader's place, and this keeps the open folds and
// waits while text is selected.
const reloader = `{
const folds = [...document.querySelectorAll("details")], title = fold => fold.firstChild.textContent;
for (const fold of folds) fold.open = (history.state || []).includes(title(fold));
setInterval(() => {
  if (String(getSelection())) return;
  history.replaceState(folds.filter(fold => fold.open).map(title), "");
  location.reload();
}, 2000);
}`

// script is one with the digest by which the page's policy admits it.
type script struct {
	Source template.JS
	Digest string
}

func (p Page) script() *script {
	if !p.Live {
		return nil
	}
	digest := sha256.Sum256([]byte(reloader))
	return &script{reloader, base64.StdEncoding.EncodeToString(digest[:])}
}

// replace writes a file so that a reader sees the old one or the new, never a part.
func replace(path string, content []byte) error {
	draft := fmt.Sprintf("%s.%d.tmp", path, os.Getpid())
	if err := os.WriteFile(draft, content, 0o666); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return nil
}
