package storage

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/govalue"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// conform returns a batch of the schema's types, with the constraints on single values checked.
func conform(schema *catalog.Schema, batch Batch, zone *types.Zone) (Batch, error) {
	ragged := slices.ContainsFunc(batch.Columns, func(v *vector.Vector) bool { return v.Len() != batch.Rows() })
	if ragged || len(batch.Columns) != len(schema.Columns) {
		return Batch{}, types.Errorf(types.InvalidParameter,
			"rows for table %q must come as %d columns of one length", schema.Name, len(schema.Columns))
	}
	batch.Columns = slices.Clone(batch.Columns)
	for ordinal := range schema.Columns {
		var err error
		batch.Columns[ordinal], err = Conform(schema, ordinal, batch.Columns[ordinal], zone, batch.Place)
		if err != nil {
			return Batch{}, err
		}
	}
	return batch, nil
}

// Conform converts values to the type of one of a table's columns, and checks the constraints on single values,
// as a load does. Place, if set, says where a row came from.
func Conform(schema *catalog.Schema, ordinal int, values *vector.Vector, zone *types.Zone, place func(row int) string) (*vector.Vector, error) {
	column, origin := &schema.Columns[ordinal], Batch{Place: place}
	v, row, err := convert(values, column.Type, zone)
	if err == nil {
		v, row, err = fit(v, column)
	}
	if err != nil {
		return nil, origin.locate(err, row, column.Name)
	}
	if column.NotNull && slices.Contains(v.Nulls(), true) {
		return nil, origin.locate(nullError(schema, ordinal), slices.Index(v.Nulls(), true), column.Name)
	}
	if row := firstTooLong(v, column.MaxLength); row >= 0 {
		return nil, origin.locate(types.Errorf(types.StringTooLong,
			"value too long for type %s in column %q of table %q: it has %d characters",
			column.TypeName(), column.Name, schema.Name, utf8.RuneCountInString(v.Text(row))), row, column.Name)
	}
	return v.Retain(), nil
}

func firstTooLong(v *vector.Vector, limit int) int {
	if limit == 0 || v.Type().Kind != types.KindText || v.Longest() <= limit {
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
func convert(v *vector.Vector, to types.Type, zone *types.Zone) (*vector.Vector, int, error) {
	from := v.Type()
	if from == to {
		return v, 0, nil
	}
	if from.ComparableWith(to) && v.Encoding().IsInt() {
		// The digits stay as they are, so only the extremes can fail. Bounds, which may be wider, are at hand.
		lo, hi := v.Bounds()
		fits := func(least, greatest types.Value) bool {
			_, errLeast := types.Cast(least, to)
			_, errGreatest := types.Cast(greatest, to)
			return errLeast == nil && errGreatest == nil
		}
		if bounds := vector.FromInts(from, []int64{lo, hi}, nil); v.Dictionary() == nil && fits(bounds.Value(0), bounds.Value(1)) || fits(v.MinMax()) {
			var relabeled vector.Buffer
			v = v.Retain()
			relabeled.Relabel(v, to, v.Nulls())
			return relabeled.Keep(), 0, nil
		}
	}
	return mapValues(v, to, func(value types.Value) (types.Value, error) { return govalue.Exact(value, from, to, zone) })
}

// fit drops the blanks and the digits of a second that a column does not keep.
func fit(v *vector.Vector, column *catalog.Column) (*vector.Vector, int, error) {
	switch {
	case column.DroppedDigits > 0:
		return mapValues(v, v.Type(), func(value types.Value) (types.Value, error) {
			return types.RoundTime(value, types.SecondDigits-column.DroppedDigits)
		})
	case v.Type() != types.Text || column.TextKind != catalog.Char && column.MaxLength == 0 || !hasBlanksPast(v, keptLength(column)):
		return v, 0, nil
	}
	return mapValues(v, types.Text, func(value types.Value) (types.Value, error) {
		text := value.Text()
		trimmed := strings.TrimRight(text, " ")
		room := max(keptLength(column)-utf8.RuneCountInString(trimmed), 0)
		return types.NewText(text[:min(len(trimmed)+room, len(text))]), nil
	})
}

// keptLength is the number of characters up to which a column keeps trailing blanks.
func keptLength(column *catalog.Column) int {
	if column.TextKind == catalog.Char {
		return 0
	}
	return column.MaxLength
}

// hasBlanksPast reports whether any text of more than that many bytes may end in a blank.
func hasBlanksPast(v *vector.Vector, length int) bool {
	if dict := v.Dictionary(); dict != nil && dict.Len() < v.Len() {
		v = dict.Entries()
	}
	v = new(vector.Buffer).Decode(v)
	bytes := v.Bytes()
	return slices.ContainsFunc(vector.Data[vector.Extent](v), func(e vector.Extent) bool {
		return e.Len() > length && bytes[e.Offset()+e.Len()-1] == ' '
	})
}

// mapValues changes each value that is not NULL, or returns the row that it cannot.
func mapValues(v *vector.Vector, to types.Type, change func(types.Value) (types.Value, error)) (*vector.Vector, int, error) {
	builder := vector.NewBuilder(to)
	for row := range v.Len() {
		value := v.Value(row)
		if !value.IsNull() {
			var err error
			value, err = change(value)
			if err != nil {
				return nil, row, err
			}
		}
		builder.Append(value)
	}
	return builder.Finish(), 0, nil
}
