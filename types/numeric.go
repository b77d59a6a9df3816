package types

import (
	"slices"
	"strconv"
	"strings"
)

func init() {
	kinds[KindNumeric] = traits{
		name: "numeric", aliases: []string{"numeric", "decimal", "dec"},
		// The others have no such type, so 15 digits are kept there.
		spellings: Spellings{"numeric", "double", "double"},
		storage:   AsNumber, hasVariants: true, parse: parseExact,
		casts: numberCasts(KindNumeric, func(v Value, _ Type) (Value, error) { return NewNumber(v.Number()), nil }, floatToExact),
	}
}

// NewNumber returns a value of type numeric.
func NewNumber(n Number) Value { return NewDecimal(n.Digits, int(n.Scale)) }

// Number returns an integer, a decimal or a numeric.
func (v Value) Number() Number {
	if v.kind != KindDecimal {
		return Number{Digits: Int128From(v.lo)}
	}
	return Number{Digits: Int128{Lo: uint64(v.lo), Hi: v.hi}, Scale: v.scale}
}

// Exchanged is the type as which Parquet and Arrow, which have no numeric, are given one.
var Exchanged = Decimal(MaxPrecision, 18)

// Exchange returns a numeric's digits as a value of the type Exchanged. It fails on one that would
// overflow that, or be rounded to under nine digits.
func (n Number) Exchange() (Int128, error) {
	const fewestDigits = 9
	scale := int(Exchanged.Scale)
	digits, ok := Rescale(n.Digits, int(n.Scale), scale)
	if ok && (!digits.FitsDigits(fewestDigits-1) || n.Cmp(Number{digits, int32(scale)}) == 0) {
		return digits, nil
	}
	to := Float64
	if whole := max(n.exponent()+1, 0); whole <= MaxPrecision && n.exponent() >= fewestDigits-1-MaxPrecision {
		to = Decimal(MaxPrecision, min(MaxPrecision-whole, int(n.Scale)))
	}
	return digits, Errorf(NumericOutOfRange, "the numeric %.60s does not fit %s: write CAST(... AS %s)", n, Exchanged, to)
}

func parseExact(text string, t Type, _ *Zone) (Value, error) {
	places := MaxNumericScale
	if t.Kind == KindDecimal {
		places = int(t.Scale)
	}
	n, err := parseNumber(text, places)
	if err == strconv.ErrSyntax { //nolint:errorlint // it is never wrapped
		if word, _ := cutSign(strings.ToLower(text)); slices.Contains([]string{"nan", "inf", "infinity"}, word) {
			return Null, notFinite(text, t)
		}
		return Null, invalidText(text, t)
	}
	v := NewNumber(n)
	if err == nil && t.Kind == KindDecimal {
		v, err = exactToDecimal(v, t)
	}
	if err != nil {
		return Null, textOutOfRange(text, t)
	}
	return v, nil
}

func notFinite(text string, t Type) error {
	err := Errorf(FeatureNotSupported, "type %s cannot hold %s", t, text)
	err.Hint = "only real and double precision have NaN and infinities"
	return err
}

// parseNumber reads a number with the scale that is written, rounded to at most that many places.
// It fails with strconv.ErrSyntax or strconv.ErrRange.
func parseNumber(text string, places int) (Number, error) {
	mantissa, negative := cutSign(text)
	if digits, scale, ok := parseShortNumber(mantissa); ok && scale <= places {
		if negative {
			digits = -digits
		}
		return Number{Int128From(digits), int32(scale)}, nil
	}
	exponent := int64(0)
	if at := strings.IndexAny(mantissa, "eE"); at >= 0 {
		var err error
		exponent, err = strconv.ParseInt(mantissa[at+1:], 10, 32)
		if err != nil {
			return Number{}, strconv.ErrSyntax
		}
		mantissa = mantissa[:at]
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	if len(whole)+len(fraction) == 0 || !allDigits(whole) || !allDigits(fraction) {
		return Number{}, strconv.ErrSyntax
	}
	scale := len(fraction) - int(exponent)
	if scale > places && places == MaxNumericScale {
		return Number{}, strconv.ErrRange
	}
	// Only the first digit that is dropped decides the rounding.
	all := strings.TrimLeft(whole+fraction, "0")
	dropped := max(scale-places, len(all)-MaxPrecision, 0)
	var digits Int128
	for _, c := range []byte(all[:max(len(all)-dropped, 0)]) {
		digits, _ = digits.Mul(Int128From(10))
		digits = digits.Add(Int128From(int64(c - '0')))
	}
	if dropped > 0 && dropped <= len(all) && all[len(all)-dropped] >= '5' {
		digits = digits.Add(Int128From(1))
	}
	if negative {
		digits = digits.Neg()
	}
	n, err := normalNumber(digits, scale-dropped)
	if err != nil {
		return n, strconv.ErrRange
	}
	return n, nil
}

// parseShortNumber reads the usual number: digits that fit in a word, and perhaps a point.
func parseShortNumber(text string) (digits int64, scale int, ok bool) {
	point := -1
	for i := 0; i < len(text) && len(text) <= WordDigits; i++ {
		switch c := text[i]; {
		case c-'0' <= 9:
			digits, ok = 10*digits+int64(c-'0'), true
		case c == '.' && point < 0:
			point, scale = i, len(text)-1-i
		default:
			return 0, 0, false
		}
	}
	return digits, scale, ok
}

// String writes every digit of the scale, with no exponent.
func (n Number) String() string { return NewNumber(n).String() }

func (n Number) appendTo(text []byte) []byte {
	if n.Digits.IsInt64() && uint32(n.Scale) <= WordDigits {
		return AppendDigits(text, n.Digits.Int64(), int(n.Scale))
	} else if n.Digits.Hi < 0 {
		text = append(text, '-')
	}
	digits, scale := n.Digits.Abs(), int(n.Scale)
	if scale <= 0 {
		return append(digits.appendTo(text), strings.Repeat("0", -scale)...)
	}
	for range scale + 1 - max(digits.count(), 1) {
		text = append(text, '0')
	}
	text = append(digits.appendTo(text), '.')
	point := len(text) - 1 - scale
	copy(text[point+1:], text[point:])
	text[point] = '.'
	return text
}

func (n Number) scientific() string { return n.Digits.String() + "e" + strconv.Itoa(int(-n.Scale)) }

func cutSign(text string) (rest string, negative bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

// cutDigits splits text after its leading digits.
func cutDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

func allDigits(text string) bool {
	_, rest := cutDigits(text)
	return rest == ""
}
