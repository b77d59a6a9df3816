package reorder

import (
	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
)

// mostRounds bounds the batches for one block. Any join that the enumerator meets only later is asked about alone.
const mostRounds = 16

// rehearsal is a block's model that asks the estimator nothing, and collects the joins that it sizes.
type rehearsal struct {
	*block
	met []*memo.Group
}

// askInBatches runs the enumerator only to learn which joins it considers, and has those estimated
// together. It may consider others once it knows more, so that is repeated.
func (b *block) askInBatches() {
	for range mostRounds {
		own := *b
		own.sketches = map[joinorder.Set]*memo.Group{}
		own.ordering = new(*b.ordering)
		own.ordering.Reprice = nil // it would ask for estimates
		r := &rehearsal{block: &own}
		r.order(r)

		asked, err := b.ordering.Batcher.Prepare(r.met)
		if err != nil {
			panic(err)
		}
		if !asked {
			return
		}
	}
}

// Rows implements joinorder.Model.
func (r *rehearsal) Rows(join *joinorder.Plan) float64 {
	_, known := r.sketches[join.Relations]
	g := r.sketch(join)
	if !known {
		r.met = append(r.met, g)
	}
	return r.ordering.Batcher.Expect(g)
}
