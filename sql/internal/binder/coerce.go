package binder

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

// adopt gives an operand with no type the type of the one that it meets. Beside a decimal it keeps
// its own digits, which that decimal's scale might round away.
func (b *binder) adopt(o operand, other types.Type) operand {
	switch {
	case o.typ != types.Unknown:
		return o
	case other == types.Unknown:
		other = b.ownType(o)
	case other.Kind != types.KindDecimal:
	case o.param != 0:
		other = types.Numeric
	case o.isQuoted():
		return exactLiteral(o.value.Text(), o.pos)
	}
	return b.convert(o, other)
}

// decimalType returns the narrowest decimal type that holds an integer or decimal operand.
func decimalType(o operand) types.Type {
	if o.isLiteral() && o.typ.IsInteger() {
		return leastDecimal(o.value)
	}
	return o.typ.AsDecimal()
}

// rescaled converts an integer or a decimal to a decimal with at least as great a scale.
func (b *binder) rescaled(o operand, scale uint8) operand {
	t := decimalType(o)
	return b.convert(o, types.Decimal(int(t.Precision-t.Scale+scale), int(scale)))
}

// atOneScale converts two exact numbers to decimals of the greater scale, or else to numeric. Lossless
// asks for that wherever a decimal could overflow.
func (b *binder) atOneScale(left, right operand, lossless bool) (l, r operand) {
	x, y := decimalType(left), decimalType(right)
	whole, scale := int(max(x.Precision-x.Scale, y.Precision-y.Scale)), max(x.Scale, y.Scale)
	overflows := lossless && whole+int(scale) > types.MaxPrecision || types.DecimalFor(whole, int(scale)) == types.Numeric
	if x == types.Numeric || y == types.Numeric || overflows {
		return b.convert(left, types.Numeric), b.convert(right, types.Numeric)
	}
	return b.rescaled(left, scale), b.rescaled(right, scale)
}

// commonType returns the one type that the branches of a CASE, a UNION or the like all take. It
// adopts, in place, those that have no type.
func (b *binder) commonType(construct string, operands []operand) types.Type {
	common := types.Unknown
	for _, o := range operands {
		merged, ok := types.CommonType(common, o.typ)
		if !ok {
			panic(diagnose.At(o.pos, types.DatatypeMismatch, "%s types %s and %s cannot be matched", construct, common, o.typ))
		}
		common = merged
	}
	if common == types.Unknown {
		return types.Text
	}
	if first := slices.IndexFunc(operands, func(o operand) bool { return o.typ != types.Unknown }); b.isChar(operands[first]) {
		for i, o := range operands {
			operands[i] = b.unpadded(o)
		}
	}
	if common.Kind != types.KindDecimal {
		return common
	}
	narrowest := types.Unknown
	for i := range operands {
		if o := &operands[i]; o.typ != types.Unknown || o.param != 0 || o.isQuoted() {
			*o = b.adopt(*o, common)
			narrowest, _ = types.CommonType(narrowest, decimalType(*o))
		}
	}
	return narrowest
}

// exactCommonType is commonType for the constructs in which each decimal keeps its own scale.
func (b *binder) exactCommonType(construct string, operands []operand) types.Type {
	common := b.commonType(construct, operands)
	if common.Kind == types.KindDecimal && slices.ContainsFunc(operands, func(o operand) bool { return o.typ != types.Unknown && o.typ.Scale != common.Scale }) {
		return types.Numeric
	}
	return common
}

// unify converts operands to their common type.
func (b *binder) unify(construct string, operands []operand) []*operators.Scalar {
	return b.convertAll(operands, b.commonType(construct, operands))
}

func (b *binder) convertAll(operands []operand, t types.Type) []*operators.Scalar {
	scalars := make([]*operators.Scalar, len(operands))
	for i, o := range operands {
		scalars[i] = b.as(o, t)
	}
	return scalars
}

// narrowed gives a literal the type t of what it is compared with, if that changes no result.
// The other side then needs no cast.
func (b *binder) narrowed(o operand, t types.Type) operand {
	if !o.isLiteral() || o.typ == t || !sameFamily(o.typ, t) || b.needsZone(o.typ, t) {
		return o
	}
	through := o.typ
	switch {
	case t.IsFloat():
		through = types.Float64
	case o.typ.IsFloat():
		return o // the comparison is then in floating point, and rounds the other side
	}
	want, wantErr := types.Cast(o.value, through)
	value, err := types.Cast(o.value, t)
	back, backErr := types.Cast(value, through)
	if wantErr != nil || err != nil || backErr != nil || !want.IsNull() && types.Compare(back, want) != 0 {
		return o
	}
	return literal(value, t, o.pos)
}

func sameFamily(a, b types.Type) bool {
	return a.IsNumeric() && b.IsNumeric() || a.HasDate() && b.HasDate()
}

// comparable converts two operands to types that compare without a cast.
func (b *binder) comparable(left operand, op string, right operand, pos int) (l, r *operators.Scalar) {
	if b.isChar(left) || b.isChar(right) {
		left, right = b.besideChar(left), b.besideChar(right)
	}
	left = b.adopt(left, right.typ)
	right = b.narrowed(b.adopt(right, left.typ), left.typ)
	left = b.narrowed(left, right.typ)
	common, ok := types.CommonType(left.typ, right.typ)
	switch {
	case left.typ.ComparableWith(right.typ):
		return b.scalar(left), b.scalar(right)
	case !ok:
		panic(noOperator(left, op, right, pos))
	case common.IsFloat():
		common = types.Float64
	case common.IsExact():
		left, right = b.atOneScale(left, right, true)
		return b.scalar(left), b.scalar(right)
	case common == types.TimestampTZ && b.zone.IsFixed() && (left.isFixedInstant() || right.isFixedInstant()):
		// Either may be converted, and a column that stays bare can use its indexes and statistics.
		common = types.Timestamp
	}
	return b.as(left, common), b.as(right, common)
}

// boolean binds an expression that must be a condition.
func (b *binder) boolean(e ast.Expr, construct string) *operators.Scalar {
	o := b.expr(e)
	if o.typ != types.Bool && o.typ != types.Unknown {
		panic(diagnose.At(o.pos, types.DatatypeMismatch, "the argument of %s must be boolean, not %s", construct, o.typ))
	}
	return b.as(o, types.Bool)
}

// bigint converts a count, such as that of LIMIT.
func (b *binder) bigint(o operand, construct string) *operators.Scalar {
	if !o.typ.IsNumeric() && o.typ != types.Unknown {
		panic(diagnose.At(o.pos, types.DatatypeMismatch, "the argument of %s must be an integer, not %s", construct, o.typ))
	}
	return b.as(o, types.Int64)
}

// assign converts a value that is to be stored in a column.
func (b *binder) assign(o operand, column *catalog.Column) *operators.Scalar {
	from, to := o.typ, column.Type
	if types.CoercionOf(from, to) >= types.Assignment {
		return b.as(o, to)
	}
	panic(diagnose.At(o.pos, types.DatatypeMismatch, "column %q is of type %s but the value is of type %s", column.Name, to, from).
		Hint("add a CAST"))
}
