package storage

import (
	"slices"
	"unicode/utf8"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/govalue"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// conform returns a batch of the schema's types, with the constraints on single values checked.
func conform(schema *catalog.Schema, batch Batch) (Batch, error) {
	ragged := slices.ContainsFunc(batch.Columns, func(v *vector.Vector) bool { return v.Len() != batch.Rows() })
	if ragged || len(batch.Columns) != len(schema.Columns) {
		return Batch{}, types.Errorf(types.InvalidParameter,
			"rows for table %q must come as %d columns of one length", schema.Name, len(schema.Columns))
	}
	batch.Columns = slices.Clone(batch.Columns)
	for ordinal, column := range schema.Columns {
		v, row, err := convert(batch.Columns[ordinal], column.Type)
		if err != nil {
			return Batch{}, batch.locate(err, row, column.Name)
		}
		if row := slices.Index(v.Nulls(), true); column.NotNull && row >= 0 {
			return Batch{}, batch.locate(nullError(schema, ordinal), row, column.Name)
		}
		if row := firstTooLong(v, column.MaxLength); row >= 0 {
			return Batch{}, batch.locate(types.Errorf(types.StringTooLong,
				"value too long for type varchar(%d) in column %q of table %q: it has %d characters",
				column.MaxLength, column.Name, schema.Name, utf8.RuneCountInString(v.Text(row))), row, column.Name)
		}
		batch.Columns[ordinal] = v.Retain()
	}
	return batch, nil
}

func firstTooLong(v *vector.Vector, limit int) int {
	if limit == 0 || v.Type().Kind != types.KindText {
		return -1
	}
	if dict := v.Dictionary(); dict != nil && dict.Len() < v.Len() && firstTooLong(dict.Entries(), limit) < 0 {
		return -1
	}
	v = new(vector.Buffer).Decode(v)
	for row, extent := range vector.Data[vector.Extent](v) {
		if extent.Len() > limit && !v.IsNull(row) && utf8.RuneCountInString(v.Text(row)) > limit {
			return row
		}
	}
	return -1
}

// convert casts a vector, or returns the row that it cannot.
func convert(v *vector.Vector, to types.Type) (*vector.Vector, int, error) {
	from := v.Type()
	if from == to {
		return v, 0, nil
	}
	if from.ComparableWith(to) && v.Encoding().IsInt() {
		// The digits stay as they are, so only the extremes can fail.
		least, greatest := v.MinMax()
		_, errLeast := types.Cast(least, to)
		if _, err := types.Cast(greatest, to); err == nil && errLeast == nil {
			return new(vector.Buffer).Relabel(v, to, v.Nulls()), 0, nil
		}
	}
	builder := vector.NewBuilder(to)
	for row := range v.Len() {
		value, err := govalue.Exact(v.Value(row), from, to)
		if err != nil {
			return nil, row, err
		}
		builder.Append(value)
	}
	return builder.Finish(), 0, nil
}
