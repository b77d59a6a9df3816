package reorder

import (
	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/types"
)

// enumerated returns the order that a pack's enumerator or a hint gives the block, or the one
// for an estimator that is asked in batches. Otherwise it returns nil.
func (b *block) enumerated() *joinorder.Plan {
	if b.Config().Prepare == nil {
		return b.delegated(b)
	}
	model := b.batch()
	if order := b.delegated(model); order != nil {
		return order
	}
	return b.graph.Order(model, b.Config().CrossProducts)
}

func (b *block) delegated(model joinorder.Model) *joinorder.Plan {
	enumerator := b.Config().Enumerator
	if enumerator == nil {
		return nil
	}
	relations := make([]*memo.Group, len(b.relations))
	for i, r := range b.relations {
		relations[i] = r.group
	}
	order := enumerator(memo.JoinBlock{Relations: relations, Graph: b.graph, Model: model})
	if order != nil && order.Relations.Len() != len(relations) {
		panic(types.Errorf(types.InternalError, "the enumerator joined %d of %d relations", order.Relations.Len(), len(relations)))
	}
	return order
}
