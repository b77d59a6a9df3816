package files

import (
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/riffle/riffle/types"
)

// listed is a file that holds rows of a table.
type listed struct {
	path string
	// keys are the key=value folders that it is in.
	keys []partitionKey
	// copied is set when COPY names the file.
	copied bool
	// refusal is set for an entry that cannot be read, which matters only if its folder is a table's.
	refusal error
}

var (
	// partName matches what Spark, Hadoop, Hive, Dask and Arrow call the files of one table.
	partName = regexp.MustCompile(`^(part-(\w-)?\d+|part\.\d+\.|\d{6}_\d+|[0-9a-f]{32}-\d+)`)
	// marker matches what writers leave beside their data, and what is not data on any system.
	marker = regexp.MustCompile(`^(\.|~\$|__MACOSX$|Thumbs\.db$|desktop\.ini$|_(SUCCESS|DONE|metadata|common_metadata|logs)$|` +
		`_(committed|started|temporary|tmp|task_tmp|impala_insert_staging))|(\.crc|_\$folder\$)$`)
	digits = regexp.MustCompile(`\d+`)
)

// origin is where a table's files are: in some entries of a folder, or at one path.
type origin struct {
	paths []string
	// refusal is set if the entries cannot be one table.
	refusal error
}

// origins returns those of the tables at a path, by their names in lower case. With only set, it may leave out the others.
func (s system) origins(dir, only string) (tables map[string]*origin, warnings []string, err error) {
	if info, err := s.stat(dir); err == nil && !info.IsDir() {
		return map[string]*origin{strings.ToLower(parseName(info.Name()).table): {paths: []string{dir}}}, nil, nil
	}
	entries, err := s.readFolder(dir, func(name string) bool { return strings.HasPrefix(strings.ToLower(name), only) })
	if err != nil {
		return nil, nil, err
	}
	if only == "" && isOneTable(entries) {
		whole, err := filepath.Abs(dir)
		return map[string]*origin{folderTable(filepath.Base(whole)): {paths: []string{dir}}}, nil, inFile(dir, err)
	}

	tables = map[string]*origin{}
	for _, entry := range entries {
		path, named := filepath.Join(dir, entry.Name()), parseName(entry.Name())
		table := strings.ToLower(named.table)
		switch {
		case entry.IsDir() && s.mayHoldData(path, 0):
			table = folderTable(entry.Name())
		case entry.IsDir():
			continue
		case !named.isData():
			if refusal := named.refusal(path); refusal != nil {
				warnings = append(warnings, fmt.Sprintf("%s is not loaded: it is %s", path, otherFormats[named.extension]))
			}
			continue
		}
		if tables[table] == nil {
			tables[table] = &origin{}
		}
		o := tables[table]
		o.paths = append(o.paths, path)
		// A second entry must be a chunk beside the first.
		if first := filepath.Base(o.paths[0]); o.refusal == nil && digits.ReplaceAllString(first, "0") != digits.ReplaceAllString(entry.Name(), "0") {
			o.refusal = hinted(types.Errorf(types.DuplicateTable, "%s: %s and %s would both be table %q", dir, first, entry.Name(), table), "move or rename one of them")
		}
	}
	return tables, warnings, nil
}

// mostDepth is how many folders deep data is looked for, since links may lead round in a circle.
const mostDepth = 32

// mayHoldData looks no further than the first sign of a table below a folder. What cannot be listed counts as one, and fails when it is read.
func (s system) mayHoldData(dir string, depth int) bool {
	entries, err := s.readDir(dir)
	_, isKey := parsePartition(filepath.Base(dir))
	return err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		if s.tableFormat(path) != "" {
			return true
		} else if marker.MatchString(name) || name == SchemaFile {
			return false
		} else if info, err := s.stat(path); err == nil && info.IsDir() {
			return depth < mostDepth && s.mayHoldData(path, depth+1)
		}
		return isKey && depth > 0 || parseName(name).isData() || partName.MatchString(name)
	})
}

// list returns the files of a table. A nil origin has none.
func (s system) list(o *origin) (files []listed, err error) {
	if o == nil {
		return nil, nil
	} else if o.refusal != nil {
		return nil, o.refusal
	}
	for _, path := range o.paths {
		more := []listed{{path: path}}
		if info, err := s.stat(path); err == nil && info.IsDir() {
			more, err = s.listTable(path)
			if err != nil {
				return nil, err
			}
		}
		files = append(files, more...)
	}
	return files, nil
}

// listFolder returns the files of each table, by its name in lower case.
func (s system) listFolder(dir string) (tables map[string][]listed, warnings []string, err error) {
	origins, warnings, err := s.origins(dir, "")
	tables = map[string][]listed{}
	for _, name := range slices.Sorted(maps.Keys(origins)) {
		files, err := s.list(origins[name])
		if err != nil {
			return nil, nil, err
		} else if len(files) > 0 {
			tables[name] = files
		}
	}
	return tables, warnings, err
}

