package trial

import (
	"reflect"
	"slices"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators"
)

// The reference evaluator breaks a tie the same way each time, and an engine need not. So two copies
// of a limit may keep different rows, and give a result that no one choice does.

// tiesOf returns the columns on which rows tie, if an operator may choose among them.
func tiesOf(op operators.Operator) (operators.ColSet, bool) {
	switch op := op.(type) {
	case *operators.Limit:
		return op.Ordering.Cols(), true
	case *operators.LimitJoin:
		return op.Ordering.Cols(), true
	case *operators.Window:
		return op.Partition.Union(op.Ordering.Cols()), true
	case *operators.Aggregate:
		return op.Keys, slices.ContainsFunc(op.Aggs, dependsOnOrder)
	case *operators.PartialAggregate:
		return op.Keys, slices.ContainsFunc(op.Aggs, dependsOnOrder)
	}
	return operators.ColSet{}, false
}

func dependsOnOrder(agg operators.AggCall) bool {
	return agg.Func == builtin.AnyValue || agg.Func.Name == "string_agg"
}

// shuffle gives the rows that agree on its keys in an order that the tosses decide.
type shuffle struct{ operators.Aggregate }

var shuffleDef = &operators.Def{Name: "Shuffle", Sort: operators.LogicalSort}

func (*shuffle) Def() *operators.Def { return shuffleDef }

func withShuffles(q *operators.Query, node *operators.Node) *operators.Node {
	// A shorthand may stand for an operator that chooses.
	if shorthand, ok := node.Op.(operators.Shorthand); ok {
		return withShuffles(q, shorthand.LogicalForm(q, slices.Clone(node.Inputs)))
	}
	mapped := operators.NewNode(node.Op)
	for _, input := range node.Inputs {
		input = withShuffles(q, input)
		if keys, chooses := tiesOf(node.Op); chooses {
			input = operators.NewNode(&shuffle{operators.Aggregate{Keys: keys}}, input)
		}
		mapped.Inputs = append(mapped.Inputs, input)
	}
	return mapped
}

// shuffle moves each row ahead of one tie after another, for as long as the coin says so.
func (o *oracle) shuffle(e *reference.Evaluation, node *operators.Node, outer *reference.Scope) ([]reference.Row, error) {
	keys := node.Op.(*shuffle).Keys.List()
	differ := func(a, b reference.Row) bool {
		return slices.ContainsFunc(keys, func(key operators.ColID) bool {
			x, y := a.Get(key), b.Get(key)
			return x.IsNull() != y.IsNull() || !x.IsNull() && e.Query.Column(key).Type.Compare(x, y) != 0
		})
	}
	rows, err := e.Rows(node.Inputs[0], outer)
	for at := range rows {
		for before, moves := at-1, true; before >= 0 && moves && err == nil; before-- {
			if differ(rows[before], rows[at]) {
				continue
			}
			moves, err = o.draw()
			if moves {
				rows[before], rows[at], at = rows[at], rows[before], before
			}
		}
	}
	return rows, err
}

// possible returns each result that some order of ties gives a plan, or nil if it may fail.
func (o *oracle) possible(q *operators.Query, plan *operators.Node) (all []outcome) {
	for one := range o.eachDraw(q, withShuffles(q, plan)) {
		if one.failed() {
			return nil
		}
		// How likely each is does not matter.
		one.ways = 0
		if !slices.ContainsFunc(all, func(known outcome) bool { return reflect.DeepEqual(known.Result, one.Result) }) {
			all = append(all, one)
		}
	}
	return all
}

// differsInTies looks for a result of a plan that the query has under no order of its ties.
func (x *comparison) differsInTies() *difference {
	want := x.oracle.possible(x.q, x.written)
	if want == nil {
		return nil
	}
	x.compared++
	if x.physical != nil {
		got := []outcome{x.execute(x.physical)}
		got[0].ways = 0
		if !x.allows(want, got) {
			return &difference{want: want, got: got}
		}
	}
	for i, plan := range x.rewritten {
		for _, got := range x.oracle.possible(x.q, plan) {
			if !x.agree(want, []outcome{got}) {
				return &difference{x.logical[i], want, []outcome{got}}
			}
		}
	}
	return nil
}
