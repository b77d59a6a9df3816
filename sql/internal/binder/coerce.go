package binder

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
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
		other = plainNumeric()
	case o.isQuoted():
		if exact, ok := decimal(o.value.Text(), o.pos); ok {
			return exact
		}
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

// commonType returns the one type that the branches of a CASE, a UNION or the like all take. It
// adopts, in place, those that have no type.
func (b *binder) commonType(construct string, operands []operand) types.Type {
	common := types.Unknown
	for _, o := range operands {
		merged, ok := builtin.CommonType(common, o.typ)
		if !ok {
			panic(diagnose.At(o.pos, types.DatatypeMismatch, "%s types %s and %s cannot be matched", construct, common, o.typ))
		}
		common = merged
	}
	if common == types.Unknown {
		return types.Text
	}
	if common.Kind != types.KindDecimal {
		return common
	}
	narrowest := types.Unknown
	for i := range operands {
		if o := &operands[i]; o.typ != types.Unknown || o.param != 0 || o.isQuoted() {
			*o = b.adopt(*o, common)
			narrowest, _ = builtin.CommonType(narrowest, decimalType(*o))
		}
	}
	return narrowest
}

// unify converts operands to their common type.
func (b *binder) unify(construct string, operands []operand) []*operators.Scalar {
	common := b.commonType(construct, operands)
	scalars := make([]*operators.Scalar, len(operands))
	for i, o := range operands {
		scalars[i] = b.as(o, common)
	}
	return scalars
}

// narrowed gives a literal the type t of what it is compared with, if that changes no result.
// The other side then needs no cast.
func narrowed(o operand, t types.Type) operand {
	if !o.isLiteral() || o.typ == t || !sameFamily(o.typ, t) {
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
	if wantErr != nil || err != nil || backErr != nil || back != want {
		return o
	}
	return literal(value, t, o.pos)
}

func isTime(t types.Type) bool { return t == types.Date || t == types.Timestamp }

func sameFamily(a, b types.Type) bool {
	return a.IsNumeric() && b.IsNumeric() || isTime(a) && isTime(b)
}

// comparable converts two operands to types that compare without a cast.
func (b *binder) comparable(left operand, op string, right operand, pos int) (l, r *operators.Scalar) {
	left = b.adopt(left, right.typ)
	right = narrowed(b.adopt(right, left.typ), left.typ)
	left = narrowed(left, right.typ)
	switch numeric := left.typ.IsNumeric() && right.typ.IsNumeric(); {
	case left.typ.ComparableWith(right.typ):
	case numeric && (left.typ.IsFloat() || right.typ.IsFloat()):
		return b.as(left, types.Float64), b.as(right, types.Float64)
	case numeric:
		scale := max(left.typ.Scale, right.typ.Scale)
		left, right = b.rescaled(left, scale), b.rescaled(right, scale)
	case isTime(left.typ) && isTime(right.typ):
		return b.as(left, types.Timestamp), b.as(right, types.Timestamp)
	default:
		panic(noOperator(left, op, right, pos))
	}
	return b.scalar(left), b.scalar(right)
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
	if from == to || from == types.Unknown || sameFamily(from, to) || to == types.Text && types.CanCast(from, to) {
		return b.as(o, to)
	}
	panic(diagnose.At(o.pos, types.DatatypeMismatch, "column %q is of type %s but the value is of type %s", column.Name, to, from).
		Hint("add a CAST"))
}
