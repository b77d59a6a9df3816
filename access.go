package riffle

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/riffle/riffle/types"
)

// WithFileAccess lets SQL read and write the files in those folders and below them; "/" grants every
// file. Without it, SQL may read the data files that the program has loaded, and write none.
func WithFileAccess(folders ...string) Option {
	return func(d *database) {
		for _, folder := range folders {
			resolved, err := resolve(folder)
			if _, missing := os.Stat(folder); err != nil || missing != nil {
				d.invalid = errors.Join(d.invalid, types.Errorf(types.IOError, "cannot grant access to %q: it does not exist", folder))
			}
			d.files.folders = append(d.files.folders, resolved)
			d.files.everywhere = d.files.everywhere || folder == "/"
		}
	}
}

// WithoutFileWrites keeps SQL from writing a file, even where WithFileAccess lets it read.
func WithoutFileWrites() Option { return func(d *database) { d.files.readOnly = true } }

// WithoutFileAccess refuses all SQL and every setting that names a file or a program. LoadFolder still works.
func WithoutFileAccess() Option { return func(d *database) { d.files.none = true } }

// fileAccess says which files SQL may name. Its paths are resolved.
type fileAccess struct {
	none, readOnly, everywhere bool
	folders                    []string
	// loaded has a key for each data file that the program has loaded.
	loaded sync.Map
}

func (a *fileAccess) noteLoaded(paths []string) {
	for _, path := range paths {
		if resolved, err := resolve(path); err == nil {
			a.loaded.Store(resolved, true)
		}
	}
}

// checkRead gives the same refusal whether or not the file exists.
func (a *fileAccess) checkRead(path string) error { return a.check("read", path) }

func (a *fileAccess) checkWrite(path string) error {
	if a.readOnly && !a.none {
		return types.Errorf(types.NotPermitted, "it is not permitted to write %q: SQL writes no files here", path)
	}
	return a.check("write", path)
}

func (a *fileAccess) check(verb, path string) error {
	if a.none {
		return types.Errorf(types.NotPermitted, "it is not permitted to %s %q: this database was opened without file access", verb, path)
	}
	if a.everywhere {
		return nil
	}
	if resolved, err := resolve(path); err == nil {
		_, loaded := a.loaded.Load(resolved)
		inside := func(folder string) bool {
			relative, err := filepath.Rel(folder, resolved)
			return err == nil && filepath.IsLocal(relative)
		}
		if loaded && verb == "read" || slices.ContainsFunc(a.folders, inside) {
			return nil
		}
	}
	refusal := types.Errorf(types.NotPermitted, "it is not permitted to %s %q", verb, path)
	refusal.Hint = "grant its folder with riffle.WithFileAccess, or with file_access=FOLDER in the data source name"
	return refusal
}

// resolve returns the absolute path without links at which a file is, or would be made. It does not
// clean the path first, since .. after a link leaves the link's target.
func resolve(path string) (string, error) {
	if !filepath.IsAbs(path) {
		working, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = working + string(filepath.Separator) + path
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return filepath.EvalSymlinks(path)
	}
	folder, name := filepath.Split(path)
	folder, err := filepath.EvalSymlinks(folder)
	return filepath.Join(folder, name), err
}
