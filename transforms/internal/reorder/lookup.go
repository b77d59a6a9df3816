package reorder

import (
	"math"

	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/internal/keyrange"
	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// searchable is a relation that is a table whose rows can be found by key: through a connector, through
// ordered indexes, or both.
type searchable struct {
	source  *access.Source
	indexed *keyrange.Table
	// constant holds the columns of a source that its filter gives one value.
	constant operators.ColSet
	// alone is the cost of reading it without a key from a join, which is infinite if it cannot be.
	alone float64
	// searches holds the cost of the best search of an index for one row, by the hash of the join's condition.
	searches map[operators.Hash]float64
}

// findSources fills in b.sources, unless no relation is searchable.
func (b *block) findSources() {
	for i, r := range b.relations {
		s := &searchable{source: access.Of(r.group), alone: math.Inf(1)}
		if b.ordering.Indexes != nil {
			s.indexed = keyrange.TableOf(r.group)
		}
		if s.source == nil && s.indexed == nil {
			continue
		}
		if s.source != nil {
			s.priceSource(r.size.Rows)
		}
		if s.indexed != nil {
			s.priceIndexes(b.ordering.Indexes())
		}
		if b.sources == nil {
			b.sources, b.nanosecond = make([]*searchable, len(b.relations)), b.ordering.Nanosecond()
		}
		b.sources[i] = s
	}
}

func (s *searchable) priceSource(rows float64) {
	table := s.source.Table.Table
	s.constant = access.ColumnsOf(s.source.Parts(nil))
	s.alone = access.ScanCost(table, rows)
	for _, key := range s.source.Keys(access.ColumnsOf(s.source.ListedParts())) {
		s.alone = min(s.alone, access.LookupCost(table, key, 1, 1))
	}
}

func (s *searchable) priceIndexes(costs memo.IndexCosts) {
	t := s.indexed
	s.searches = map[operators.Hash]float64{}
	if access.ScannedByEngine(t.Table) {
		s.alone = costs.Scan(&physical.Scan{Table: t.Table, Cols: t.Cols, Conds: t.Conds}, t.Rows)
	}
	for _, scan := range t.Scans() {
		s.alone = min(s.alone, costs.Search(scan, t.Rows))
	}
}

func (b *block) sourceAt(p *joinorder.Plan) *searchable {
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
		best = min(best, readLeft+b.findingCost(join, kind, right, join.Right, join.Left.Rows))
	}
	// The left input of a semi join can be looked up too, by the right's distinct keys.
	if left != nil && (kind == operators.Inner || kind == operators.Semi) {
		best = min(best, readRight+b.findingCost(join, operators.Inner, left, join.Left, join.Right.Rows))
	}
	return best
}

// findingCost returns the cost of finding the matches of some rows in s, which is one of a join's inputs. It is
// infinite when the join supplies no key.
func (b *block) findingCost(join *joinorder.Plan, kind operators.JoinKind, s *searchable, input *joinorder.Plan, probes float64) float64 {
	best, probes := math.Inf(1), max(probes, 1)
	if s.source != nil {
		best = b.lookupCost(join, s, input, probes)
	}
	if s.indexed != nil && b.Host().Joins(physical.IndexJoinDef, kind, physical.Right) {
		best = min(best, probes*b.searchCost(join, s))
	}
	return best * b.nanosecond
}

func (b *block) searchCost(join *joinorder.Plan, s *searchable) float64 {
	left, right := b.sketch(join.Left), b.sketch(join.Right)
	_, on := access.Simplest(b.Query, b.operator(join, left, right).(operators.JoinLike), left, right)
	best, known := s.searches[on.Hash(0)]
	if known {
		return best
	}
	best = math.Inf(1)
	for _, scan := range s.indexed.Probes(b.Host(), on) {
		best = min(best, b.ordering.Indexes().Search(scan, s.indexed.Rows))
	}
	s.searches[on.Hash(0)] = best
	return best
}

func (b *block) lookupCost(join *joinorder.Plan, s *searchable, input *joinorder.Plan, probes float64) float64 {
	bound := s.constant
	bind := func(cond *operators.Scalar) {
		if part, ok := access.PartOf(cond, s.source.Cols); ok {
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
	best, table := math.Inf(1), s.source.Table.Table
	for _, key := range s.source.Keys(bound) {
		best = min(best, access.LookupCost(table, key, probes, min(probes, access.StoredRows(table))))
	}
	return best
}
