package binder

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

// The bits of precision in real and double precision.
const realBits, doubleBits = 24, 53

// resolveType returns a column with no name that has a type, and what its modifiers ask of values.
func resolveType(name ast.TypeName, added *catalog.Functions) catalog.Column {
	t, ok := added.Type(name.Name)
	if !ok {
		t, ok = types.Named(name.Name)
	}
	if !ok {
		panic(unknownType(name))
	}
	c, mods := catalog.Column{Type: t}, name.Modifiers
	switch name.Name {
	case "varchar":
		c.TextKind = catalog.Varchar
	case "bpchar":
		c.TextKind = catalog.Char
	case "char", "character":
		c.TextKind, c.MaxLength = catalog.Char, 1
	}
	switch {
	case len(mods) == 0:
	case t == types.Numeric && len(mods) <= 2:
		c.Type = decimalOf(name)
	case len(mods) == 1 && c.TextKind != catalog.PlainText && mods[0] > 0:
		c.MaxLength = mods[0]
	case len(mods) == 1 && name.Name == "float" && mods[0] > 0 && mods[0] <= doubleBits:
		if mods[0] <= realBits {
			c.Type = types.Float32
		}
	case len(mods) == 1 && (t == types.Time || t == types.Timestamp || t == types.TimestampTZ || t == types.Interval):
		c.DroppedDigits = max(types.SecondDigits-mods[0], 0)
	default:
		panic(diagnose.At(name.Pos(), types.InvalidParameter, "invalid length or precision for type %s", name.Name))
	}
	return c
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
	case "timetz":
		return diagnose.Unsupported(name.Pos(), "type time with time zone").Hint("use time, or timestamp with time zone")
	case "serial", "bigserial", "smallserial":
		return diagnose.Unsupported(name.Pos(), "type "+name.Name).Hint("use integer or bigint, and give the values")
	case "json", "jsonb", "xml", "inet", "cidr", "money", "bit", "varbit", "point", "tsvector":
		return diagnose.Unsupported(name.Pos(), "type "+name.Name).Hint("use text")
	}
	var names []string
	for _, t := range types.All() {
		names = append(names, t.Kind.Names()...)
	}
	hint := diagnose.Suggest(name.Name, names)
	if own, ok := foreignTypes[name.Name]; ok {
		hint = "use " + own
	}
	return diagnose.At(name.Pos(), types.UndefinedObject, "type %q does not exist", name.Name).Hint(hint)
}

func (b *binder) cast(o operand, name ast.TypeName, pos int) operand {
	to := resolveType(name, b.functions)
	if !types.CanCast(o.typ, to.Type) {
		panic(diagnose.At(pos, diagnose.CannotCoerce, "cannot cast type %s to %s", o.typ, to.Type))
	}
	o = b.convert(o, to.Type)
	if to.MaxLength > 0 && (!o.isLiteral() || len(o.value.Text()) > to.MaxLength) {
		o = b.apply(builtin.Substring, pos, o, integer(1, pos), integer(int64(to.MaxLength), pos))
	}
	switch {
	case to.TextKind == catalog.Char:
		return b.unpadded(o)
	case b.isChar(o):
		// This changes no value, but the result is no longer a char(n).
		return b.applyNamed("rtrim", pos, o)
	case to.DroppedDigits > 0:
		return b.roundTime(o, types.SecondDigits-to.DroppedDigits)
	}
	o.varchar = to.TextKind == catalog.Varchar
	return o
}

func (b *binder) roundTime(o operand, digits int) operand {
	if !o.isLiteral() {
		call := &operators.Call{Fn: builtin.RoundTime, Result: o.typ}
		return computed(b.q.Scalar(call, b.scalar(o), b.scalar(integer(int64(digits), o.pos))), o.pos)
	}
	var err error
	o.value, err = types.RoundTime(o.value, digits)
	if err != nil {
		panic(failAt(o.pos, err))
	}
	return o
}

func integer(n int64, pos int) operand { return literal(types.NewInt(n), types.Int64, pos) }

// interval reads INTERVAL 'text' with its fields: the last gives a bare number its unit, and
// anything smaller is dropped.
func (b *binder) interval(i *ast.Interval) operand {
	value, err := types.ParseInterval(i.Text, i.From, i.To)
	if err != nil {
		panic(failAt(i.Pos(), err))
	}
	o := literal(value, types.Interval, i.Pos())
	switch i.To {
	case "year", "month", "day", "hour", "minute":
		// These fields are all valid for an interval.
		o.value, _ = builtin.DateTrunc.Eval([]types.Value{types.NewText(i.To), o.value}, types.Interval)
	}
	return o
}
