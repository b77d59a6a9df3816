package equiv

import (
	"slices"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/internal/plans"
)

// source is a table's column, as one scan reads it.
type source struct {
	*column
	// position is a hidden column of that scan's rows, which holds each one's place in its table.
	position operators.ColID
}

// origin says where a value comes from.
type origin struct {
	sources []source
	// computed is unset when the value is that of one of the sources, perhaps cast.
	computed bool
	// counts is set when it grows with a number of rows.
	counts bool
}

func (o origin) with(other origin) origin {
	merged := origin{slices.Clip(o.sources), o.computed || other.computed, o.counts || other.counts}
	for _, s := range other.sources {
		if !slices.Contains(merged.sources, s) {
			merged.sources = append(merged.sources, s)
		}
	}
	return merged
}

// lineage traces one query's columns back to the tables'.
type lineage struct {
	origins   map[operators.ColID]origin
	positions map[*operators.Scan]operators.ColID
}

func (l *lineage) of(scalars ...*operators.Scalar) (all origin) {
	for _, s := range scalars {
		for col := range s.Cols().All() {
			all = all.with(l.origins[col])
		}
		for s.Op.Def() == operators.CastDef {
			s = s.Args[0]
		}
		all.computed = all.computed || s.AsColumn() == 0
	}
	return all
}

// trace notes the origin of each column that a plan defines, and which of the tables' columns it reads.
func (l *lineage) trace(tables *layout, q *operators.Query, node *operators.Node) {
	for _, input := range node.Inputs {
		l.trace(tables, q, input)
	}
	switch op := node.Op.(type) {
	case *operators.Scan:
		l.traceScan(tables, q, op)
	case *operators.Project:
		for _, item := range op.Items {
			l.origins[item.Col] = l.of(item.Expr)
		}
	case *operators.Aggregate:
		l.traceCalls(op.Aggs...)
	case *operators.GroupingSets:
		l.rename(op.Grouping.Keys, op.Grouping.Sources)
		l.traceCalls(op.Aggs...)
	case *operators.Window:
		for _, call := range op.Calls {
			l.traceCalls(call.Call)
		}
	case *operators.UnionAll:
		for _, sources := range op.Sources {
			l.rename(op.Cols, sources)
		}
	case *operators.CTEConsumer:
		l.rename(op.Cols, op.Sources)
	case *operators.RecursiveUnion:
		l.rename(op.Cols, op.Seed)
		l.rename(op.Cols, op.Step)
	}
	for _, s := range plans.Scalars(q, node.Op) {
		l.noteConstants(s, map[*operators.Scalar]bool{})
	}
}

func (l *lineage) traceScan(tables *layout, q *operators.Query, scan *operators.Scan) {
	position := q.NewColumn("position", types.Int64)
	l.positions[scan] = position
	t := tables.named(scan.Table.Table.Schema().Name)
	for col := range scan.Cols.All() {
		c := t.columns[q.Column(col).Ordinal]
		l.origins[col] = origin{sources: []source{{c, position}}}
		if !c.read {
			c.read = true
			tables.read = append(tables.read, c)
		}
	}
}

func (l *lineage) traceCalls(calls ...operators.AggCall) {
	for _, call := range calls {
		o := l.of(call.Args...)
		switch {
		case call.Func == builtin.Min || call.Func == builtin.Max:
		case call.Func == builtin.Count || len(call.Args) == 0:
			o = origin{computed: true, counts: true}
		default:
			o.computed = true
			o.counts = o.counts || call.Func == builtin.Sum && len(o.sources) == 0
		}
		l.origins[call.Col] = o
	}
}

func (l *lineage) rename(cols, sources operators.ColList) {
	for i, col := range cols {
		l.origins[col] = l.origins[col].with(l.origins[sources[i]])
	}
}

// noteConstants gives each constant operand to the columns that the other operands come from.
func (l *lineage) noteConstants(s *operators.Scalar, seen map[*operators.Scalar]bool) {
	if seen[s] {
		return
	}
	seen[s] = true
	for _, arg := range s.Args {
		l.noteConstants(arg, seen)
		v, isConstant := arg.AsConst()
		if !isConstant || v.IsNull() {
			continue
		}
		for _, from := range l.of(s).sources {
			if !slices.Contains(from.constants, v) {
				from.constants = append(from.constants, v)
			}
		}
	}
}
