package spelling

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/riffle/riffle/types"
)

// maxFloatDigits is the most significant digits that a printed double precision value has.
const maxFloatDigits = 17

// safeFloatDigits is the most significant digits that double precision always keeps.
const safeFloatDigits = 15

// Example is a value and the line that it is on. Its Line is 0 when there is none.
type Example struct {
	Text string
	Line int
}

// Survey collects what the values of one column have in common. The zero value has seen none.
type Survey struct {
	// Proven holds the styles that some value allows only one of. Of two rivals it has the first seen.
	Proven Style
	// Doubt is the first value that two styles read differently. CommaDoubt is the first such number with a comma.
	Doubt, CommaDoubt Example

	seen kinds
	// words counts the values that are nothing but text, of which stray is the first.
	words, values int
	stray         Example
	// conflict is set when values prove rival styles.
	conflict bool
	// whole and fraction are the most digits before and after the mark, and significant the most in one value.
	whole, fraction, significant int
}

type kinds uint16

const (
	seenText kinds = 1 << iota
	seenWord
	seenNullWord
	seenBool
	seenInteger
	seenWideInteger
	seenFraction
	seenFloat
	seenDate
	seenTime
	seenOffset
	seenShortYear
	// seenPointDoubt is for a number like 1.234.
	seenPointDoubt
	// seenRounded is for a number that double precision would change, and seenSpecial for NaN and infinity.
	seenRounded
	seenSpecial

	seenNumbers = seenInteger | seenWideInteger | seenFraction | seenFloat
	seenMoments = seenDate | seenTime | seenOffset
)

// AddText records a value that must stay text.
func (s *Survey) AddText() { s.seen |= seenText }

// IsText reports whether the column is so plainly text that further values need not be added.
func (s *Survey) IsText() bool {
	const enoughWords = 16
	return s.seen&seenText != 0 || s.words >= enoughWords && 2*s.words > s.values
}

// Stray returns the first of a few words that alone keep the column from another type, and that type.
func (s *Survey) Stray() (Example, types.Type, bool) {
	rest := *s
	rest.seen &^= seenWord
	t := rest.Type(s.Proven)
	return s.stray, t, s.words > 0 && 2*s.words < s.values && t != types.Text && t != types.Unknown
}

// Add records a value that is not empty and has no spaces around it. Its style is one of those allowed.
func (s *Survey) Add(text []byte, line int, allowed Style) {
	s.values++
	_, scale, plain := Plain(text)
	plain = plain && text[0] > '0' && len(text) <= safeFloatDigits
	if plain && scale == 0 {
		s.seen, s.whole = s.seen|seenInteger, max(s.whole, len(text))
	} else if plain && allowed&AnyDecimal == DecimalPoint {
		s.seen, s.whole, s.fraction = s.seen|seenFraction, max(s.whole, len(text)-scale-1), max(s.fraction, scale)
		s.prove(DecimalPoint, AnyDecimal)
	} else if _, ok := ISODate(text); ok {
		s.seen |= seenDate
	} else if _, ok := Bool(text); ok {
		s.seen |= seenBool
	} else if IsNull(text) {
		s.seen |= seenNullWord
	} else if !s.addNumber(text, line, allowed) && !s.addMoment(text, line, allowed) {
		s.seen, s.words = s.seen|seenWord, s.words+1
		if s.words == 1 {
			s.stray = Example{string(text), line}
		}
	}
}

func (s *Survey) addNumber(text []byte, line int, allowed Style) bool {
	var buffers [2][32]byte
	point, isPoint := ReadNumber(buffers[0][:0], text, DecimalPoint)
	comma, isComma := ReadNumber(buffers[1][:0], text, DecimalComma)
	isPoint, isComma = isPoint && allowed&DecimalPoint != 0, isComma && allowed&DecimalComma != 0
	n := point
	switch {
	case !isPoint && !isComma:
		return false
	case !isComma:
		s.prove(DecimalPoint, AnyDecimal)
	case !isPoint:
		n = comma
		s.prove(DecimalComma, AnyDecimal)
	case !bytes.Equal(point.Text, comma.Text):
		// Whether it has a fraction is not known until the style is.
		example := Example{string(text), line}
		s.Doubt = cmp.Or(s.Doubt, example)
		if comma.Fraction > 0 {
			s.CommaDoubt = cmp.Or(s.CommaDoubt, example)
		} else {
			s.seen |= seenPointDoubt
		}
		s.seen, s.whole = s.seen|seenInteger, max(s.whole, point.Whole, comma.Whole)
		return true
	}
	s.addDigits(n)
	return true
}

