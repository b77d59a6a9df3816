package reorder

import (
	"math"

	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/types"
)

// enumerate returns the order that a pack's enumerator or a hint gives the block, or else the built-in one's.
func (b *block) enumerate() *joinorder.Plan {
	if b.ordering.Batcher != nil {
		b.askInBatches()
	}
	if b.ordering.Enumerator == nil {
		return b.order(b)
	}

	relations := make([]*memo.Group, len(b.relations))
	for i, r := range b.relations {
		relations[i] = r.group
	}
	builtin := func() *joinorder.Plan { return b.order(b) }
	order := b.ordering.Enumerator(memo.JoinBlock{Relations: relations, Graph: b.graph, Model: b, Builtin: builtin})
	if order == nil {
		return b.order(b)
	}
	if order.Relations.Len() != len(relations) {
		panic(types.Errorf(types.InternalError, "the enumerator joined %d of %d relations", order.Relations.Len(), len(relations)))
	}
	return order
}

// order returns the best order. A source's key whose parts come from unrelated tables needs their cross product.
func (b *block) order(model joinorder.Model) *joinorder.Plan {
	best := b.graph.Order(model, b.ordering.CrossProducts)
	if math.IsInf(best.Cost, 1) && !b.ordering.CrossProducts {
		if crossed := b.graph.Order(model, true); !math.IsInf(crossed.Cost, 1) {
			return crossed
		}
	}
	return best
}
