package equiv

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// ParseSchema returns a catalog of the tables and views that a script declares, for Check. Queries on
// it may call functions, such as those of a database's Catalog.
func ParseSchema(script string, functions *catalog.Functions) (catalog.Catalog, error) {
	definitions, err := sql.ParseSchema(script)
	if err != nil {
		return nil, err
	}
	if len(definitions.Tables) == 0 {
		return nil, types.Errorf(types.InvalidDefinition, "the schema has no CREATE TABLE")
	}
	return declared{definitions, functions}, nil
}

// declared is a catalog whose tables have no rows.
type declared struct {
	*sql.Definitions
	functions *catalog.Functions
}

func (d declared) Table(name string) (catalog.Table, bool) {
	at := slices.IndexFunc(d.Tables, func(schema *catalog.Schema) bool { return schema.Name == name })
	if at < 0 {
		return nil, false
	}
	return emptyTable{d.Tables[at]}, true
}

func (d declared) View(name string) (*catalog.View, bool) {
	at := slices.IndexFunc(d.Views, func(view *catalog.View) bool { return view.Name == name })
	if at < 0 {
		return nil, false
	}
	return d.Views[at], true
}

func (d declared) Names() (names []string) {
	for _, schema := range d.Tables {
		names = append(names, schema.Name)
	}
	for _, view := range d.Views {
		names = append(names, view.Name)
	}
	return names
}

func (d declared) Functions() *catalog.Functions { return d.functions }

type emptyTable struct{ schema *catalog.Schema }

func (t emptyTable) Schema() *catalog.Schema { return t.schema }

func (emptyTable) Statistics() *catalog.Statistics { return &catalog.Statistics{} }