func (s *Survey) addDigits(n Number) {
	s.whole, s.fraction = max(s.whole, n.Whole), max(s.fraction, n.Fraction)
	var buffer [64]byte
	digits := significantDigits(buffer[:0], n.Text)
	s.significant = max(s.significant, len(digits))
	if n.Float && !slices.ContainsFunc(n.Text, isDigit) {
		s.seen |= seenSpecial
	} else if s.seen&seenRounded == 0 && (n.Float || len(digits) > safeFloatDigits) && !fitsFloat(n, digits) {
		s.seen |= seenRounded
	}
	switch {
	case n.Code:
		s.AddText()
	case n.Float:
		s.seen |= seenFloat
	case n.Fraction > 0:
		s.seen |= seenFraction
	default:
		s.seen |= seenInteger
		if n.Whole > maxPlainDigits {
			if _, err := strconv.ParseInt(string(n.Text), 10, 64); err != nil {
				s.seen |= seenWideInteger
			}
		}
	}
}

// significantDigits appends a number's digits without the zeros at their ends.
func significantDigits(buffer, number []byte) []byte {
	for _, b := range number {
		if b == 'e' || b == 'E' {
			break
		} else if isDigit(b) {
			buffer = append(buffer, b)
		}
	}
	return bytes.Trim(buffer, "0")
}

// fitsFloat reports whether a number is a double precision value as some program would print it.
func fitsFloat(n Number, digits []byte) bool {
	value, err := strconv.ParseFloat(string(n.Text), 64)
	if err != nil || !n.Float && len(digits) > maxFloatDigits {
		return false
	}
	var printed, kept [64]byte
	return slices.ContainsFunc([]int{-1, len(digits) - 1}, func(precision int) bool {
		return bytes.Equal(digits, significantDigits(kept[:0], strconv.AppendFloat(printed[:0], value, 'e', precision, 64)))
	})
}

// FitsFloat reports whether double precision holds every number that was seen.
func (s *Survey) FitsFloat() bool { return s.seen&seenRounded == 0 }

func (s *Survey) addMoment(text []byte, line int, allowed Style) bool {
	m, ok := ReadMoment(text)
	orders := m.Orders() & allowed
	if !ok || orders == 0 {
		return false
	}
	s.seen |= seenDate
	if m.HasTime {
		s.seen |= seenTime
	}
	if m.Zoned {
		s.seen |= seenOffset
	}
	if m.ShortYear && allowed&AnyOrder == AnyOrder {
		s.seen |= seenShortYear
	}
	if orders != AnyOrder {
		s.prove(orders, AnyOrder)
	} else if m.DependsOnOrder() && s.Doubt.Line == 0 {
		s.Doubt = Example{string(text), line}
	}
	return true
}

func (s *Survey) prove(style, among Style) {
	if s.Proven&among == 0 {
		s.Proven |= style
	}
	s.conflict = s.conflict || s.Proven&style != style
}

// Merge takes in a survey of later rows.
func (s *Survey) Merge(later Survey) {
	s.prove(later.Proven&AnyDecimal, AnyDecimal)
	s.prove(later.Proven&AnyOrder, AnyOrder)
	s.Doubt, s.CommaDoubt = cmp.Or(s.Doubt, later.Doubt), cmp.Or(s.CommaDoubt, later.CommaDoubt)
	s.words, s.values, s.stray = s.words+later.words, s.values+later.values, cmp.Or(s.stray, later.stray)
	s.seen, s.conflict = s.seen|later.seen, s.conflict || later.conflict
	s.whole, s.fraction = max(s.whole, later.whole), max(s.fraction, later.fraction)
	s.significant = max(s.significant, later.significant)
}

// Type returns the type that holds every value under a style, or types.Unknown if there were none.
func (s *Survey) Type(style Style) types.Type {
	seen := s.seen &^ (seenNullWord | seenPointDoubt | seenRounded | seenSpecial)
	switch {
	case s.seen&^seenNullWord == 0:
		return types.Unknown
	case seen == 0 || s.conflict:
		return types.Text
	case seen == seenBool:
		return types.Bool
	case seen == seenDate:
		return types.Date
	case seen&^seenMoments == 0 && seen&seenOffset != 0:
		return types.TimestampTZ
	case seen&^seenMoments == 0:
		return types.Timestamp
	case seen&^seenNumbers == 0 && s.whole+s.fraction > 0:
		return s.numberType(style)
	}
	return types.Text
}

func (s *Survey) numberType(style Style) types.Type {
	const doubtfulDigits = 3
	fraction := s.fraction
	if style&DecimalComma != 0 && s.CommaDoubt.Line != 0 || style&DecimalComma == 0 && s.seen&seenPointDoubt != 0 {
		fraction = max(fraction, doubtfulDigits)
	}
	switch {
	case s.FitsFloat() && (s.seen&seenFloat != 0 || fraction > 0):
		return types.Float64
	case fraction == 0 && s.seen&(seenWideInteger|seenFloat) == 0:
		return types.Int64
	case s.seen&seenFloat == 0 && s.whole+fraction <= types.MaxPrecision:
		return types.Decimal(types.MaxPrecision, fraction)
	case s.seen&seenSpecial == 0 && s.significant <= types.MaxPrecision:
		return types.Numeric
	}
	return types.Text
}