// isData reports whether a name alone makes a table. Most .json files are settings or reports.
func (n name) isData() bool { return n.format != "" && n.extension != "json" }

func folderTable(folder string) string {
	if named := parseName(folder); named.format != "" {
		folder = named.table
	}
	return strings.ToLower(folder)
}

// isOneTable reports whether a folder is what a writer made of one table, and not a folder of tables.
func isOneTable(entries []fs.FileInfo) bool {
	isPart := func(entry fs.FileInfo) bool {
		_, isKey := parsePartition(entry.Name())
		return entry.IsDir() && isKey || !entry.IsDir() && partName.MatchString(entry.Name())
	}
	return slices.ContainsFunc(entries, isPart) && !slices.ContainsFunc(entries, func(entry fs.FileInfo) bool {
		return !isPart(entry) && (entry.IsDir() || parseName(entry.Name()).isData())
	})
}

// readFolder lists the wanted entries. It follows links, leaves out markers, and puts chunk 2 before chunk 10.
func (s system) readFolder(dir string, wanted func(name string) bool) ([]fs.FileInfo, error) {
	entries, err := s.readDir(dir)
	if err != nil {
		return nil, inFile(dir, err)
	}
	var found []fs.FileInfo
	order := map[string]string{}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if kind := s.tableFormat(path); kind != "" {
			return nil, hinted(types.Errorf(types.FeatureNotSupported, "%s is %s, which is not supported", dir, kind),
				"its log says which of its files still count; export it as plain Parquet")
		}
		if !wanted(entry.Name()) || marker.MatchString(entry.Name()) {
			continue
		}
		info, err := s.stat(path)
		if err != nil {
			// A link that leads nowhere counts as a file, and fails if it is read.
			info, err = entry.Info()
		}
		if err != nil {
			return nil, inFile(path, err)
		}
		found = append(found, info)
		order[info.Name()] = digits.ReplaceAllStringFunc(info.Name(), func(number string) string { return fmt.Sprintf("%020s", number) })
	}
	slices.SortStableFunc(found, func(a, b fs.FileInfo) int { return strings.Compare(order[a.Name()], order[b.Name()]) })
	return found, nil
}

// tableFormat names the format whose log is at path, if any. Such a folder keeps files that are no longer part of its table.
func (s system) tableFormat(path string) string {
	switch filepath.Base(path) {
	case "_delta_log":
		return "a Delta Lake table"
	case ".hoodie":
		return "a Hudi table"
	case "metadata":
		entries, _ := s.readDir(path) // a file of that name has none
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.Contains(e.Name(), "metadata.json") }) {
			return "an Iceberg table"
		}
	}
	return ""
}

// listTable returns every file below a folder, or none if the folder holds no data.
func (s system) listTable(dir string) ([]listed, error) {
	files, err := s.walk(dir, nil, map[string]bool{})
	if err != nil {
		return nil, err
	}
	isData := func(file listed) bool {
		base := filepath.Base(file.path)
		return parseName(base).isData() || partName.MatchString(base) || len(file.keys) > 0
	}
	if !slices.ContainsFunc(files, isData) {
		return nil, nil
	}
	for _, file := range files {
		if file.refusal != nil {
			return nil, file.refusal
		}
		base := filepath.Base(file.path)
		named := parseName(base)
		isPart := named.format != "" || partName.MatchString(base) || named.extension == "" && digits.MatchString(base)
		if (!isPart || base[0] == '_') && !s.isParquet(file.path) {
			return nil, hinted(types.Errorf(types.BadFileFormat, "%s is in a table's folder, but its name is not that of a data file", file.path),
				"give it its format's extension, or move it out")
		}
	}
	return files, nil
}

// walk refuses a folder that it reaches twice by links, whose rows would be loaded twice or for ever.
func (s system) walk(dir string, keys []partitionKey, seen map[string]bool) (files []listed, err error) {
	target, err := s.resolve(dir)
	if err != nil {
		return nil, inFile(dir, err)
	}
	if seen[target] {
		return []listed{{path: dir, refusal: types.Errorf(types.IOError, "%s leads to a folder that is part of the table already", dir)}}, nil
	}
	seen[target] = true
	entries, err := s.readFolder(dir, anyName)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !entry.IsDir() {
			if entry.Name() != SchemaFile {
				files = append(files, listed{path: path, keys: keys})
			}
			continue
		}
		below, err := s.walk(path, withKeyOf(keys, entry.Name()), seen)
		if err != nil {
			return nil, err
		}
		files = append(files, below...)
	}
	return files, nil
}

func anyName(string) bool { return true }

func (s system) isParquet(path string) bool {
	start := make([]byte, len(parquetSignature))
	info, err := s.stat(path)
	if err == nil && info.Mode().IsRegular() {
		_, err = closedFile{s, path, info}.ReadAt(start, 0)
	}
	return err == nil && string(start) == parquetSignature
}
