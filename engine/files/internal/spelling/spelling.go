// Package spelling reads numbers, dates and booleans as people write them in files.
package spelling

import (
	"bytes"
	"slices"
)

// Style is a set of the conventions under which a value can be read.
type Style uint8

// The conventions. Numbers follow one of the first two, and dates one of the others.
const (
	DecimalPoint Style = 1 << iota
	DecimalComma
	DayFirst
	MonthFirst

	AnyDecimal = DecimalPoint | DecimalComma
	AnyOrder   = DayFirst | MonthFirst
)

// maxValueLength is more than the length of any number or date worth recognizing.
const maxValueLength = 400

// Bool reads true or false in any case.
func Bool(text []byte) (value, ok bool) {
	value = bytes.EqualFold(text, []byte("true"))
	return value, value || bytes.EqualFold(text, []byte("false"))
}

// IsNull reports whether text is how databases or R write a missing number or date.
func IsNull(text []byte) bool {
	return string(text) == "NULL" || string(text) == "null" || string(text) == "NA"
}

// IsValue reports whether text is a number, a date or a boolean under some convention.
func IsValue(text []byte) bool {
	if len(text) == 0 || len(text) > maxValueLength {
		return false
	}
	if _, ok := Bool(text); ok {
		return true
	}
	// Only NaN and infinity have no digit, and a date that starts with a letter has one after its month.
	if start := text[:min(len(text), len("September 1"))]; !slices.ContainsFunc(start, isDigit) && len(text) > len("-infinity") {
		return false
	}
	var buffer [64]byte
	for _, style := range []Style{DecimalPoint, DecimalComma} {
		if _, ok := ReadNumber(buffer[:0], text, style); ok {
			return true
		}
	}
	moment, ok := ReadMoment(text)
	return ok && moment.Orders() != 0
}

func isDigit(b byte) bool { return b-'0' <= 9 }
