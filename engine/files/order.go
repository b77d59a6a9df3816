package files

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
)

// loadStep is the loading of one declared table.
type loadStep struct {
	schema *catalog.Schema
	// postponed is set for the table at which a cycle of foreign keys is entered: they wait until
	// resumed, by the last step.
	postponed bool
	resumed   []*catalog.Schema
}

// loadOrder puts parents before their children.
func loadOrder(tables []*storage.Table) []loadStep {
	var steps []loadStep
	var postponed []*catalog.Schema
	for len(tables) > 0 {
		ready := slices.IndexFunc(tables, func(child *storage.Table) bool {
			return !slices.ContainsFunc(tables, func(parent *storage.Table) bool {
				return parent != child && refersTo(child.Schema(), parent.Schema().Name)
			})
		})
		step := loadStep{schema: tables[max(ready, 0)].Schema(), postponed: ready < 0}
		if step.postponed {
			postponed = append(postponed, step.schema)
		}
		tables = slices.Delete(tables, max(ready, 0), max(ready, 0)+1)
		if len(tables) == 0 {
			step.resumed = postponed
		}
		steps = append(steps, step)
	}
	return steps
}

func refersTo(child *catalog.Schema, parent string) bool {
	return slices.ContainsFunc(child.ForeignKeys, func(key catalog.ForeignKey) bool { return key.Parent == parent })
}

func (s loadStep) load(tx *storage.Tx, files []listed, options Options, m *meter) (warnings []string, err error) {
	name := s.schema.Name
	if s.postponed {
		if err := tx.DropForeignKeys(name); err != nil {
			return nil, err
		}
	}
	warnings, err = withParts(tx, files, options, s.schema.Columns, func(parts []*part) error {
		_, err := tx.Load(name, concatenate(parts, s.schema.Columns, m.start(name)))
		return err
	})
	for _, schema := range s.resumed {
		for i := 0; i < len(schema.ForeignKeys) && err == nil; i++ {
			err = tx.AddForeignKey(schema.Name, schema.ForeignKeys[i])
		}
	}
	return warnings, err
}
