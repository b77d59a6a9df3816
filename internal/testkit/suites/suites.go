// Package suites finds the outside test suites, which tests read in place.
package suites

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of a file or folder among the suites. When it is absent the test is
// skipped, or fails if CI is true.
func Path(t testing.TB, elements ...string) string {
	t.Helper()
	path, err := Find(elements...)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("the outside test suites are required in CI: %v", err)
	} else if err != nil {
		t.Skipf("the outside test suites are absent: %v", err)
	}
	return path
}

// Find returns the path of a file or folder in ../shared/suites, taken from the root of the
// repository that holds the working directory.
func Find(elements ...string) (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	// The root is known by this package's folder, since nested modules have a go.mod too.
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "internal", "testkit", "suites")); err == nil {
			break
		}
	}
	path := filepath.Join(dir, "..", "shared", "suites", filepath.Join(elements...))
	_, err = os.Stat(path)
	return path, err
}
