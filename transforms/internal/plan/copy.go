package plan

import (
	"cmp"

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
	if anchor, ok := e.Op.(operators.Anchor); ok {
		k.shared[anchor.AnchorFields()] = k.Query.NewCTE()
	}
	inputs := make([]*memo.Group, len(e.Inputs))
	for i, input := range e.Inputs {
		inputs[i] = k.copy(input)
	}
	var op operators.Operator
	switch old := e.Op.(type) {
	case operators.Anchor:
		op = old.WithAnchorFields(k.shared[old.AnchorFields()]).Rewrite(k.rewriter)
	case operators.Producer:
		op = old.WithProducerFields(k.shared[old.ProducerFields()]).Rewrite(k.rewriter)
	case operators.Consumer:
		// A shared subplan that is anchored outside the copy keeps its id and its columns.
		id, cols, sources := old.ConsumerFields()
		if copied, ok := k.shared[id]; ok {
			id, sources = copied, sources.Rewrite(k.rewriter)
		}
		op = old.WithConsumerFields(id, cols.Rewrite(k.rewriter), sources)
	default:
		op = k.SimplifyScalars(old.Rewrite(k.rewriter))
	}
	return k.Build(op, inputs...)
}
