package types

import (
	"cmp"
	"math"
	"strings"
)

// Compare returns a negative number, zero or a positive number as a sorts before, with or after b.
// Neither may be NULL. Any two numbers compare, and other values must be of one kind. NaN equals
// NaN and is greatest, and -0 equals 0. Opaque values compare by their bytes; see Type.Compare.
func Compare(a, b Value) int {
	switch {
	case a.isFloat() || b.isFloat():
		x, _ := a.AsFloat()
		y, _ := b.AsFloat()
		return CompareFloats(x, y)
	case a.kind == KindDecimal || b.kind == KindDecimal:
		return compareDecimals(a, b)
	case a.kind == KindInterval:
		return a.Span().Length().Cmp(b.Span().Length())
	case a.kind == KindText || a.kind == KindBytes || a.kind == KindOpaque:
		return strings.Compare(a.text, b.text)
	}
	return cmp.Compare(a.lo, b.lo)
}

// Compare orders two values of type t as the function Compare does, and an opaque type as its host does.
func (t Type) Compare(a, b Value) int {
	if t.Opaque != nil && t.Opaque.Compare != nil {
		return t.Opaque.Compare(a.text, b.text)
	}
	return Compare(a, b)
}

// CompareFloats orders floating-point numbers with NaN greatest.
func CompareFloats(a, b float64) int {
	if math.IsNaN(a) || math.IsNaN(b) {
		return cmp.Compare(b, a) // cmp puts NaN first
	}
	return cmp.Compare(a, b)
}

func compareDecimals(a, b Value) int {
	x, xScale := a.exact()
	y, yScale := b.exact()
	if xScale == yScale {
		return x.Cmp(y)
	}
	if xScale > yScale {
		return -compareDecimals(b, a)
	}
	scaled, ok := x.Mul(Pow10(yScale - xScale))
	if !ok {
		return x.Sign()
	}
	return scaled.Cmp(y)
}

func (v Value) isFloat() bool { return v.kind == KindFloat32 || v.kind == KindFloat64 }

// AsFloat places a number, a date (in days) or a timestamp (in microseconds) on the number line.
// It reports false for any other value.
func (v Value) AsFloat() (float64, bool) {
	switch v.kind {
	case KindInt64, KindDate, KindTimestamp:
		return float64(v.lo), true
	case KindDecimal:
		return DecimalFloat(v.Decimal()), true
	case KindFloat32, KindFloat64:
		return v.Float(), true
	}
	return 0, false
}
