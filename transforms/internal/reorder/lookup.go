package reorder

import (
	"math"

	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/operators"
)

// remoteTable is a relation that is a connector's table.
type remoteTable struct {
	*access.Source
	// constant holds the columns that its filter gives one value.
	constant operators.ColSet
	// alone is the cost of reading it without a key from a join, which is infinite if it cannot be.
	alone float64
}

// findSources fills in b.sources, unless no relation is one.
func (b *block) findSources() {
	for i, r := range b.relations {
		found := access.Of(r.group)
		if found == nil {
			continue
		}
		s := &remoteTable{Source: found, constant: access.ColumnsOf(found.Parts(nil)), alone: access.ScanCost(found.Table.Table, r.size.Rows)}
		for _, key := range s.Keys(access.ColumnsOf(s.ListedParts())) {
			s.alone = min(s.alone, access.LookupCost(s.Table.Table, key, 1, 1))
		}
		if b.sources == nil {
			b.sources, b.nanosecond = make([]*remoteTable, len(b.relations)), b.ordering.Nanosecond()
		}
		b.sources[i] = s
	}
}

func (b *block) sourceAt(p *joinorder.Plan) *remoteTable {
	if p.Left != nil {
		return nil
	}
	return b.sources[p.Relation]
}

// withSources returns the cost of a join whose inputs may be sources, given its cost once both
// have been read. The enumerator counts nothing for a relation, so reading one is counted here.
func (b *block) withSources(join *joinorder.Plan, kind operators.JoinKind, cost float64) float64 {
	left, right := b.sourceAt(join.Left), b.sourceAt(join.Right)
	var readLeft, readRight float64
	if left != nil {
		readLeft = left.alone * b.nanosecond
	}
	if right != nil {
		readRight = right.alone * b.nanosecond
	}
	best := readLeft + readRight + cost
	if right != nil && kind != operators.Full {
		best = min(best, readLeft+b.lookupCost(join, right, join.Right, join.Left.Rows))
	}
	// The left input of a semi join can be looked up too, by the right's distinct keys.
	if left != nil && (kind == operators.Inner || kind == operators.Semi) {
		best = min(best, readRight+b.lookupCost(join, left, join.Left, join.Right.Rows))
	}
	return best
}

// lookupCost is infinite when the join supplies no key of the source at one of its inputs.
func (b *block) lookupCost(join *joinorder.Plan, s *remoteTable, input *joinorder.Plan, probes float64) float64 {
	bound := s.constant
	bind := func(cond *operators.Scalar) {
		if part, ok := access.PartOf(cond, s.Cols); ok {
			bound = bound.Add(part.Col)
		}
	}
	if join.Join != nil {
		e := b.joins[join.Join]
		_, on := access.Simplest(b.Query, e.Op.(operators.JoinLike), e.Inputs[0], e.Inputs[1])
		for _, cond := range on {
			bind(cond)
		}
	}
	conjuncts, classes := b.graph.Applied(join)
	for _, conjunct := range conjuncts {
		bind(b.conds[conjunct.ID])
	}
	for _, class := range classes {
		bound = bound.Union(columnsIn(class, input.Relations))
	}
	best, probes := math.Inf(1), max(probes, 1)
	for _, key := range s.Keys(bound) {
		best = min(best, access.LookupCost(s.Table.Table, key, probes, min(probes, access.StoredRows(s.Table.Table))))
	}
	return best * b.nanosecond
}
