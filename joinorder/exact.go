package joinorder

import "math/bits"

// maxExact is the most relations that fit the one-word sets of the exact search.
const maxExact = 64

// dphyp visits each pair of connected sets that an edge links, every set after its subsets.
type dphyp struct {
	*planner
	neighbors []uint64
	// best is nil while pairs are only being counted.
	best map[uint64]*Plan
	// left is what remains of the budget.
	left int
}

// exact returns the cheapest plan, or nil when there are more pairs than the budget or no plan
// without a further cross product.
func (p *planner) exact(budget int) *Plan {
	if p.size > maxExact {
		return nil
	}
	d := &dphyp{planner: p, left: budget}
	for _, leaf := range p.leaves {
		d.neighbors = append(d.neighbors, leaf.neighbors.a)
	}
	// Counting costs far less than pricing, so a search that would not finish is never begun.
	d.run()
	if d.left < 0 {
		return nil
	}
	d.best = make(map[uint64]*Plan, min(budget-d.left, 1<<12)/2+p.size)
	d.left = budget
	for i, leaf := range p.leaves {
		d.best[1<<i] = leaf
	}
	d.run()
	return d.best[^uint64(0)>>(maxExact-p.size)]
}

func upTo(relation int) uint64 { return 1<<relation<<1 - 1 }

func (d *dphyp) run() {
	for i := d.size - 1; i >= 0; i-- {
		d.pairUp(1 << i)
		d.growFirst(1<<i, upTo(i))
	}
}

// neighborhood returns one relation, outside excluded, of each edge that leaves a set.
func (d *dphyp) neighborhood(set, excluded uint64) uint64 {
	excluded |= set
	var found uint64
	for rest := set; rest != 0; rest &= rest - 1 {
		found |= d.neighbors[bits.TrailingZeros64(rest)]
	}
	for _, e := range d.edges {
		if e.from.a&^set == 0 && e.to.a&excluded == 0 {
			found |= e.to.a & -e.to.a
		}
	}
	return found &^ excluded
}

// nextSubset steps through the subsets of mask in ascending order, and returns 0 after the last.
func nextSubset(subset, mask uint64) uint64 { return (subset - mask) & mask }

func (d *dphyp) growFirst(set, excluded uint64) {
	around := d.neighborhood(set, excluded)
	for more := nextSubset(0, around); more != 0 && d.left >= 0; more = nextSubset(more, around) {
		d.pairUp(set | more)
	}
	for more := nextSubset(0, around); more != 0 && d.left >= 0; more = nextSubset(more, around) {
		d.growFirst(set|more, excluded|around)
	}
}

// pairUp visits the sets that first can be joined with.
func (d *dphyp) pairUp(set uint64) {
	d.left--
	first := d.best[set]
	if first == nil && d.best != nil {
		return
	}
	excluded := set | upTo(bits.TrailingZeros64(set))
	around := d.neighborhood(set, excluded)
	for rest := around; rest != 0; {
		i := bits.Len64(rest) - 1
		rest &^= 1 << i
		d.visit(first, 1<<i)
		d.growSecond(first, 1<<i, excluded|around&upTo(i))
	}
}

func (d *dphyp) growSecond(first *Plan, set, excluded uint64) {
	around := d.neighborhood(set, excluded)
	for more := nextSubset(0, around); more != 0 && d.left >= 0; more = nextSubset(more, around) {
		d.visit(first, set|more)
	}
	for more := nextSubset(0, around); more != 0 && d.left >= 0; more = nextSubset(more, around) {
		d.growSecond(first, set|more, excluded|around)
	}
}

func (d *dphyp) visit(first *Plan, second uint64) {
	d.left--
	if first == nil {
		return
	}
	both := first.Relations.a | second
	known := d.best[both]
	if plan := d.improve(known, first, d.best[second]); plan != known {
		d.best[both] = plan
	}
}
