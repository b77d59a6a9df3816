package equiv

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

const secondsPerDay = types.MicrosPerDay / types.MicrosPerSecond

// fit converts a value to one that the column stores unchanged, and reports false if there is none near it.
func (c *column) fit(v types.Value) (types.Value, bool) {
	if v.IsNull() {
		return v, c.nullable()
	}
	if v.Kind() != c.Type.Kind || c.Type.IsNumeric() {
		if !types.CanCast(v.Type(), c.Type) {
			return types.Null, false
		}
		var err error
		v, err = types.Cast(v, c.Type)
		if err != nil {
			return types.Null, false
		}
	}
	switch {
	case c.Type == types.Text:
		return types.NewText(c.fitText(v.Text())), true
	case c.Type.IsFloat():
		return v, !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0) && (v.Float() != 0 || !math.Signbit(v.Float()))
	case c.DroppedDigits > 0 && c.Type == types.Interval:
		return v, v.Span().Micros%types.MicrosPerSecond == 0
	case c.DroppedDigits > 0:
		return v, v.Int()%types.MicrosPerSecond == 0
	}
	return v, true
}

func (c *column) fitText(text string) string {
	if c.MaxLength > 0 && utf8.RuneCountInString(text) > c.MaxLength {
		text = string([]rune(text)[:c.MaxLength])
	}
	if c.TextKind == catalog.Char {
		return strings.TrimRight(text, " ")
	}
	return text
}

// numberOf places a number or a time on a line. Times are in days.
func numberOf(v types.Value) (float64, bool) {
	switch v.Kind() {
	case types.KindUnknown:
		return 0, false
	case types.KindTimestamp, types.KindTimestampTZ, types.KindTime:
		return float64(v.Int()) / types.MicrosPerDay, true
	case types.KindInterval:
		return v.Span().Length().Float64() / types.MicrosPerDay, true
	}
	return v.AsFloat()
}

// at is the inverse of numberOf, for a column's type.
func (c *column) at(x float64) (types.Value, bool) {
	// These are the days of the years 1 and 9999, which every system takes.
	const firstDay, lastDay, places = -719_162, 2_932_896, 6
	if c.Type.IsNumeric() {
		text := strings.TrimRight(strconv.FormatFloat(x, 'f', places, 64), "0")
		v, err := types.Parse(strings.TrimSuffix(text, "."), types.Numeric)
		if err != nil {
			return types.Null, false
		}
		return c.fit(v)
	}
	if !(x >= firstDay && x <= lastDay) {
		return types.Null, false
	}
	micros := int64(math.Round(x*secondsPerDay)) * types.MicrosPerSecond
	switch c.Type {
	case types.Date:
		return types.NewDate(int32(math.Round(x))), true
	case types.Timestamp, types.TimestampTZ:
		return c.Type.FromInt(micros), true
	case types.Time:
		return types.NewTime(micros), x >= 0 && x < 1
	case types.Interval:
		return types.NewInterval(types.Span{Days: int32(micros / types.MicrosPerDay), Micros: micros % types.MicrosPerDay}), true
	}
	return types.Null, false
}

// least returns the smallest step that the search takes between a column's values.
func (c *column) least() float64 {
	switch {
	case c.Type.Kind == types.KindDecimal:
		return math.Pow10(-min(int(c.Type.Scale), 6))
	case c.Type.IsInteger() || c.Type == types.Date:
		return 1
	case c.Type.IsNumeric():
		return 1.0 / 1024
	}
	return 1.0 / secondsPerDay
}

// neighbour returns the value that lies some of the smallest steps from v.
func (c *column) neighbour(v types.Value, steps int) (types.Value, bool) {
	x, isNumber := numberOf(v)
	switch {
	case steps == 0 || v.IsNull():
		return c.fit(v)
	case c.Type.IsInteger():
		return c.fit(types.NewInt(v.Int() + int64(steps)))
	case c.Type == types.Bool:
		return types.NewBool(v.Bool() == (steps%2 == 0)), true
	case isNumber:
		return c.at(x + float64(steps)*c.least())
	case c.Type == types.UUID:
		id, err := types.Parse(fmt.Sprintf("%s%08x", v.String()[:28], uint32(steps)), c.Type)
		return id, err == nil
	case c.Type == types.Text && steps < 0:
		_, last := utf8.DecodeLastRuneInString(v.Text())
		return c.fit(types.NewText(v.Text()[:len(v.Text())-last]))
	case c.Type == types.Text:
		return c.fit(types.NewText(c.withSuffix(v.Text(), strconv.FormatInt(int64(steps), 36))))
	case c.Type == types.Bytes:
		return types.NewBytes(v.Text() + strconv.Itoa(steps)), true
	}
	return types.Null, false
}

// withSuffix makes room for the suffix if the column has none.
func (c *column) withSuffix(text, suffix string) string {
	if runes := []rune(text); c.MaxLength > 0 && len(runes)+len(suffix) > c.MaxLength {
		text = string(runes[:max(0, c.MaxLength-len(suffix))])
	}
	return text + suffix
}

// equal is false for a NULL, and for values that cannot be compared.
func equal(a, b types.Value) bool {
	comparable := a.Kind() == b.Kind() || a.Type().IsNumeric() && b.Type().IsNumeric()
	return comparable && !a.IsNull() && types.Compare(a, b) == 0
}
