package reference

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func aggregate(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error) {
	op := node.Op.(*operators.Aggregate)
	rows, err := e.Rows(node.Inputs[0], outer)
	if err != nil {
		return nil, err
	}
	return e.group(rows, op.Keys.List(), op.Keys.List(), op.Aggs, outer)
}

// partialAggregate groups each half of its input alone. Any division is valid, and one that
// repeats keys exposes a plan that counts on their being unique.
func partialAggregate(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error) {
	op := node.Op.(*operators.PartialAggregate)
	rows, err := e.Rows(node.Inputs[0], outer)
	var out []Row
	for part := range slices.Chunk(rows, len(rows)/2+1) {
		groups, err := e.group(part, op.Keys.List(), op.Keys.List(), op.Aggs, outer)
		if err != nil {
			return nil, err
		}
		out = append(out, groups...)
	}
	return out, err
}

func groupingSets(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error) {
	op := node.Op.(*operators.GroupingSets)
	rows, err := e.Rows(node.Inputs[0], outer)
	if err != nil {
		return nil, err
	}
	var out []Row
	for index, set := range op.Grouping.Sets {
		var sources operators.ColList
		for key := range set.All() {
			sources = append(sources, op.Grouping.Sources[slices.Index(op.Grouping.Keys, key)])
		}
		groups, err := e.group(rows, set.List(), sources, op.Aggs, outer)
		if err != nil {
			return nil, err
		}
		for _, group := range groups {
			out = append(out, group.With(Cell{op.Grouping.SetIndex, types.NewInt(int64(index))}))
		}
	}
	return out, nil
}

// group gives a row for each combination of sources, which it names keys, or exactly one when there are none.
func (e *Evaluation) group(rows []Row, keys, sources operators.ColList, aggs operators.AggCalls, outer *Scope) ([]Row, error) {
	groups := [][]Row{rows}
	if len(keys) > 0 {
		groups = e.runs(rows, operators.Ascending(sources...))
	}
	out := make([]Row, len(groups))
	for i, members := range groups {
		for j, key := range keys {
			out[i] = append(out[i], Cell{key, (&Scope{members[0], outer}).Get(sources[j])})
		}
		for _, call := range aggs {
			v, err := e.fold(call, members, outer)
			if err != nil {
				return nil, err
			}
			out[i] = append(out[i], Cell{call.Col, v})
		}
	}
	return out, nil
}

// fold computes one aggregate of some rows.
func (e *Evaluation) fold(call operators.AggCall, rows []Row, outer *Scope) (types.Value, error) {
	var inputs [][]types.Value
	for _, row := range rows {
		scope := &Scope{row, outer}
		if call.Filter != nil {
			if picked, err := e.Value(call.Filter, scope); err != nil {
				return types.Null, err
			} else if !picked.Bool() {
				continue
			}
		}
		args, err := e.Values(call.Args, scope)
		if err != nil {
			return types.Null, err
		}
		if !slices.ContainsFunc(args, types.Value.IsNull) {
			inputs = append(inputs, args)
		}
	}
	if call.Distinct {
		order := func(a, b []types.Value) int {
			for i, arg := range call.Args {
				if order := arg.Type.Compare(a[i], b[i]); order != 0 {
					return order
				}
			}
			return 0
		}
		slices.SortFunc(inputs, order)
		inputs = slices.CompactFunc(inputs, func(a, b []types.Value) bool { return order(a, b) == 0 })
	}
	if len(inputs) == 0 {
		return call.Func.Empty, nil
	}
	state := call.Func.New(call.Signature(e.Query))
	for _, args := range inputs {
		if err := state.Add(args); err != nil {
			return types.Null, err
		}
	}
	if err := e.step(len(inputs)); err != nil {
		return types.Null, err
	}
	return state.Result()
}
