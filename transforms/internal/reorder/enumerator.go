package reorder

import (
	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/types"
)

// enumerated returns the order that a pack's enumerator or a hint gives the block, or nil.
func (b *block) enumerated() *joinorder.Plan {
	enumerator := b.Config().Enumerator
	if enumerator == nil {
		return nil
	}
	relations := make([]*memo.Group, len(b.relations))
	for i, r := range b.relations {
		relations[i] = r.group
	}
	order := enumerator(memo.JoinBlock{Relations: relations, Graph: b.graph, Model: b})
	if order != nil && order.Relations.Len() != len(relations) {
		panic(types.Errorf(types.InternalError, "the enumerator joined %d of %d relations", order.Relations.Len(), len(relations)))
	}
	return order
}
