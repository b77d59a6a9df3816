package files

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/riffle/riffle/types"
)

// listFolder returns the files of each table, by its name in lower case.
func listFolder(dir string) (tables map[string][]string, warnings []string, err error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		name, format := parseName(info.Name())
		if format == "" {
			name = strings.TrimSuffix(info.Name(), filepath.Ext(info.Name()))
		}
		return map[string][]string{strings.ToLower(name): {dir}}, nil, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, inFile(dir, err)
	}
	tables = map[string][]string{}
	// origins holds the first entry for each table, to refuse a second that is not a chunk beside it.
	origins := map[string]string{}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		name, format := parseName(entry.Name())
		paths := []string{path}
		if info, err := os.Stat(path); isHidden(entry.Name()) {
			continue
		} else if err == nil && info.IsDir() {
			if paths, err = listSubfolder(path); err != nil {
				return nil, nil, err
			}
			if format == "" {
				name = entry.Name()
			}
			if len(paths) > 0 && strings.Contains(filepath.Dir(paths[0][len(path):]), "=") {
				warnings = append(warnings, fmt.Sprintf("%s: values in the names of subfolders are not loaded as columns", path))
			}
		}
		if name = strings.ToLower(name); name == "" || len(paths) == 0 {
			continue
		}
		if first, taken := origins[name]; !taken {
			origins[name] = entry.Name()
		} else if digits.ReplaceAllString(first, "0") != digits.ReplaceAllString(entry.Name(), "0") {
			return nil, nil, hinted(types.Errorf(types.DuplicateTable, "%s: %s and %s would both be table %q",
				dir, first, entry.Name(), name), "move or rename one of them")
		}
		tables[name] = append(tables[name], paths...)
	}
	for _, paths := range tables {
		slices.SortFunc(paths, func(a, b string) int { return strings.Compare(padNumbers(a), padNumbers(b)) })
	}
	return tables, warnings, nil
}

func listSubfolder(dir string) (paths []string, err error) {
	// With a separator at its end, a link to a folder is followed.
	root := dir + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return inFile(path, err)
		}
		// Spark and Hive begin their working files with an underscore.
		skip := path != root && (isHidden(entry.Name()) || strings.HasPrefix(entry.Name(), "_"))
		if _, format := parseName(entry.Name()); format != "" && !skip && !entry.IsDir() {
			paths = append(paths, path)
		}
		if skip && entry.IsDir() {
			return filepath.SkipDir
		}
		return nil
	})
	return paths, err
}

// isHidden is true of dot files, the lock files of spreadsheets, and the folder that macOS adds to archives.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || name == "__MACOSX"
}

var digits = regexp.MustCompile(`\d+`)

// padNumbers makes chunk 2 sort before chunk 10.
func padNumbers(path string) string {
	return digits.ReplaceAllStringFunc(path, func(number string) string { return fmt.Sprintf("%020s", number) })
}
