//go:build !windows

package exec

import "os"

// createUnnamed creates a private file that goes when it is closed.
func createUnnamed(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	return file, os.Remove(path)
}
