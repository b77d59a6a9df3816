package files

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// AtPath returns the table of a file, of a folder of one table's files, or of the files that a pattern matches.
// In a pattern, * and ? stand for any characters of a name and for one, and ** for any folders.
// Allow must permit each path before it is looked at.
func AtPath(path string, zone *types.Zone, allow func(path string) error) *Table {
	return newTable(catalog.PathName(path), Options{}, zone, func() ([]listed, error) {
		files, err := system{}.listPath(path, allow)
		for i := 0; i < len(files) && err == nil; i++ {
			err = allow(files[i].path)
		}
		if err == nil && len(files) == 0 {
			err = types.Errorf(types.IOError, "%s: no data file is there", path)
		}
		return files, err
	})
}

func (s system) listPath(path string, allow func(string) error) ([]listed, error) {
	first := strings.IndexAny(path, "*?[")
	if first < 0 || allow(path) == nil && s.exists(path) {
		if err := allow(path); err != nil {
			return nil, err
		}
		return s.list(&origin{paths: []string{path}})
	}
	dir, _ := filepath.Split(path[:first])
	if err := allow(cmp.Or(dir, ".")); err != nil {
		return nil, err
	}
	files, err := s.match(cmp.Or(dir, "."), strings.Split(filepath.ToSlash(path[len(dir):]), "/"), nil, 0)
	// A file that ** reaches in two ways counts once.
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(file listed) bool {
		defer func() { seen[file.path] = true }()
		return seen[file.path]
	}), err
}

func (s system) exists(path string) bool {
	_, err := s.stat(path)
	return err == nil
}

// match returns the files below a folder whose paths match the parts of a pattern.
func (s system) match(dir string, pattern []string, keys []partitionKey, depth int) (files []listed, err error) {
	if depth > mostDepth {
		return nil, types.Errorf(types.IOError, "%s is over %d folders deep: a link may lead round in a circle", dir, mostDepth)
	}
	if _, err := filepath.Match(pattern[0], ""); err != nil {
		return nil, types.Errorf(types.InvalidParameter, "%q is not a valid pattern for a file's name", pattern[0])
	}
	name, rest := pattern[0], pattern[1:]
	if name == "**" {
		if len(rest) == 0 {
			rest = []string{"*"}
		}
		files, err = s.match(dir, rest, keys, depth)
		name, rest = "*", pattern
	}
	entries, failed := s.readFolder(dir, func(entry string) bool {
		matches, _ := filepath.Match(name, entry) // the pattern is valid
		return matches && entry != SchemaFile
	})
	if err := cmp.Or(err, failed); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !entry.IsDir() && len(rest) == 0 {
			files = append(files, listed{path: path, keys: keys})
		} else if entry.IsDir() && len(rest) > 0 {
			below, err := s.match(path, rest, withKeyOf(keys, entry.Name()), depth+1)
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
		}
	}
	return files, nil
}
