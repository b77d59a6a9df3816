package binder

import (
	"strings"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

const (
	// plainNumericScale is the scale of a numeric that is declared with no precision.
	plainNumericScale = 10
	// The bits of precision in real and double precision.
	realBits, doubleBits = 24, 53
	// timestampDigits is how many digits of a second a timestamp keeps.
	timestampDigits = 6
)

func plainNumeric() types.Type { return types.Decimal(types.MaxPrecision, plainNumericScale) }

const typeNames = `boolean smallint integer bigint decimal numeric real float text varchar char character
	bytea date timestamp interval time`

// namedType returns the type of a name with no modifiers.
func namedType(name string) (types.Type, bool) {
	switch name {
	case "boolean", "bool":
		return types.Bool, true
	case "smallint", "int2":
		return types.Int16, true
	case "integer", "int", "int4":
		return types.Int32, true
	case "bigint", "int8":
		return types.Int64, true
	case "decimal", "numeric", "dec":
		return plainNumeric(), true
	case "real", "float4":
		return types.Float32, true
	case "double precision", "double", "float", "float8":
		return types.Float64, true
	case "text", "varchar", "char", "character", "bpchar", "time":
		return types.Text, true
	case "bytea":
		return types.Bytes, true
	case "date":
		return types.Date, true
	case "timestamp":
		return types.Timestamp, true
	case "interval":
		return types.Interval, true
	}
	return types.Unknown, false
}

// resolveType returns a type, and for text the most characters allowed, or 0.
func resolveType(name ast.TypeName) (t types.Type, maxLength int) {
	t, ok := namedType(name.Name)
	if !ok {
		panic(unknownType(name))
	}
	isChar := name.Name == "char" || name.Name == "character"
	switch mods := name.Modifiers; {
	case len(mods) == 0 && isChar:
		return t, 1
	case len(mods) == 0:
		return t, 0
	case t.Kind == types.KindDecimal && len(mods) <= 2:
		return decimalOf(name), 0
	case len(mods) > 1:
	case (isChar || name.Name == "varchar" || name.Name == "bpchar") && mods[0] > 0:
		return t, mods[0]
	case name.Name == "float" && mods[0] > 0 && mods[0] <= realBits:
		return types.Float32, 0
	case name.Name == "float" && mods[0] > realBits && mods[0] <= doubleBits, t == types.Timestamp && mods[0] == timestampDigits:
		return t, 0
	case t == types.Timestamp || t == types.Interval || name.Name == "time":
		panic(diagnose.Unsupported(name.Pos(), "a precision for "+name.Name).Hint("leave it out: times keep microseconds"))
	}
	panic(diagnose.At(name.Pos(), types.InvalidParameter, "invalid length or precision for type %s", name.Name))
}

func decimalOf(name ast.TypeName) types.Type {
	precision, scale := name.Modifiers[0], 0
	if len(name.Modifiers) > 1 {
		scale = name.Modifiers[1]
	}
	if precision < 1 || precision > types.MaxPrecision || scale > precision {
		panic(diagnose.At(name.Pos(), types.InvalidParameter,
			"a decimal's precision must be from 1 to %d, and its scale from 0 to its precision", types.MaxPrecision))
	}
	return types.Decimal(precision, scale)
}

func unknownType(name ast.TypeName) diagnose.Failure {
	switch name.Name {
	case "timestamptz", "timetz":
		return diagnose.Unsupported(name.Pos(), "type "+name.Name).Hint("use timestamp, which has no zone")
	case "serial", "bigserial", "smallserial":
		return diagnose.Unsupported(name.Pos(), "type "+name.Name).Hint("use integer or bigint, and give the values")
	case "uuid", "json", "jsonb", "xml", "inet", "cidr", "money", "bit", "varbit", "point", "tsvector":
		return diagnose.Unsupported(name.Pos(), "type "+name.Name).Hint("use text")
	}
	hint := diagnose.Suggest(name.Name, strings.Fields(typeNames))
	if own, ok := foreignTypes[name.Name]; ok {
		hint = "use " + own
	}
	return diagnose.At(name.Pos(), types.UndefinedObject, "type %q does not exist", name.Name).Hint(hint)
}

func (b *binder) cast(o operand, name ast.TypeName, pos int) operand {
	to, maxLength := resolveType(name)
	if !types.CanCast(o.typ, to) {
		panic(diagnose.At(pos, diagnose.CannotCoerce, "cannot cast type %s to %s", o.typ, to))
	}
	if name.Name == "time" && isTime(o.typ) {
		return b.applyNamed("time_of_day", pos, o)
	} else if name.Name == "time" && o.typ != types.Text && o.typ != types.Unknown {
		panic(diagnose.At(pos, diagnose.CannotCoerce, "cannot cast type %s to time", o.typ))
	}
	if to.Kind == types.KindDecimal && len(name.Modifiers) == 0 {
		// A cast to plain numeric keeps every digit of an exact number.
		if o.isQuoted() {
			return b.adopt(o, to)
		}
		if o.typ.IsNumeric() && !o.typ.IsFloat() {
			to = decimalType(o)
		}
	}
	if o = b.convert(o, to); maxLength == 0 || o.isLiteral() && len(o.value.Text()) <= maxLength {
		return o
	}
	return b.apply(builtin.Substring, pos, o, integer(1, pos), integer(int64(maxLength), pos))
}

func integer(n int64, pos int) operand { return literal(types.NewInt(n), types.Int64, pos) }

// interval reads INTERVAL 'text' with its fields: the last gives a bare number its unit, and
// anything smaller is dropped.
func (b *binder) interval(i *ast.Interval) operand {
	text := strings.TrimSpace(i.Text)
	if last := strings.TrimLeft(text[strings.LastIndexByte(text, ' ')+1:], "+-"); i.To != "" && strings.Trim(last, "0123456789.") == "" {
		if days, hours, two := strings.Cut(text, " "); two && i.To == "hour" && !strings.Contains(hours, " ") {
			text = days + " day " + hours
		}
		text += " " + i.To
	} else if i.From == "minute" && i.To == "second" && strings.Count(text, ":") == 1 && !strings.Contains(text, " ") {
		unsigned := strings.TrimLeft(text, "+-")
		text = text[:len(text)-len(unsigned)] + "0:" + unsigned
	}
	o := b.convert(literal(types.NewText(text), types.Unknown, i.Pos()), types.Interval)
	switch i.To {
	case "year", "month", "day", "hour", "minute":
		// These fields are all valid for an interval.
		o.value, _ = builtin.DateTrunc.Eval([]types.Value{types.NewText(i.To), o.value}, types.Interval)
	}
	return o
}
