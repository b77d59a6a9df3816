package operators

import "github.com/riffle/riffle/catalog/builtin"

// Repeats implements Repeater.
func (*Scan) Repeats() Repetition { return Same }

// Repeats implements Repeater.
func (*Values) Repeats() Repetition { return Same }

// Repeats implements Repeater.
func (*Filter) Repeats() Repetition { return Same }

// Repeats implements Repeater.
func (*Project) Repeats() Repetition { return Same }

// Repeats implements Repeater.
func (*UnionAll) Repeats() Repetition { return Same }

// Repeats implements Repeater.
func (*CTEConsumer) Repeats() Repetition { return Same }

// Repeats implements Repeater. An aggregate that cannot be split may depend on the order of its rows.
func (op *Aggregate) Repeats() Repetition {
	repetition := Same
	for _, agg := range op.Aggs {
		if agg.Func.Split == nil || agg.Func == builtin.AnyValue {
			return MayDiffer
		}
		repetition = SameToRounding
	}
	return repetition
}
