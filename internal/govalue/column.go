package govalue

import (
	"slices"
	"time"
	"unicode/utf8"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Column gathers Go values for a vector. Any row can be put again, so one that fails halfway needs no undoing.
type Column struct {
	typ  types.Type
	zone *types.Zone
	// takesInstants is set if a time.Time is stored as it is.
	takesInstants bool

	// One of these holds the rows, as the type calls for. Text is in ints for as long as it has codes.
	ints   []int64
	floats []float64
	texts  []string
	values []types.Value
	nulls  []bool

	// codes is nil once the strings have been too many.
	codes *codes
}

// NewColumn returns a column with room for no rows, for a session in a zone.
func NewColumn(t types.Type, zone *types.Zone) *Column {
	c := &Column{typ: t, zone: zone, takesInstants: t.Kind == types.KindTimestampTZ || t.Kind == types.KindTimestamp && zone.IsUTC()}
	if t.Kind == types.KindText {
		c.codes = newCodes()
	}
	return c
}

// Grow makes room for that many rows in all.
func (c *Column) Grow(rows int) {
	c.nulls = lengthen(c.nulls, rows)
	switch {
	case c.typ.Storage() == types.AsInt || c.codes != nil:
		c.ints = lengthen(c.ints, rows)
	case c.typ.Storage() == types.AsFloat:
		c.floats = lengthen(c.floats, rows)
	case c.typ.Kind == types.KindText:
		c.texts = lengthen(c.texts, rows)
	default:
		c.values = lengthen(c.values, rows)
	}
}

func lengthen[T any](s []T, n int) []T { return append(s, make([]T, n-len(s))...) }

// PutCommon is Put for the commonest values, with no reflection. It reports false if Put is needed.
func (c *Column) PutCommon(row int, given any) bool {
	c.nulls[row] = false
	kind := c.typ.Kind
	switch given := given.(type) {
	case int64:
		return c.putInteger(row, given)
	case int:
		return c.putInteger(row, int64(given))
	case int32:
		return c.putInteger(row, int64(given))
	case float64:
		return kind == types.KindFloat64 && put(&c.floats[row], given)
	case string:
		return kind == types.KindText && c.putText(row, given)
	case bool:
		return kind == types.KindBool && put(&c.ints[row], int64(vector.Count(given)))
	case time.Time:
		return c.takesInstants && isRecent(given) && put(&c.ints[row], given.UnixMicro())
	case nil:
		c.nulls[row] = true
		return true
	}
	return false
}

func (c *Column) putInteger(row int, x int64) bool {
	return (c.typ.Kind == types.KindInt64 || c.typ.Kind == types.KindInt32 && int64(int32(x)) == x) && put(&c.ints[row], x)
}

// putText reports false if the text is too long, or not UTF-8.
func (c *Column) putText(row int, text string) bool {
	if c.codes != nil {
		if code, known := c.codes.find(text); known {
			c.ints[row] = code
			return true
		}
	}
	if len(text) > vector.MaxStringLength || !utf8.ValidString(text) {
		return false
	}
	if c.codes != nil && len(c.codes.texts) == mostCodes {
		c.dropCodes(row)
	}
	if c.codes == nil {
		c.texts[row] = text
		return true
	}
	c.ints[row] = c.codes.add(text)
	return true
}

// dropCodes replaces the codes of the rows so far with their strings.
func (c *Column) dropCodes(rows int) {
	c.texts = make([]string, len(c.ints))
	for row, code := range c.ints[:rows] {
		c.texts[row] = c.codes.texts[code]
	}
	c.ints, c.codes = nil, nil
}

// Put converts a value as Store does, and makes it that of a row.
func (c *Column) Put(row int, given any) error {
	value, err := Store(given, c.typ, c.zone)
	if err != nil {
		return err
	}
	if len(value.Text()) > vector.MaxStringLength {
		return types.Errorf(types.LimitExceeded, "a value may have %d bytes at most", vector.MaxStringLength)
	}
	c.nulls[row] = value.IsNull()
	switch {
	case value.IsNull():
	case c.typ.Kind == types.KindText:
		if !c.putText(row, value.Text()) {
			return types.Errorf(types.InvalidText, "the string %.40q is not valid UTF-8", value.Text())
		}
	case c.ints != nil:
		c.ints[row] = value.Int()
	case c.floats != nil:
		c.floats[row] = value.Float()
	default:
		c.values[row] = value
	}
	return nil
}

// Finish returns the first rows as a vector. The column keeps its room, for the next one.
func (c *Column) Finish(rows int) *vector.Vector {
	nulls := c.nulls[:rows]
	if !slices.Contains(nulls, true) {
		nulls = nil
	}
	switch {
	case c.codes != nil:
		return vector.FromCodes(c.codes.dictionary, c.ints[:rows], nulls)
	case c.ints != nil:
		return vector.FromInts(c.typ, c.ints[:rows], nulls)
	case c.floats != nil:
		return vector.FromFloats(c.typ, blank(slices.Clone(c.floats[:rows]), nulls), slices.Clone(nulls))
	case c.texts != nil:
		return vector.FromStrings(c.typ, blank(c.texts[:rows], nulls), slices.Clone(nulls))
	}
	return vector.FromValues(c.typ, blank(c.values[:rows], nulls)...)
}

// blank clears what earlier rows left where there are NULLs now.
func blank[T any](values []T, nulls []bool) []T {
	var zero T
	for row, null := range nulls {
		if null {
			values[row] = zero
		}
	}
	return values
}
