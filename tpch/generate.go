package tpch

import (
	"context"
	"os"
	"path/filepath"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/tpch/internal/dbgen"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Data is the tables at a scale factor.
type Data struct {
	Scale float64
	// Skew, unless 0, is the exponent of a Zipf's law by which orders go to customers and lines to parts.
	// Filtered columns then follow those keys' popularity. The keys still hold.
	Skew float64
}

const mostSkew = 10

// Load creates the eight tables and fills them with the reference data of a scale factor.
// progress, which may be nil, counts rows.
func Load(tx *storage.Tx, scale float64, progress files.Progress) error {
	return Data{Scale: scale}.Load(tx, progress)
}

// Load is the function Load for this data.
func (d Data) Load(tx *storage.Tx, progress files.Progress) error {
	return d.generate(tx.Context(), tx.Threads(), progress, func(schema *catalog.Schema, source storage.Source) error {
		if err := tx.CreateTable(schema); err != nil {
			return err
		}
		_, err := tx.Load(schema.Name, source)
		return err
	})
}

// Write writes the tables into a folder as NAME.FORMAT, and then a schema.sql. It holds only a few
// rows in memory at a time. Zero threads means one for each processor, and progress may be nil.
func Write(ctx context.Context, dir string, scale float64, format files.Format, threads int, progress files.Progress) error {
	return Data{Scale: scale}.Write(ctx, dir, format, threads, progress)
}

// Write is the function Write for this data.
func (d Data) Write(ctx context.Context, dir string, format files.Format, threads int, progress files.Progress) error {
	schemas, err := Schemas(d.Scale)
	if err != nil {
		return err
	}
	format, err = files.ParseFormat(string(format))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return &types.Error{State: types.IOError, Message: err.Error(), Cause: err}
	}
	err = d.generate(ctx, threads, progress, func(schema *catalog.Schema, source storage.Source) error {
		if format == files.TBL && schema.Name == "lineitem" {
			source = withWholeQuantities(schema, source)
		}
		path := filepath.Join(dir, schema.Name+"."+string(format))
		_, err := files.Write(ctx, path, schema.Columns, source, files.Options{Format: format}, threads)
		return err
	})
	if err != nil {
		return err
	}
	return files.WriteSchema(dir, schemas)
}

func (d Data) generate(
	ctx context.Context, threads int, progress files.Progress,
	take func(*catalog.Schema, storage.Source) error,
) error {
	if !(d.Skew >= 0 && d.Skew <= mostSkew) {
		return types.Errorf(types.InvalidParameter, "the skew is %g, and must be from 0 to %d", d.Skew, mostSkew)
	}
	schemas, err := Schemas(d.Scale)
	if err != nil {
		return err
	}
	sizes, _ := dbgen.SizesAt(d.Scale)
	generator, err := dbgen.New(ctx, sizes, threads)
	if err != nil {
		return err
	}
	generator.Skew = d.Skew
	var done, total int64
	tables := make([]dbgen.Table, len(schemas))
	for i, schema := range schemas {
		tables[i], _ = generator.Table(schema.Name)
		total += tables[i].Units * int64(tables[i].RowsPerUnit)
	}
	for i, table := range tables {
		var next int64
		source := func() (func() (storage.Batch, error), error) {
			first, count := next, int(min(table.Units-next, int64(engine.SegmentRows/table.RowsPerUnit)))
			if count == 0 {
				return nil, nil
			}
			next, done = next+int64(count), done+int64(count*table.RowsPerUnit)
			if progress != nil {
				progress(schemas[i].Name, done, total)
			}
			return func() (storage.Batch, error) { return storage.Batch{Columns: table.Columns(first, count)}, nil }, nil
		}
		if err := take(schemas[i], source); err != nil {
			return err
		}
	}
	return nil
}

// withWholeQuantities makes l_quantity an integer, as the official kit's .tbl file has it.
func withWholeQuantities(schema *catalog.Schema, source storage.Source) storage.Source {
	ordinal, _ := schema.Ordinal("l_quantity")
	schema.Columns[ordinal].Type = types.Int32
	return source.Map(func(batch storage.Batch) (storage.Batch, error) {
		quantities := make([]int64, batch.Rows())
		batch.Columns[ordinal].CopyInts(quantities)
		for row := range quantities {
			quantities[row] /= 100
		}
		batch.Columns[ordinal] = vector.FromInts(types.Int32, quantities, nil)
		return batch, nil
	})
}
