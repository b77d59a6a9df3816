package keyrange

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func (d deriver) readsTable(s *operators.Scalar) bool { return s.Cols().Intersects(d.own) }

// isLink reports whether a conjunct reads another input.
func (d deriver) isLink(cond *operators.Scalar) bool { return !cond.Cols().SubsetOf(d.own) }

func isNotNull(cond *operators.Scalar, col operators.ColID) bool {
	return cond.Op.Def() == operators.NotDef && cond.Args[0].Op.Def() == operators.IsNullDef && cond.Args[0].Args[0].AsColumn() == col
}

// comparison returns a safe conjunct as "subject op value", where only the subject reads the table.
func (d deriver) comparison(cond *operators.Scalar) (subject *operators.Scalar, op types.CompareOp, value *operators.Scalar) {
	compare, ok := cond.Op.(*operators.Compare)
	switch {
	case !ok || !cond.Safe() || d.readsTable(cond.Args[0]) == d.readsTable(cond.Args[1]):
		return nil, 0, nil
	case d.readsTable(cond.Args[0]):
		return cond.Args[0], compare.Op, cond.Args[1]
	}
	return cond.Args[1], compare.Op.Mirror(), cond.Args[0]
}

// valuesOf returns the values of a column for which a conjunct is true, if it lists them. Nil
// among them stands for NULL.
func (d deriver) valuesOf(cond *operators.Scalar, col operators.ColID) []*operators.Scalar {
	if subject, op, value := d.comparison(cond); subject != nil && op == types.Equal && access.Bare(subject) == col {
		return []*operators.Scalar{value}
	}
	switch def := cond.Op.Def(); {
	case def == operators.IsNullDef && access.Bare(cond.Args[0]) == col:
		return []*operators.Scalar{nil}
	case def == operators.InDef && cond.Safe() && access.Bare(cond.Args[0]) == col && !slices.ContainsFunc(cond.Args[1:], d.readsTable):
		return cond.Args[1:]
	}
	return nil
}

func (d deriver) fewestValues(conds operators.Conds, col operators.ColID) (best *operators.Scalar, fewest []*operators.Scalar) {
	for _, cond := range conds {
		if values := d.valuesOf(cond, col); values != nil && (best == nil || len(values) < len(fewest) || len(values) == len(fewest) && d.isLink(cond)) {
			best, fewest = cond, values
		}
	}
	return best, fewest
}

// bound is one that cond puts on a column. It is loose if cond says more.
type bound struct {
	cond, value      *operators.Scalar
	exclusive, loose bool
}

// tighten replaces b by a bound that is known to be tighter, or a constant one by one from another input. Inward is 1 for lower bounds, and -1 for upper.
func (b *bound) tighten(other bound, inward int) {
	if b.cond == nil || b.value.Cols().Empty() && !other.value.Cols().Empty() {
		*b = other
		return
	}
	x, _ := b.value.AsConst()
	y, _ := other.value.AsConst()
	if !x.IsNull() && !y.IsNull() && inward*b.value.Type.Compare(y, x) > 0 {
		*b = other
	}
}

func (d deriver) tightestBounds(conds operators.Conds, col operators.ColID) (lower, upper bound) {
	for _, cond := range conds {
		if from, to := likeBounds(cond, col); from != "" {
			lower.tighten(bound{cond: cond, value: d.q.Const(types.NewText(from), types.Text), loose: true}, 1)
			upper.tighten(bound{cond: cond, value: d.q.Const(types.NewText(to), types.Text), loose: true, exclusive: true}, -1)
		}
		switch subject, op, value := d.comparison(cond); {
		case subject == nil || access.Bare(subject) != col:
		case op == types.Greater || op == types.GreaterEqual:
			lower.tighten(bound{cond: cond, value: value, exclusive: op == types.Greater}, 1)
		case op == types.Less || op == types.LessEqual:
			upper.tighten(bound{cond: cond, value: value, exclusive: op == types.Less}, -1)
		}
	}
	return lower, upper
}

// likeBounds returns texts between which all matches of a pattern with a fixed start lie, or nothing.
func likeBounds(cond *operators.Scalar, col operators.ColID) (from, to string) {
	if cond.Op.Def() != operators.LikeDef || !cond.Safe() || cond.Args[0].AsColumn() != col {
		return "", ""
	}
	pattern, _ := cond.Args[1].AsConst()
	from = pattern.Text()[:strings.IndexAny(pattern.Text()+"%", `%_\`)]
	last, size := utf8.DecodeLastRuneInString(from)
	if last == utf8.RuneError || !utf8.ValidRune(last+1) {
		return "", ""
	}
	return from, from[:len(from)-size] + string(last+1)
}
