package files

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"unsafe"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files/internal/delimited"
	"github.com/riffle/riffle/engine/files/internal/spelling"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// maxInt64Digits is the most digits that always fit an int64.
const maxInt64Digits = 18

// cellReader makes one column of a block from its fields.
type cellReader struct {
	file     *textFile
	position int
	column   catalog.Column
	// style is 0 until a value depends on it.
	style spelling.Style
	// plainPoint is set when a point is known to be the decimal mark, and noPoint when it is known not to be.
	plainPoint, noPoint bool
	// least and greatest bound an integer, or a decimal's digits.
	least, greatest int64

	nulls []bool
	// ints holds integers, digits, days and microseconds, or where each text ends in bytes.
	ints   []int64
	floats []float64
	bytes  []byte
	// others holds the types that have no quick form.
	others *vector.Builder
}

// surveyError is an error that has its place already.
type surveyError struct{ error }

func newCellReader(f *textFile, position int, column catalog.Column, rows int) cellReader {
	c := cellReader{file: f, position: position, column: column, nulls: make([]bool, 0, rows)}
	c.plainPoint, c.noPoint = f.pointIsDecimal() || f.options.DecimalSeparator == '.', f.options.DecimalSeparator == ','
	switch t := column.Type; {
	case t.IsFloat():
		c.floats = make([]float64, 0, rows)
	case t.Kind == types.KindText:
		c.ints = make([]int64, 1, rows+1)
	case t.IsInteger() || t.HasDate():
		c.ints = make([]int64, 0, rows)
		if t.IsInteger() {
			c.least, c.greatest = t.IntRange()
		}
	case t.Kind == types.KindDecimal && t.Precision <= maxInt64Digits:
		c.ints, c.greatest = make([]int64, 0, rows), types.Pow10(int(t.Precision)).Int64()-1
		c.least = -c.greatest
	default:
		c.others = vector.NewBuilder(t)
	}
	return c
}

func (c *cellReader) add(field delimited.Field) error {
	null := c.file.isNull(field)
	if c.column.Type.Kind == types.KindText {
		if null && len(field.Text) > 0 {
			var err error
			null, err = c.file.marksNull()
			if err != nil {
				return surveyError{err}
			}
		}
		null = null || len(field.Text) == 0 && c.file.layout.QuotesAll && !c.column.NotNull
		if !null {
			c.makeRoom(len(field.Text))
			c.bytes = append(c.bytes, field.Text...)
		}
		c.nulls, c.ints = append(c.nulls, null), append(c.ints, int64(len(c.bytes)))
		return nil
	}
	if !null && c.addQuickly(field.Text) {
		c.nulls = append(c.nulls, false)
		return nil
	}
	value := types.Null
	if text := bytes.TrimSpace(field.Text); !null && len(text) > 0 && !spelling.IsNull(text) {
		var err error
		value, err = c.parse(text)
		if err != nil {
			return err
		}
	}
	c.nulls = append(c.nulls, value.IsNull())
	switch {
	case c.others != nil:
		c.others.Append(value)
	case c.floats != nil:
		c.floats = append(c.floats, value.Float())
	default:
		c.ints = append(c.ints, value.Int())
	}
	return nil
}

// makeRoom grows the bytes, once there are rows enough to go by, to what all the rows are likely to take.
func (c *cellReader) makeRoom(more int) {
	const telling = 64
	if rows := len(c.nulls); rows >= telling && len(c.bytes)+more > cap(c.bytes) {
		c.bytes = slices.Grow(c.bytes, more+min(len(c.bytes)*max(cap(c.nulls)-rows, 0)/rows*33/32, 1<<24))
	}
}

// addQuickly takes the spellings that programs write, when they can mean only one thing.
func (c *cellReader) addQuickly(text []byte) bool {
	t := c.column.Type
	if t.Kind == types.KindDate {
		days, ok := spelling.ISODate(text)
		if ok {
			c.ints = append(c.ints, days)
		}
		return ok
	}
	if t.HasDate() {
		return spelling.IsISOTimestamp(text, t == types.TimestampTZ) && c.addAsSQL(text)
	}
	if c.others != nil {
		return false
	}
	digits, scale, ok := spelling.Plain(text)
	if !ok || scale > 0 && c.noPoint || scale == 3 && !c.plainPoint {
		return false
	}
	if t.IsFloat() {
		if t != types.Float64 || digits == 0 || max(digits, -digits) >= 1<<53 {
			return c.addAsSQL(text)
		}
		// Both operands are exact, so the quotient is correctly rounded.
		c.floats = append(c.floats, float64(digits)/math.Pow10(scale))
		return true
	}
	for ; scale < int(t.Scale) && max(digits, -digits) < math.MaxInt64/10; scale++ {
		digits *= 10
	}
	ok = scale == int(t.Scale) && digits >= c.least && digits <= c.greatest
	if ok {
		c.ints = append(c.ints, digits)
	}
	return ok
}

