package reference

import (
	"slices"

	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func scan(e *Evaluation, node *operators.Node, _ *Scope) ([]Row, error) {
	op := node.Op.(*operators.Scan)
	table, ok := op.Table.Table.(engine.Table)
	if !ok {
		return nil, types.Errorf(types.FeatureNotSupported, "table %s cannot be scanned", op.Table.Table.Schema().Name)
	}
	var out []Row
	for _, segment := range table.Segments() {
		rows := make([]Row, segment.Rows())
		for i := range rows {
			rows[i] = make(Row, 0, op.Cols.Len())
		}
		for col := range op.Cols.All() {
			column, err := segment.Column(e.Context, e.Query.Column(col).Ordinal)
			if err != nil {
				return nil, err
			}
			for i := range rows {
				rows[i] = append(rows[i], Cell{col, column.Value(i)})
			}
		}
		out = append(out, rows...)
	}
	return out, nil
}

func values(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error) {
	op := node.Op.(*operators.Values)
	out := make([]Row, len(op.Rows))
	for i, scalars := range op.Rows {
		row, err := e.Values(scalars, outer)
		if err != nil {
			return nil, err
		}
		for j, col := range op.Cols {
			out[i] = append(out[i], Cell{col, row[j]})
		}
	}
	return out, nil
}

func filter(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error) {
	rows, err := e.Rows(node.Inputs[0], outer)
	if err != nil {
		return nil, err
	}
	var out []Row
	for _, row := range rows {
		if passes, err := e.Passes(node.Op.(*operators.Filter).Conds, &Scope{row, outer}); err != nil {
			return nil, err
		} else if passes {
			out = append(out, row)
		}
	}
	return out, nil
}

func project(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error) {
	rows, err := e.Rows(node.Inputs[0], outer)
	for i, row := range rows {
		var added []Cell
		for _, item := range node.Op.(*operators.Project).Items {
			v, err := e.Value(item.Expr, &Scope{row, outer})
			if err != nil {
				return nil, err
			}
			added = append(added, Cell{item.Col, v})
		}
		rows[i] = row.With(added...)
	}
	return rows, err
}

func trim(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error) {
	kept := node.Op.(*operators.Trim).Cols
	rows, err := e.Rows(node.Inputs[0], outer)
	for i, row := range rows {
		rows[i] = slices.DeleteFunc(slices.Clone(row), func(cell Cell) bool { return !kept.Contains(cell.Col) })
	}
	return rows, err
}

func unionAll(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error) {
	op := node.Op.(*operators.UnionAll)
	var out []Row
	for i, input := range node.Inputs {
		rows, err := e.Rows(input, outer)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			out = append(out, row.renamed(op.Cols, op.Sources[i]))
		}
	}
	return out, nil
}

func cteAnchor(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error) {
	rows, err := e.Rows(node.Inputs[0], outer)
	if err != nil {
		return nil, err
	}
	e.shared[node.Op.(*operators.CTEAnchor).ID] = rows
	return e.Rows(node.Inputs[1], outer)
}

func cteProducer(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error) {
	return e.Rows(node.Inputs[0], outer)
}

func cteConsumer(e *Evaluation, node *operators.Node, _ *Scope) ([]Row, error) {
	op := node.Op.(*operators.CTEConsumer)
	shared, ok := e.shared[op.ID]
	if !ok {
		return nil, types.Errorf(types.InternalError, "shared subplan %d is read outside its anchor", op.ID)
	}
	rows := slices.Clone(shared)
	for i, row := range rows {
		rows[i] = row.renamed(op.Cols, op.Sources)
	}
	return rows, nil
}
