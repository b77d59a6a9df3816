package types

// Coercion says where a value converts to another type. Each allows all that the earlier ones do.
type Coercion uint8

// The coercions.
const (
	// NoCast means that it never does.
	NoCast Coercion = iota
	// Explicit needs a written CAST.
	Explicit
	// Assignment also happens when the value is stored in a column.
	Assignment
	// Implicit also happens to an operand or an argument.
	Implicit
)

// cast converts values of one kind to the kind in whose traits it stands.
type cast struct {
	from     Kind
	coercion Coercion
	convert  func(v Value, to Type, zone *Zone) (Value, error)
}

func findCast(from, to Kind) *cast {
	casts := kinds[to].casts
	for i := range casts {
		if casts[i].from == from {
			return &casts[i]
		}
	}
	return nil
}

// CoercionOf says where values of one type convert to another.
func CoercionOf(from, to Type) Coercion {
	switch {
	case from == to || from == Unknown:
		return Implicit
	case to == Unknown:
		return NoCast
	case from.Opaque != nil || to.Opaque != nil:
		return hostCoercion(from, to)
	case to == Text:
		return Assignment
	case from == Text:
		return Explicit
	}
	if c := findCast(from.Kind, to.Kind); c != nil {
		return c.coercion
	}
	return NoCast
}

// CanCast reports whether CAST converts between two types.
func CanCast(from, to Type) bool { return CoercionOf(from, to) != NoCast }

// CastUsesZone reports whether a cast's result depends on the session's time zone.
func CastUsesZone(from, to Type) bool {
	return from != Unknown && (from == TimestampTZ) != (to == TimestampTZ)
}

// CastCanFail reports whether some value of one type cannot be cast to the other.
func CastCanFail(from, to Type) bool {
	switch {
	case from == to:
		return false
	case from == Text:
		return to.Kind != KindCollated
	case !from.IsNumeric() || !to.IsNumeric():
		return false
	case to == Float64:
		return false // but for a numeric beyond 1e308, which is an overflow like that of a product
	case to == Float32:
		return from == Float64 || from == Numeric
	case from.IsFloat() || from == Numeric:
		return true
	case to == Numeric:
		return false
	case from.IsInteger() && to.IsInteger():
		return from.Kind > to.Kind
	}
	source, target := from.AsDecimal(), to.AsDecimal()
	needed, room := source.wholeDigits(), target.wholeDigits()
	if to.IsInteger() || source.Scale > target.Scale {
		// An integer type has only part of its leading digit, and rounding may carry into a new one.
		needed++
	}
	return needed > room
}

// Cast converts a value as PostgreSQL does in UTC. Exact numbers round halves away from zero, and
// floats round to the nearest even integer.
func Cast(v Value, to Type) (Value, error) { return UTC.Cast(v, to) }

// Cast is the function Cast for a session in the zone.
func (z *Zone) Cast(v Value, to Type) (Value, error) {
	switch {
	case v.IsNull() || v.kind == to.Kind && !to.IsNumeric():
		return v, nil
	case v.kind == KindText:
		return z.Parse(v.text, to)
	case to.Kind == KindText:
		return NewText(z.Localize(v).String()), nil
	}
	if c := findCast(v.kind, to.Kind); c != nil {
		return c.convert(v, to, z)
	}
	return Null, Errorf(DatatypeMismatch, "cannot cast type %s to %s", v.kind, to)
}

// numberCasts lists the casts to a kind of number from each, given those from exact and from floating-point values.
func numberCasts(to Kind, fromExact, fromFloat func(Value, Type) (Value, error)) []cast {
	var casts []cast
	for from := KindInt16; from <= KindFloat64; from++ {
		coercion, convert := Assignment, fromExact
		if from < to {
			coercion = Implicit
		}
		if from >= KindFloat32 {
			convert = fromFloat
		}
		casts = append(casts, cast{from, coercion, func(v Value, to Type, _ *Zone) (Value, error) { return convert(v, to) }})
	}
	return casts
}

// CommonType returns the type to which values of both types convert implicitly, as the branches
// of a CASE or a UNION do.
func CommonType(a, b Type) (Type, bool) {
	if a.IsNumeric() && b.IsNumeric() && max(a.Kind, b.Kind) == KindDecimal {
		a, b = a.AsDecimal(), b.AsDecimal()
		return DecimalFor(max(a.wholeDigits(), b.wholeDigits()), int(max(a.Scale, b.Scale))), true
	}
	if CoercionOf(a, b) == Implicit {
		return b, true
	}
	return a, CoercionOf(b, a) == Implicit
}
