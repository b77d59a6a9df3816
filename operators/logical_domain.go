package operators

import "slices"

// PerDomain implements Partitioner.
func (op *Filter) PerDomain(_ *Query, domains []ColList) (Operator, ColList) { return op, domains[0] }

// PerDomain implements Partitioner.
func (op *Project) PerDomain(_ *Query, domains []ColList) (Operator, ColList) { return op, domains[0] }

// PerDomain implements Partitioner.
func (op *Trim) PerDomain(_ *Query, domains []ColList) (Operator, ColList) {
	return &Trim{Cols: op.Cols.Union(domains[0].Set())}, domains[0]
}

// PerDomain implements Partitioner.
func (op *Window) PerDomain(_ *Query, domains []ColList) (Operator, ColList) {
	return &Window{Partition: op.Partition.Union(domains[0].Set()), Ordering: op.Ordering, Calls: op.Calls}, domains[0]
}

// PerDomain implements Partitioner.
func (op *UnionAll) PerDomain(q *Query, domains []ColList) (Operator, ColList) {
	domain, sources := q.Twins(domains[0]), make(ColLists, len(domains))
	for i := range sources {
		sources[i] = slices.Concat(op.Sources[i], domains[i])
	}
	return &UnionAll{Cols: slices.Concat(op.Cols, domain), Sources: sources}, domain
}
