// Package access works out how a plan can reach the rows of connectors: which keys its conditions
// supply, what fetching costs, and which sources it leaves without a key.
package access

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Source is a connector's table under the filters that stand directly on it.
type Source struct {
	Table  *operators.TableRef
	Cols   operators.ColSet
	Conds  operators.Conds
	Access *catalog.Access
}

// Of returns the source that a group is, or nil.
func Of(g *memo.Group) *Source {
	e := g.Normal()
	for e.Op.Def() == operators.FilterDef {
		e = e.Inputs[0].Normal()
	}
	scan, ok := e.Op.(*operators.Scan)
	if !ok {
		return nil
	}
	declared := catalog.AccessOf(scan.Table.Table)
	if declared == nil {
		return nil
	}
	s := &Source{Table: scan.Table, Cols: scan.Cols, Access: declared}
	for e = g.Normal(); e.Op.Def() == operators.FilterDef; e = e.Inputs[0].Normal() {
		s.Conds = e.Op.(*operators.Filter).Conds.And(s.Conds)
	}
	return s
}

// ScannedByEngine reports whether a table is read by an ordinary scan.
func ScannedByEngine(table *operators.TableRef) bool {
	declared := catalog.AccessOf(table.Table)
	return declared == nil || declared.Scan == catalog.EngineScan
}

// Connector returns the source's connector.
func (s *Source) Connector() catalog.Connector { return s.Table.Table.(catalog.Connector) }

// Part is a conjunct that gives the value of one of a source's columns.
type Part struct {
	// Cond is nil when the conjunct says more than the part does, and so still has to be applied.
	Cond *operators.Scalar
	Col  operators.ColID
	// Values holds the one operand of an equality, or the values that an IN list or an OR allows.
	Values []*operators.Scalar
}

// Bare returns the column that s is, or 0. A wider integer still is, since integers of all widths compare.
func Bare(s *operators.Scalar) operators.ColID {
	if s.Op.Def() == operators.CastDef && s.Safe() && s.Type.IsInteger() && s.Args[0].Type.IsInteger() {
		return Bare(s.Args[0])
	}
	return s.AsColumn()
}

// PartOf returns cond as an equality between one of cols, bare, and something that reads none of them.
func PartOf(cond *operators.Scalar, cols operators.ColSet) (Part, bool) {
	if compare, ok := cond.Op.(*operators.Compare); !ok || compare.Op != types.Equal || cond.Volatile() {
		return Part{}, false
	}
	for i, arg := range cond.Args {
		// Only an equality that links two inputs may fail on rows that the query would not give it.
		value := cond.Args[1-i]
		if col := Bare(arg); cols.Contains(col) && !value.Cols().Intersects(cols) && (value.Safe() || !value.Cols().Empty()) {
			return Part{Cond: cond, Col: col, Values: []*operators.Scalar{value}}, true
		}
	}
	return Part{}, false
}

// Parts returns the equalities, in a join's condition and then in the source's filter, that can
// be parts of a key. Those that read the other input come first.
func (s *Source) Parts(on operators.Conds) []Part {
	var linked, constant []Part
	for _, cond := range slices.Concat(on, s.Conds) {
		if part, ok := PartOf(cond, s.Cols); ok && part.Values[0].Cols().Empty() {
			constant = append(constant, part)
		} else if ok {
			linked = append(linked, part)
		}
	}
	return append(linked, constant...)
}

// ListedParts returns the parts that the source's filter gives by itself: equalities with
// constants, and then IN lists and ORs.
func (s *Source) ListedParts() []Part {
	parts := s.Parts(nil)
	for _, cond := range s.Conds {
		if def := cond.Op.Def(); def != operators.InDef && def != operators.OrDef || !cond.Safe() {
			continue
		}
		for col := range cond.Cols().Intersect(s.Cols).All() {
			if values := listed(cond, col); values != nil && cond.Op.Def() == operators.InDef {
				parts = append(parts, Part{Cond: cond, Col: col, Values: values})
			} else if values != nil {
				parts = append(parts, Part{Col: col, Values: values})
			}
		}
	}
	return parts
}

// listed returns constants among which a column's value is whenever cond is true, or nil.
func listed(cond *operators.Scalar, col operators.ColID) (values []*operators.Scalar) {
	switch cond.Op.(type) {
	case *operators.In:
		if Bare(cond.Args[0]) == col {
			values = cond.Args[1:]
		}
	case *operators.And:
		for i := 0; i < len(cond.Args) && values == nil; i++ {
			values = listed(cond.Args[i], col)
		}
	case *operators.Or:
		for _, branch := range cond.Args {
			more := listed(branch, col)
			values = append(values, more...)
			if more == nil {
				return nil
			}
		}
	default:
		part, _ := PartOf(cond, operators.Cols(col))
		values = part.Values
	}
	if slices.ContainsFunc(values, func(value *operators.Scalar) bool { return !value.Cols().Empty() }) {
		return nil
	}
	return values
}

// ColumnsOf returns the columns that parts give values for.
func ColumnsOf(parts []Part) (cols operators.ColSet) {
	for _, part := range parts {
		cols = cols.Add(part.Col)
	}
	return cols
}

// Keys returns the source's keys that lie within some of its columns.
func (s *Source) Keys(bound operators.ColSet) [][]int {
	var keys [][]int
	columns := s.Table.Table.Schema().Columns
	for _, key := range s.Access.Keys {
		if cols, ok := s.Table.Columns(key); ok && len(key) > 0 && cols.SubsetOf(bound) &&
			!slices.ContainsFunc(key, func(ordinal int) bool { return !catalog.CanBeKey(columns[ordinal].Type) }) {
			keys = append(keys, key)
		}
	}
	return keys
}

// Covers reports whether parts make up one of the source's keys.
func (s *Source) Covers(parts []Part) bool { return len(s.Keys(ColumnsOf(parts))) > 0 }

// Simplest returns a join's type and condition, with its test as a conjunct if that is never NULL.
// A test that can be NULL is no key: the result would depend on rows that no key finds.
func Simplest(q *operators.Query, op operators.JoinLike, left, right *memo.Group) (operators.JoinType, operators.Conds) {
	join, _ := operators.JoinTypeOf(op)
	on := op.JoinLikeFields()
	if join.Test == nil || !join.Test.NeverNull(left.Props().NotNull.Union(right.Props().NotNull).Union(on.NotNullCols())) {
		return join, on
	}
	on = on.With(join.Test)
	if join.Kind == operators.Mark {
		return operators.JoinType{Kind: operators.Mark, Test: q.Bool(true), Mark: join.Mark}, on
	}
	return operators.JoinType{Kind: operators.Anti}, on
}
