package reference

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func sortCols(ordering operators.Ordering) operators.ColList { return ordering.Cols().List() }

// compareBy orders two values as a sort key does.
func (e *Evaluation) compareBy(key operators.SortKey, a, b types.Value) int {
	switch {
	case a.IsNull() && b.IsNull():
		return 0
	case a.IsNull() && key.NullsFirst, b.IsNull() && !key.NullsFirst:
		return -1
	case a.IsNull() || b.IsNull():
		return 1
	case key.Descending:
		a, b = b, a
	}
	return e.Query.Column(key.Col).Type.Compare(a, b)
}

func (e *Evaluation) compareRows(ordering operators.Ordering, a, b Row) int {
	for _, key := range ordering {
		if order := e.compareBy(key, a.Get(key.Col), b.Get(key.Col)); order != 0 {
			return order
		}
	}
	return 0
}

// runs sorts rows, and returns each run of rows that tie.
func (e *Evaluation) runs(rows []Row, ordering operators.Ordering) [][]Row {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b Row) int { return e.compareRows(ordering, a, b) })
	var runs [][]Row
	start := 0
	for i := range rows {
		if i+1 == len(rows) || e.compareRows(ordering, rows[i], rows[i+1]) != 0 {
			runs, start = append(runs, rows[start:i+1]), i+1
		}
	}
	return runs
}

// noteChoice records that node depends on the order of some tied rows. That leaves the result
// undetermined unless they agree on every column that matters above the node's input.
func (e *Evaluation) noteChoice(node *operators.Node, tied []Row) {
	cols, ok := e.readElsewhere[node]
	if !ok {
		cols = usage(e.Query.Root, node.Inputs[0]).Reads.List()
		e.readElsewhere[node] = cols
	}
	for _, row := range tied[1:] {
		if !slices.Equal(row.values(cols), tied[0].values(cols)) {
			e.undetermined = true
			return
		}
	}
}

// usage returns the columns that a tree mentions outside the subtree skip.
func usage(node, skip *operators.Node) operators.Usage {
	if node == skip {
		return operators.Usage{}
	}
	all := operators.UsageOf(node.Op)
	if consumer, ok := node.Op.(*operators.CTEConsumer); ok {
		all.Reads = consumer.Sources.Set()
	}
	for _, input := range node.Inputs {
		u := usage(input, skip)
		all.Reads, all.Defines = all.Reads.Union(u.Reads), all.Defines.Union(u.Defines)
	}
	return all
}

func limit(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error) {
	op := node.Op.(*operators.Limit)
	rows, err := e.Rows(node.Inputs[0], outer)
	var out []Row
	var position int64
	for _, tied := range e.runs(rows, op.Ordering) {
		before := len(out)
		for _, row := range tied {
			if position >= op.Offset && (op.Count == operators.NoLimit || position-op.Offset < op.Count) {
				out = append(out, row)
			}
			position++
		}
		if kept := len(out) - before; kept > 0 && kept < len(tied) {
			e.noteChoice(node, tied)
		}
	}
	return out, err
}

func output(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error) {
	rows, err := e.Rows(node.Inputs[0], outer)
	return slices.Concat(e.runs(rows, node.Op.(*operators.Output).Ordering)...), err
}