// addAsSQL is for a float or a time that is written as SQL has it.
func (c *cellReader) addAsSQL(text []byte) bool {
	// Nothing keeps the string: such a value has no text, and the error is dropped.
	value, err := c.file.zone.Parse(unsafe.String(unsafe.SliceData(text), len(text)), c.column.Type)
	switch {
	case err != nil:
	case c.floats != nil:
		c.floats = append(c.floats, value.Float())
	default:
		c.ints = append(c.ints, value.Int())
	}
	return err == nil
}

func (c *cellReader) parse(text []byte) (types.Value, error) {
	switch t := c.column.Type; {
	case t.IsNumeric():
		return c.parseNumber(text)
	case t.HasDate():
		return c.parseMoment(text)
	default:
		return types.Parse(string(text), t)
	}
}

func (c *cellReader) settleStyle() (err error) {
	if c.style == 0 {
		c.style, err = c.file.styleOf(c.position, c.column)
		if err != nil {
			return surveyError{err}
		}
	}
	return nil
}

func (c *cellReader) parseNumber(text []byte) (types.Value, error) {
	t, style := c.column.Type, spelling.DecimalPoint
	var buffer [64]byte
	_, isComma := spelling.ReadNumber(buffer[:0], text, spelling.DecimalComma)
	_, isPoint := spelling.ReadNumber(buffer[:0], text, spelling.DecimalPoint)
	hasComma, hasPoint := bytes.IndexByte(text, ',') >= 0, bytes.IndexByte(text, '.') >= 0
	if c.noPoint || hasComma && (isComma || isPoint) || hasPoint && isComma && !c.plainPoint {
		if err := c.settleStyle(); err != nil {
			return types.Null, err
		}
		style = c.style
	}
	number, ok := spelling.ReadNumber(buffer[:0], text, style)
	if !ok && (isComma || isPoint) {
		return types.Null, hinted(types.Errorf(types.InvalidText, "%q does not have the decimal mark of the other numbers", text),
			"use one mark throughout, or set the option DECIMAL_SEPARATOR")
	} else if !ok {
		return types.Parse(string(text), t)
	}
	if t.IsInteger() && (number.Float || number.Fraction > 0) {
		// Spreadsheets write 12.0 and 1.2E+06 for whole numbers.
		const exactLimit = 1 << 53
		if f, err := strconv.ParseFloat(string(number.Text), 64); err == nil && f == math.Trunc(f) && math.Abs(f) < exactLimit {
			return types.Cast(types.NewInt(int64(f)), t)
		}
	}
	return types.Parse(string(number.Text), t)
}

func (c *cellReader) parseMoment(text []byte) (types.Value, error) {
	t := c.column.Type
	moment, ok := spelling.ReadMoment(text)
	if !ok || moment.Orders() == 0 {
		return c.file.zone.Parse(string(text), t)
	}
	if moment.ShortYear && c.file.options.DateOrder == "" {
		return types.Null, hinted(types.Errorf(types.InvalidDatetime, "%q is ambiguous: its year has two digits", text),
			"set the option DATE_ORDER 'dmy' or 'mdy'"+whereOptionsGo)
	}
	if moment.DependsOnOrder() {
		if err := c.settleStyle(); err != nil {
			return types.Null, err
		}
	}
	days, ok := moment.Days(c.style)
	switch {
	case !ok:
		return types.Null, types.Errorf(types.InvalidDatetime, "%q does not have its day and month in the order of the other dates", text)
	case t != types.Date && moment.Zoned:
		return c.file.zone.Cast(types.NewTimestampTZ(days*types.MicrosPerDay+moment.Micros-moment.Offset), t)
	case t != types.Date:
		return c.file.zone.Cast(types.NewTimestamp(days*types.MicrosPerDay+moment.Micros), t)
	case moment.Micros != 0:
		return types.Null, hinted(types.Errorf(types.InvalidDatetime, "%q has a time of day, which a date would lose", text),
			"declare the column as timestamp")
	}
	return types.NewDate(int32(days)), nil
}

func (c *cellReader) finish() *vector.Vector {
	switch t := c.column.Type; {
	case c.others != nil:
		return c.others.Finish()
	case c.floats != nil:
		return vector.FromFloats(t, c.floats, c.nulls)
	case t.Kind == types.KindText:
		return vector.FromOffsets(t, c.ints, c.bytes, c.nulls)
	default:
		return vector.FromInts(t, c.ints, c.nulls)
	}
}
