package build

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Where keeps the rows for which all the conditions are true.
func (r Rel) Where(conditions ...Expr) Rel {
	return r.then("Where", func(s *scope) { s.add(&operators.Filter{Conds: operators.NewConds(s.booleans(conditions)...)}) })
}

// Select gives just these columns.
func (r Rel) Select(exprs ...Expr) Rel {
	return r.then("Select", func(s *scope) { s.columns = s.compute(exprs) })
}

// compute returns a column for each expression, projecting those that are not columns already.
func (s *scope) compute(exprs []Expr) []column {
	var items operators.Projections
	columns := make([]column, len(exprs))
	for i, e := range exprs {
		scalar := typed(s.q, e.in(s), types.Text)
		if at := slices.Index(s.ids(), scalar.AsColumn()); at >= 0 {
			columns[i] = column{s.columns[at].table, cmp.Or(e.name, s.columns[at].name), scalar.AsColumn()}
			continue
		}
		name := cmp.Or(e.name, "column")
		columns[i] = column{name: name, id: s.q.NewColumn(name, scalar.Type)}
		items = append(items, operators.Projection{Col: columns[i].id, Expr: scalar})
	}
	if !items.Empty() {
		s.add(&operators.Project{Items: items})
	}
	return columns
}

// Join pairs each row with those of right for which all the conditions are true.
func (r Rel) Join(right Rel, on ...Expr) Rel { return r.join("Join", operators.Inner, right, on) }

// LeftJoin is Join, and also gives each row without a match, padded with NULLs.
func (r Rel) LeftJoin(right Rel, on ...Expr) Rel {
	return r.join("LeftJoin", operators.Left, right, on)
}

// FullJoin is LeftJoin, and also gives each row of right without a match.
func (r Rel) FullJoin(right Rel, on ...Expr) Rel {
	return r.join("FullJoin", operators.Full, right, on)
}

// SemiJoin keeps the rows that have a match.
func (r Rel) SemiJoin(right Rel, on ...Expr) Rel {
	return r.join("SemiJoin", operators.Semi, right, on)
}

// AntiJoin keeps the rows that have no match.
func (r Rel) AntiJoin(right Rel, on ...Expr) Rel {
	return r.join("AntiJoin", operators.Anti, right, on)
}

func (r Rel) join(name string, kind operators.JoinKind, right Rel, on []Expr) Rel {
	return r.then(name, func(s *scope) {
		other, own := right.in(s.q), s.columns
		s.columns, s.ordering = slices.Concat(own, other.columns), nil
		s.add(operators.JoinType{Kind: kind}.On(operators.NewConds(s.booleans(on)...)), other.node)
		if !kind.GivesRight() {
			s.columns = own
		}
	})
}

// Agg is a call of an aggregate function.
type Agg struct {
	f        *catalog.Aggregate
	args     []Expr
	name     string
	distinct bool
}

// Aggregate calls a function such as builtin.Sum. Its column has the function's name.
func Aggregate(f *catalog.Aggregate, args ...Expr) Agg { return Agg{f: f, args: args} }

// As names the aggregate's column.
func (a Agg) As(name string) Agg {
	a.name = name
	return a
}

// Distinct makes the aggregate see equal arguments once.
func (a Agg) Distinct() Agg {
	a.distinct = true
	return a
}

// Groups is a relation's rows in groups.
type Groups struct {
	rows Rel
	keys []Expr
}

// GroupBy groups the rows that agree on keys. With none, there is exactly one group.
func (r Rel) GroupBy(keys ...Expr) Groups { return Groups{r, keys} }

// Compute gives a row for each group: its keys, and then the aggregates.
func (g Groups) Compute(aggs ...Agg) Rel {
	return g.rows.then("GroupBy", func(s *scope) {
		columns, op := s.compute(g.keys), &operators.Aggregate{}
		for _, key := range columns {
			op.Keys = op.Keys.Add(key.id)
		}
		for _, a := range aggs {
			args, result := s.arguments(a.f.Name, a.f.Resolve, a.args)
			name := cmp.Or(a.name, a.f.Name)
			call := operators.AggCall{Col: s.q.NewColumn(name, result), Func: a.f, Args: args, Distinct: a.distinct}
			op.Aggs = append(op.Aggs, call)
			columns = append(columns, column{name: name, id: call.Col})
		}
		s.columns, s.ordering = columns, nil
		s.add(op)
	})
}

// Distinct gives equal rows once.
func (r Rel) Distinct() Rel {
	return r.then("Distinct", func(s *scope) {
		s.ordering = nil
		s.add(&operators.Aggregate{Keys: s.ids().Set()})
	})
}

// UnionAll adds the rows of another relation, whose columns match these by position.
func (r Rel) UnionAll(other Rel) Rel {
	return r.then("UnionAll", func(s *scope) {
		sides := []*scope{s, other.in(s.q)}
		if len(s.columns) != len(sides[1].columns) {
			panic(types.Errorf(types.DatatypeMismatch, "one side has %d columns, and the other %d", len(s.columns), len(sides[1].columns)))
		}
		op := &operators.UnionAll{Sources: make(operators.ColLists, len(sides))}
		columns := slices.Clone(s.columns)
		for i, c := range s.columns {
			common := commonType([]*operators.Scalar{s.q.Col(c.id), s.q.Col(sides[1].columns[i].id)})
			columns[i].id = s.q.NewColumn(c.name, common)
			op.Cols = append(op.Cols, columns[i].id)
			for j, side := range sides {
				source := Expr{build: func(*scope) *operators.Scalar { return s.q.Cast(s.q.Col(side.columns[i].id), common) }}
				op.Sources[j] = append(op.Sources[j], side.compute([]Expr{source})[0].id)
			}
		}
		s.columns, s.ordering = columns, nil
		s.add(op, sides[1].node)
	})
}

// Key is an expression to sort by.
type Key struct {
	expr                   Expr
	descending, nullsFirst bool
}

// Asc sorts by e ascending, with NULLs last.
func (e Expr) Asc() Key { return Key{expr: e} }

// Desc sorts by e descending, with NULLs first.
func (e Expr) Desc() Key { return Key{e, true, true} }

// NullsFirst says where NULLs go.
func (k Key) NullsFirst(first bool) Key { return Key{k.expr, k.descending, first} }

// OrderBy puts the rows in order. Where, Select and Limit keep it.
func (r Rel) OrderBy(keys ...Key) Rel {
	return r.then("OrderBy", func(s *scope) {
		s.ordering = nil
		for _, key := range keys {
			col := s.compute([]Expr{key.expr})[0].id
			s.ordering = append(s.ordering, operators.SortKey{Col: col, Descending: key.descending, NullsFirst: key.nullsFirst})
		}
	})
}

// Limit keeps the first count rows.
func (r Rel) Limit(count int64) Rel { return r.Page(0, count) }

// Page keeps count rows after the first offset.
func (r Rel) Page(offset, count int64) Rel {
	return r.then("Limit", func(s *scope) {
		if least := min(offset, count); least < 0 {
			panic(types.Errorf(types.InvalidParameter, "%d is negative", least))
		}
		s.add(&operators.Limit{Ordering: s.ordering, Count: count, Offset: offset})
	})
}
