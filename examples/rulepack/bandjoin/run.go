package bandjoin

import (
	"sort"
	"unsafe"

	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// run collects the right input, and then streams the left past it on many goroutines.
func run(t *engine.Task) error {
	op := t.Node.Op.(*BandJoin)
	right, err := t.Collect(1)
	if err != nil {
		return err
	}
	if err := t.Reserve(right.Len() * int(unsafe.Sizeof(types.Null))); err != nil {
		return err
	}
	// NULLs sort last, and match nothing.
	column, keys := right.Column(t.Slots(1, operators.Cols(op.Key))[0]), make([]types.Value, 0, right.Len())
	for i := 0; i < right.Len() && !column.IsNull(i); i++ {
		keys = append(keys, column.Value(i))
	}
	if len(keys) > 0 {
		publish(t, op, keys[0], keys[len(keys)-1])
	}
	paired := t.Node.Cols.Union(op.Residual.Cols())
	return t.Stream(0, func(emit engine.Emit) func(*vector.Batch) error {
		w := &worker{
			op: op, right: right, keys: keys, emit: emit,
			bounds:   eval.NewProgram(t.Input(t.Node.Inputs[0].Cols), op.Lower.Args[1], op.Upper.Args[1]),
			residual: eval.NewFilter(t.Input(paired), op.Residual),
			fromLeft: t.Slots(0, paired), fromRight: t.Slots(1, paired),
		}
		for slot, col := range paired.List() {
			if t.Node.Cols.Contains(col) {
				w.given = append(w.given, slot)
			}
		}
		return w.take
	})
}

// publish tells the left input's scans which bounds leave room for a match.
func publish(t *engine.Task, op *BandJoin, least, greatest types.Value) {
	keyType := t.Query.Column(op.Key).Type
	for _, filter := range op.Filters {
		if filter.Key == onLower {
			t.PublishRange(filter, keyType, types.Null, greatest)
		} else {
			t.PublishRange(filter, keyType, least, types.Null)
		}
	}
}

// worker is one goroutine's state.
type worker struct {
	op       *BandJoin
	right    *vector.Batch
	keys     []types.Value
	emit     engine.Emit
	bounds   *eval.Program
	residual *eval.Filter
	// fromLeft and fromRight place each column of a pair in the inputs, and given each of the output in a pair.
	fromLeft, fromRight, given []int

	leftRows, rightRows []int32
	pairs, out          vector.Batch
}

func (w *worker) take(left *vector.Batch) error {
	bounds, err := w.bounds.Eval(left)
	if err != nil {
		return err
	}
	for row := range left.Len() {
		if bounds[0].IsNull(row) || bounds[1].IsNull(row) {
			continue
		}
		from, to := w.first(w.op.Lower, bounds[0].Value(row), true), w.first(w.op.Upper, bounds[1].Value(row), false)
		for match := from; match < to; match++ {
			w.leftRows, w.rightRows = append(w.leftRows, int32(row)), append(w.rightRows, int32(match))
			if len(w.leftRows) == vector.BatchRows {
				if err := w.flush(left); err != nil {
					return err
				}
			}
		}
	}
	return w.flush(left)
}

// first returns the first key for which a comparison with bound comes out as wanted.
func (w *worker) first(comparison *operators.Scalar, bound types.Value, wanted bool) int {
	op, keyType := comparison.Op.(*operators.Compare).Op, comparison.Args[0].Type
	return sort.Search(len(w.keys), func(i int) bool { return op.Holds(keyType.Compare(w.keys[i], bound)) == wanted })
}

// flush gives those of the pairs so far that pass the residual condition.
func (w *worker) flush(left *vector.Batch) error {
	if len(w.leftRows) == 0 {
		return nil
	}
	w.pairs.Reset(len(w.leftRows), len(w.fromLeft))
	w.pairs.Take(left, w.fromLeft, w.leftRows)
	w.pairs.Take(w.right, w.fromRight, w.rightRows)
	w.leftRows, w.rightRows = w.leftRows[:0], w.rightRows[:0]
	passed, err := w.residual.Select(&w.pairs)
	if err != nil {
		return err
	}
	// Even an empty batch is given, since that is where a canceled query ends.
	w.out.Reset(len(passed), len(w.given))
	w.out.Take(&w.pairs, w.given, passed)
	return w.emit(&w.out)
}
