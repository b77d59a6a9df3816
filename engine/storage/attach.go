package storage

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/types"
)

// Attach adds a table whose rows are kept elsewhere: a catalog.Connector or an engine.Table.
// Queries can read it and DropTable removes it, but nothing writes to it. Its keys are trusted.
func (tx *Tx) Attach(table catalog.Table) error {
	schema, access := table.Schema(), catalog.AccessOf(table)
	if err := tx.lockFree(schema.Name); err != nil {
		return err
	}
	if err := checkColumns(schema); err != nil {
		return err
	}
	if _, scannable := table.(engine.Table); !scannable && (access == nil || access.Scan == catalog.EngineScan) {
		return types.Errorf(types.InvalidDefinition, "table %q is neither an engine.Table nor a connector that gives its own rows", schema.Name)
	}
	if err := catalog.CheckLayout(table); err != nil {
		return err
	}
	var keys [][]int
	if access != nil {
		keys = append(keys, access.Keys...)
		if len(keys) == 0 && access.Scan == catalog.NoScan {
			return types.Errorf(types.InvalidDefinition, "source %q can be neither scanned nor looked up", schema.Name)
		}
	}
	for _, key := range schema.Keys {
		keys = append(keys, key.Columns)
	}
	for _, key := range keys {
		if err := checkOrdinals(schema, key); err != nil {
			return err
		}
	}
	tx.put(tx.layerOf(schema.Name), schema.Name, object{attached: table})
	return nil
}

// Defer adds a table under a name without looking at it. It is otherwise as one that was attached.
func (tx *Tx) Defer(name string, table catalog.Deferred) error {
	if err := tx.lockFree(name); err != nil {
		return err
	}
	tx.put(tx.layerOf(name), name, object{attached: table})
	return nil
}
