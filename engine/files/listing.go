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

// listFolder returns the files of each table, by its name in lower case.
func listFolder(dir string) (tables map[string][]listed, warnings []string, err error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return map[string][]listed{strings.ToLower(parseName(info.Name()).table): {{path: dir}}}, nil, nil
	}
	entries, err := readFolder(dir)
	if err != nil {
		return nil, nil, err
	}
	if isOneTable(entries) {
		whole, err := filepath.Abs(dir)
		if err != nil {
			return nil, nil, inFile(dir, err)
		}
		files, err := listTable(dir)
		return map[string][]listed{folderTable(filepath.Base(whole)): files}, nil, err
	}
	tables = map[string][]listed{}
	// origins holds the first entry for each table, to refuse a second that is not a chunk beside it.
	origins := map[string]string{}
	for _, entry := range entries {
		path, named := filepath.Join(dir, entry.Name()), parseName(entry.Name())
		table, files := strings.ToLower(named.table), []listed{{path: path}}
		switch {
		case entry.IsDir():
			table = folderTable(entry.Name())
			files, err = listTable(path)
			if err != nil {
				return nil, nil, err
			}
		case !named.isData():
			if refusal := named.refusal(path); refusal != nil {
				warnings = append(warnings, fmt.Sprintf("%s is not loaded: it is %s", path, otherFormats[named.extension]))
			}
			continue
		}
		if len(files) == 0 {
			continue
		}
		if first, taken := origins[table]; !taken {
			origins[table] = entry.Name()
		} else if digits.ReplaceAllString(first, "0") != digits.ReplaceAllString(entry.Name(), "0") {
			return nil, nil, hinted(types.Errorf(types.DuplicateTable, "%s: %s and %s would both be table %q",
				dir, first, entry.Name(), table), "move or rename one of them")
		}
		tables[table] = append(tables[table], files...)
	}
	return tables, warnings, nil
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

// readFolder follows links, leaves out markers, and puts chunk 2 before chunk 10.
func readFolder(dir string) ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, inFile(dir, err)
	}
	var found []fs.FileInfo
	order := map[string]string{}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if kind := tableFormat(path); kind != "" {
			return nil, hinted(types.Errorf(types.FeatureNotSupported, "%s is %s, which is not supported", dir, kind),
				"its log says which of its files still count; export it as plain Parquet")
		}
		if marker.MatchString(entry.Name()) {
			continue
		}
		info, err := os.Stat(path)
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
func tableFormat(path string) string {
	switch filepath.Base(path) {
	case "_delta_log":
		return "a Delta Lake table"
	case ".hoodie":
		return "a Hudi table"
	case "metadata":
		entries, _ := os.ReadDir(path) // a file of that name has none
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.Contains(e.Name(), "metadata.json") }) {
			return "an Iceberg table"
		}
	}
	return ""
}

// listTable returns every file below a folder, or none if the folder holds no data.
func listTable(dir string) ([]listed, error) {
	files, err := walk(dir, nil, map[string]bool{})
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
		if (!isPart || base[0] == '_') && !isParquet(file.path) {
			return nil, hinted(types.Errorf(types.BadFileFormat, "%s is in a table's folder, but its name is not that of a data file", file.path),
				"give it its format's extension, or move it out")
		}
	}
	return files, nil
}

// walk refuses a folder that it reaches twice by links, whose rows would be loaded twice or for ever.
func walk(dir string, keys []partitionKey, seen map[string]bool) (files []listed, err error) {
	target, err := filepath.EvalSymlinks(dir)
	if err == nil {
		target, err = filepath.Abs(target)
	}
	if err != nil {
		return nil, inFile(dir, err)
	}
	if seen[target] {
		return []listed{{path: dir, refusal: types.Errorf(types.IOError, "%s leads to a folder that is part of the table already", dir)}}, nil
	}
	seen[target] = true
	entries, err := readFolder(dir)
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
		inner := keys
		if key, ok := parsePartition(entry.Name()); ok {
			inner = append(slices.Clip(keys), key)
		}
		below, err := walk(path, inner, seen)
		if err != nil {
			return nil, err
		}
		files = append(files, below...)
	}
	return files, nil
}

func isParquet(path string) bool {
	start := make([]byte, len(parquetSignature))
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() {
		_, err = closedFile{path, info}.ReadAt(start, 0)
	}
	return err == nil && string(start) == parquetSignature
}
