// Package reference finds the outside data that some tests compare against:
// COCO's values and logs, high-precision constants and real design tables.
// The data is not ours to ship, so it lives in a folder named shared beside
// the checkout, and tests skip without it.
package reference

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of a reference file, or skips the test if it is absent.
func Path(tb testing.TB, elem ...string) string {
	tb.Helper()
	name := filepath.Join(elem...)
	path := filepath.Join(Root(tb), "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("reference data %s is not beside this checkout", name)
	}
	return path
}

// Root returns the folder of the module under test.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, missing := os.Stat(filepath.Join(dir, "go.mod")); missing == nil {
			return dir
		}
	}
	tb.Fatalf("no go.mod above the test's folder (%v)", err)
	return ""
}
