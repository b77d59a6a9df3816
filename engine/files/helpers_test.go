package files

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/types"
)

// folder writes files, given as names and contents in turn.
func folder(t testing.TB, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(files[i+1]), 0o666))
	}
	return dir
}

// schemaOf names its columns a, b and so on.
func schemaOf(name string, columnTypes ...types.Type) *catalog.Schema {
	schema := &catalog.Schema{Name: name}
	for i, typ := range columnTypes {
		schema.Columns = append(schema.Columns, catalog.Column{Name: string(rune('a' + i)), Type: typ})
	}
	return schema
}

func loadFolder(dir string, schemas ...*catalog.Schema) (tables []*storage.Table, warnings []string, err error) {
	return loadWith(dir, Options{}, schemas...)
}

func loadWith(dir string, options Options, schemas ...*catalog.Schema) (tables []*storage.Table, warnings []string, err error) {
	store := storage.NewStore(nil)
	err = store.Update(context.Background(), 2, func(tx *storage.Tx) (err error) {
		warnings, err = LoadFolder(tx, dir, schemas, options, nil)
		return err
	})
	return store.Snapshot().Tables(), warnings, err
}

// optionsOf takes names and values in turn.
func optionsOf(t testing.TB, words ...string) (options Options) {
	for i := 0; i < len(words); i += 2 {
		require.NoError(t, options.Set(words[i], words[i+1]))
	}
	return options
}

func copyFile(schema *catalog.Schema, path string, options Options) (*storage.Table, error) {
	store := storage.NewStore(nil)
	err := store.Update(context.Background(), 2, func(tx *storage.Tx) error {
		if err := tx.CreateTable(schema); err != nil {
			return err
		}
		_, _, err := Copy(tx, schema.Name, nil, path, options)
		return err
	})
	if err != nil {
		return nil, err
	}
	return store.Snapshot().Tables()[0], nil
}

func valuesOf(table *storage.Table) (rows [][]types.Value) {
	for _, segment := range table.Segments() {
		for row := range segment.Rows() {
			var values []types.Value
			for ordinal := range table.Schema().Columns {
				column, _ := segment.Column(context.Background(), ordinal)
				values = append(values, column.Value(row))
			}
			rows = append(rows, values)
		}
	}
	return rows
}

func rowsOf(table *storage.Table) (rows []string) {
	for _, values := range valuesOf(table) {
		cells := make([]string, len(values))
		for i, value := range values {
			cells[i] = value.String()
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return rows
}

func columnsOf(table *storage.Table) string {
	var columns []string
	for _, column := range table.Schema().Columns {
		columns = append(columns, column.Name+" "+column.Type.String())
	}
	return strings.Join(columns, ", ")
}
