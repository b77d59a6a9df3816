package files

import (
	"fmt"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// fileColumn is a column as one file has it.
type fileColumn struct {
	catalog.Column
	// guessed is set when the type comes from how values are spelled. They can then be read as any type that holds them.
	guessed         bool
	tooLongForFloat bool
	// empty is set when there are only NULLs, so that the type says little.
	empty bool
}

// inference finds a table's columns from its parts.
type inference struct {
	columns  []fileColumn
	ordinals map[string]int
	// origins holds the file that each column's type is from, and counts the number of files that have it.
	origins  []string
	counts   []int
	warnings []string
}

// inferSchema takes the columns of all files, with types that hold the values of all, and then the keys of their folders.
func inferSchema(name string, parts []*part) (*catalog.Schema, []string, error) {
	in := inference{ordinals: map[string]int{}}
	filled := 0
	for _, p := range parts {
		columns, warnings, err := p.columns()
		if err != nil {
			return nil, nil, err
		}
		if len(in.warnings) == 0 {
			in.warnings = warnings
		}
		if len(columns) == 0 {
			continue
		}
		filled++
		if filled > 1 && !in.fits(columns) {
			return nil, nil, hinted(types.Errorf(types.BadFileFormat, "%s does not have the columns of %s", p.path, in.origins[0]),
				"the files in a table's folder must share their columns; if they have no header, set the option HEADER to false"+whereOptionsGo)
		}
		for _, column := range columns {
			if err := in.add(column, p.path); err != nil {
				return nil, nil, err
			}
		}
	}
	schema := &catalog.Schema{Name: name}
	for i, column := range in.columns {
		if column.Type == types.Unknown {
			column.Type = types.Text
		}
		column.NotNull = column.NotNull && in.counts[i] == filled
		schema.Columns = append(schema.Columns, column.Column)
	}
	for _, key := range partitionColumns(parts) {
		if _, inFiles := in.ordinals[key.Name]; !inFiles && filled > 0 {
			schema.Columns = append(schema.Columns, key)
		}
	}
	return schema, in.warnings, nil
}

// fits reports whether a file is of the same table as those before it. Where all is text, the names
// may really be a row of data, so they must be more alike.
func (in *inference) fits(columns []fileColumn) bool {
	shared := 0
	for _, column := range columns {
		if _, ok := in.ordinals[column.Name]; ok {
			shared++
		}
	}
	if slices.ContainsFunc(columns, func(c fileColumn) bool { return !c.guessed || !c.empty && c.Type != types.Text }) {
		return shared > 0
	}
	return shared == min(len(columns), len(in.columns))
}

func (in *inference) add(column fileColumn, path string) error {
	i, ok := in.ordinals[column.Name]
	if !ok {
		in.ordinals[column.Name] = len(in.columns)
		in.columns, in.origins, in.counts = append(in.columns, column), append(in.origins, path), append(in.counts, 1)
		return nil
	}
	known := &in.columns[i]
	in.counts[i]++
	notNull := known.NotNull && column.NotNull
	switch {
	case column.empty && known.Type != types.Unknown:
	case known.empty:
		*known, in.origins[i] = column, path
	default:
		known.guessed, known.tooLongForFloat = known.guessed && column.guessed, known.tooLongForFloat || column.tooLongForFloat
		common, ok := commonType(known.Type, column.Type, *known)
		conflict := fmt.Sprintf("column %q is of type %s in %s, but %s in %s", column.Name, known.Type, in.origins[i], column.Type, path)
		if !ok && known.guessed && known.Type != types.Text {
			in.warnings = append(in.warnings, conflict+", so it is text")
		} else if !ok && !known.guessed {
			return hinted(types.Errorf(types.DatatypeMismatch, "%s", conflict), "give the table's types in %s", SchemaFile)
		}
		known.Type = common
	}
	known.NotNull = notNull
	return nil
}

// commonType returns the type that holds the values of two, or text and false.
func commonType(a, b types.Type, column fileColumn) (types.Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	if a.IsFloat() && !b.IsFloat() {
		a, b = b, a
	}
	switch {
	case a == b || a.IsInteger() && b.IsInteger() || a == types.Date && b.HasDate() || a.HasDate() && b.HasDate() && column.guessed:
		return b, true
	case !a.IsNumeric() || !b.IsNumeric():
	case b.IsFloat() && column.guessed && column.tooLongForFloat:
		return types.Numeric, true
	case b.IsFloat() && (a.IsFloat() || a.IsInteger() || column.guessed):
		// pandas writes integers with NULLs as doubles. Loading checks that none is rounded.
		return types.Float64, true
	case b.IsFloat():
	case a == types.Numeric || b == types.Numeric:
		return types.Numeric, true
	default:
		return types.Decimal(types.MaxPrecision, int(max(a.Scale, b.Scale))), true
	}
	return types.Text, false
}
