package files

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/types"
)

// SchemaFile is the name of the file that gives a data folder's types and keys.
const SchemaFile = "schema.sql"

// LoadFolder fills a table from each data file in a folder, or subfolder of them; dir may also be one
// file, or the folder of one table. It creates the tables of schemas, which may be in any order. A table that exists already is
// filled too, and any other gets its columns from its files. Warnings name what was left out or may
// surprise. progress may be nil.
func LoadFolder(tx *storage.Tx, dir string, schemas []*catalog.Schema, options Options, progress Progress) (warnings []string, err error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	found, warnings, err := system{options.FS}.listFolder(dir)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 && len(schemas) == 0 && len(tx.Names()) == 0 {
		return nil, errNoData(dir)
	}
	more, err := loadTables(tx, dir, found, schemas, options, progress)
	if err != nil {
		return nil, err
	}
	return append(warnings, more...), nil
}

func errNoData(dir string) error {
	return hinted(types.Errorf(types.IOError, "%s holds no data files", dir), "their names end in .parquet, .csv, .tsv, .jsonl, .tbl or .dat")
}

func noFileWarning(dir, table string) string {
	return fmt.Sprintf("%s has no file for table %q, which stays empty", dir, table)
}

// loadTables is LoadFolder for the files that were found.
func loadTables(tx *storage.Tx, dir string, found map[string][]listed, schemas []*catalog.Schema, options Options, progress Progress) (warnings []string, err error) {
	if err := create(tx, schemas); err != nil {
		return nil, err
	}
	m := newMeter(progress, system{options.FS}, slices.Concat(slices.Collect(maps.Values(found))...))
	tables, err := lockLoaded(tx, found, schemas)
	if err != nil {
		return nil, err
	}
	for _, step := range loadOrder(tables) {
		name := step.schema.Name
		paths := found[strings.ToLower(name)]
		delete(found, strings.ToLower(name))
		if len(paths) == 0 && declares(schemas, name) {
			warnings = append(warnings, noFileWarning(dir, name))
		}
		skipped, err := step.load(tx, paths, options, m)
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, skipped...)
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		left, err := loadInferred(tx, name, found[name], options, m)
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, left...)
	}
	return warnings, nil
}

// lockLoaded returns the tables that have files or are declared. The others stay free for other writers.
func lockLoaded(tx *storage.Tx, found map[string][]listed, schemas []*catalog.Schema) (tables []*storage.Table, err error) {
	for _, present := range tx.Snapshot.Tables() {
		name := present.Schema().Name
		if len(found[strings.ToLower(name)]) == 0 && !declares(schemas, name) {
			continue
		}
		table, err := tx.Stored(name)
		if err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	return tables, nil
}

func declares(schemas []*catalog.Schema, table string) bool {
	return slices.ContainsFunc(schemas, func(s *catalog.Schema) bool { return s.Name == table })
}

// DataFiles lists the files that LoadFolder reads rows from. It has none for a folder that cannot be loaded.
func DataFiles(dir string) (paths []string) {
	found, _, _ := system{}.listFolder(dir)
	for _, files := range found {
		for _, file := range files {
			paths = append(paths, file.path)
		}
	}
	return paths
}

// create adds foreign keys last, so that a schema may refer to a later one.
func create(tx *storage.Tx, schemas []*catalog.Schema) error {
	for _, schema := range schemas {
		if err := tx.CreateTable(&catalog.Schema{Name: schema.Name, Columns: schema.Columns, Keys: schema.Keys}); err != nil {
			return err
		}
	}
	for _, schema := range schemas {
		for _, key := range schema.ForeignKeys {
			if err := tx.AddForeignKey(schema.Name, key); err != nil {
				return err
			}
		}
	}
	return nil
}

func loadInferred(tx *storage.Tx, name string, files []listed, options Options, m *meter) (warnings []string, err error) {
	skipped, err := withParts(tx, files, options, nil, func(parts []*part) (err error) {
		var schema *catalog.Schema
		schema, warnings, err = inferSchema(name, parts)
		if err != nil {
			return err
		}
		if len(schema.Columns) == 0 {
			warnings = append(warnings, fmt.Sprintf("%s has no columns to load, so there is no table %q", files[0].path, name))
			return nil
		}
		if err := tx.CreateTable(schema); err != nil {
			return inFile(files[0].path, err)
		}
		_, err = tx.Load(name, concatenate(parts, schema.Columns, m.start(name)))
		if err != nil {
			// The table is new, so nothing can refuse this.
			_ = tx.DropTable(name)
		}
		return err
	})
	return append(skipped, warnings...), err
}
