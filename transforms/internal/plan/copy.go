package plan

import (
	"cmp"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Copy returns g with new ids for all that it defines, and a rewriter from the old ids to the new.
// G must not be volatile.
func Copy(c *memo.Context, g *memo.Group) (*memo.Group, *operators.Rewriter) {
	k := &copier{
		Context: c, columns: map[operators.ColID]operators.ColID{}, outer: g.Props().Outer,
		tables: map[*operators.TableRef]*operators.TableRef{}, shared: map[operators.CTEID]operators.CTEID{},
	}
	k.rewriter = &operators.Rewriter{Query: c.Query, Column: k.column, Table: k.table}
	// A column that g does not have, such as an enclosing query's, keeps its id.
	renamed := func(old operators.ColID) operators.ColID { return cmp.Or(k.columns[old], old) }
	return k.copy(g), &operators.Rewriter{Query: c.Query, Column: renamed}
}

type copier struct {
	*memo.Context
	rewriter *operators.Rewriter
	outer    operators.ColSet
	columns  map[operators.ColID]operators.ColID
	tables   map[*operators.TableRef]*operators.TableRef
	shared   map[operators.CTEID]operators.CTEID
}

func (k *copier) table(old *operators.TableRef) *operators.TableRef {
	if k.tables[old] == nil {
		k.tables[old] = k.Query.NewTable(old.Table, old.Alias)
		k.tables[old].Original = old
	}
	return k.tables[old]
}

func (k *copier) column(old operators.ColID) operators.ColID {
	if k.outer.Contains(old) {
		return old
	}
	if k.columns[old] == 0 {
		if info := k.Query.Column(old); info.Table != nil {
			k.columns[old] = k.table(info.Table).Column(info.Ordinal)
		} else {
			k.columns[old] = k.Query.NewColumn(info.Name, info.Type)
		}
	}
	return k.columns[old]
}

func (k *copier) copy(g *memo.Group) *memo.Group {
	e := g.Normal()
	if anchor, ok := e.Op.(*operators.CTEAnchor); ok {
		k.shared[anchor.ID] = k.Query.NewCTE()
	}
	inputs := make([]*memo.Group, len(e.Inputs))
	for i, input := range e.Inputs {
		inputs[i] = k.copy(input)
	}
	var op operators.Operator
	switch old := e.Op.(type) {
	case *operators.CTEAnchor:
		op = &operators.CTEAnchor{ID: k.shared[old.ID]}
	case *operators.CTEProducer:
		op = &operators.CTEProducer{ID: k.shared[old.ID]}
	case *operators.CTEConsumer:
		consumer := &operators.CTEConsumer{ID: old.ID, Cols: old.Cols.Rewrite(k.rewriter), Sources: old.Sources}
		if id, copied := k.shared[old.ID]; copied {
			consumer.ID, consumer.Sources = id, old.Sources.Rewrite(k.rewriter)
		}
		op = consumer
	default:
		op = k.SimplifyScalars(old.Rewrite(k.rewriter))
	}
	return k.Build(op, inputs...)
}

// Deterministic reports whether two evaluations of g give the same rows, floats to within rounding.
// A limit, a window or any_value may choose among ties either way.
func Deterministic(g *memo.Group) bool {
	return sameEachTime(g, func(agg operators.AggCall) bool { return agg.Func.Split != nil && agg.Func != builtin.AnyValue })
}

// Repeatable is Deterministic to the last bit, which a sum of floats is not.
func Repeatable(g *memo.Group) bool {
	return sameEachTime(g, func(operators.AggCall) bool { return false })
}

func sameEachTime(g *memo.Group, allowed func(operators.AggCall) bool) bool {
	same := !g.Props().Volatile
	Walk(g, func(e *memo.Expr) bool {
		switch op := e.Op.(type) {
		case *operators.Scan, *operators.Values, *operators.Filter, *operators.Project, *operators.UnionAll,
			*operators.CTEConsumer, operators.JoinLike:
		case *operators.Aggregate:
			for _, agg := range op.Aggs {
				same = same && allowed(agg)
			}
		default:
			same = false
		}
		return same
	})
	return same
}
