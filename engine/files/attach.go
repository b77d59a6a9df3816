package files

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/types"
)

// Folder is the tables of a folder that are read in place.
type Folder struct {
	dir     string
	options Options
	warn    func(string)
	tables  map[string]*Table
}

// AttachFolder adds the tables that LoadFolder would load, without reading any. Warn, if set, is told what is left out,
// and later what may surprise in a file that is read. Otherwise the latter goes to the statement that first names the table.
func AttachFolder(tx *storage.Tx, dir string, schemas []*catalog.Schema, options Options, warn func(warning string)) (*Folder, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	from := system{options.FS}
	origins, warnings, err := from.origins(dir, "")
	if err != nil {
		return nil, err
	} else if len(origins) == 0 && len(schemas) == 0 && len(tx.Names()) == 0 {
		return nil, errNoData(dir)
	}

	f := &Folder{dir: dir, options: options, warn: warn, tables: map[string]*Table{}}
	add := func(name string, declared *catalog.Schema) {
		key := strings.ToLower(name)
		t := newTable(name, options, tx.TimeZone(), func() ([]listed, error) {
			now, _, err := from.origins(dir, key)
			if err == nil && now[key] == nil && origins[key] != nil {
				err = types.Errorf(types.IOError, "%s: the file of table %q is gone", origins[key].paths[0], name)
			}
			if err != nil {
				return nil, err
			}
			return from.list(now[key])
		})
		if whole := origins[key]; whole != nil && whole.paths[0] == dir {
			t.list = func() ([]listed, error) { return from.list(whole) }
		}
		t.declared, t.folder, f.tables[name] = declared, f, t
	}
	declared := map[string]bool{}
	for _, schema := range schemas {
		add(schema.Name, schema)
		declared[strings.ToLower(schema.Name)] = true
		if origins[strings.ToLower(schema.Name)] == nil {
			warnings = append(warnings, noFileWarning(dir, schema.Name))
		}
	}
	for name := range origins {
		if !declared[name] {
			add(name, nil)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.tables)) {
		if err := tx.Defer(name, f.tables[name]); err != nil {
			return nil, err
		}
	}
	for i := 0; i < len(warnings) && warn != nil; i++ {
		warn(warnings[i])
	}
	return f, nil
}

// Load puts a loaded table in the place of one of the folder's, so that it can be changed. Those that
// foreign keys tie to it are loaded with it. It returns their names, or none if the table is not the folder's.
func (f *Folder) Load(tx *storage.Tx, table catalog.Deferred) (names, warnings []string, err error) {
	first, ok := table.(*Table)
	if !ok || first.folder != f {
		return nil, nil, nil
	}
	found := map[string][]listed{}
	var schemas []*catalog.Schema
	for _, t := range f.tiedTo(first) {
		// Another writer may have come first.
		if present, _ := tx.Table(t.name); present != catalog.Table(t) {
			continue
		}
		found[strings.ToLower(t.name)], err = t.list()
		if err := cmp.Or(err, tx.DropTable(t.name)); err != nil {
			return nil, nil, err
		}
		names = append(names, t.name)
		if t.declared != nil {
			schemas = append(schemas, t.declared)
		}
	}
	warnings, err = loadTables(tx, f.dir, found, schemas, f.options, nil)
	return names, warnings, err
}

// tiedTo returns a table and all that foreign keys lead to from it, in either direction.
func (f *Folder) tiedTo(first *Table) []*Table {
	refers := func(child, parent *Table) bool { return child.declared != nil && refersTo(child.declared, parent.name) }
	tied := []*Table{first}
	for i := 0; i < len(tied); i++ {
		for _, name := range slices.Sorted(maps.Keys(f.tables)) {
			if t := f.tables[name]; (refers(t, tied[i]) || refers(tied[i], t)) && !slices.Contains(tied, t) {
				tied = append(tied, t)
			}
		}
	}
	return tied
}
