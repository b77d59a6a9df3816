package physical

import (
	"slices"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
)

// FilterSource is the trait of an operator that publishes runtime filters.
type FilterSource interface {
	// OfferFilters returns the filters that it could make.
	OfferFilters() []FilterOffer
	// WithFilters returns a copy that publishes those of its offers that reached a scan.
	WithFilters(filters RuntimeFilters) operators.Operator
}

// FilterOffer is a runtime filter that an operator could make for the scans below one of its inputs.
type FilterOffer struct {
	Input  int
	Filter operators.ColumnFilter
	// Key is the operator's own number for it, which comes back in RuntimeFilter.Key.
	Key int
}

// FilterTarget is the trait of an operator without inputs that can apply runtime filters to its rows.
type FilterTarget interface {
	// ApplyFilter returns a copy that also applies a filter.
	ApplyFilter(filter RuntimeFilter) operators.Operator
}

// ApplyFilter implements FilterTarget.
func (op *Scan) ApplyFilter(filter RuntimeFilter) operators.Operator {
	filtered := *op
	filtered.Filters = append(slices.Clip(op.Filters), filter)
	return &filtered
}

// OfferFilters implements FilterSource. There is one for each key that is a plain column of the probe side.
func (op *HashJoin) OfferFilters() (offers []FilterOffer) {
	if !op.DropsUnmatchedProbes() {
		return nil
	}
	// The residual sees only rows whose keys match, and a filter leaves those as they are.
	probe := Right - op.Build
	fragile := slices.ContainsFunc(op.Keys, func(key JoinKey) bool { return key.Left.CanFail() || key.Right.CanFail() })
	for i, key := range op.Keys {
		if col := key.Of(probe).AsColumn(); col != 0 && key.Nulls == NullsDiffer {
			offers = append(offers, FilterOffer{Input: int(probe), Filter: operators.ColumnFilter{Cols: operators.Cols(col), Fragile: fragile}, Key: i})
		}
	}
	return offers
}

// WithFilters implements FilterSource.
func (op *HashJoin) WithFilters(filters RuntimeFilters) operators.Operator {
	filtering := *op
	filtering.Filters = filters
	return &filtering
}

// OfferFilters implements FilterSource.
func (op *GroupJoin) OfferFilters() []FilterOffer { return op.HashJoin().OfferFilters() }

// WithFilters implements FilterSource.
func (op *GroupJoin) WithFilters(filters RuntimeFilters) operators.Operator {
	filtering := *op
	filtering.Filters = filters
	return &filtering
}

// OfferFilters implements FilterSource. Its filter is the worst first key that it could still keep.
func (op *TopN) OfferFilters() []FilterOffer {
	if op.Ordering.Empty() {
		return nil
	}
	return []FilterOffer{{Filter: operators.ColumnFilter{Cols: operators.Cols(op.Ordering[0].Col), KeepsNulls: true}}}
}

// WithFilters implements FilterSource.
func (op *TopN) WithFilters(filters RuntimeFilters) operators.Operator {
	filtering := *op
	filtering.Filters = filters
	return &filtering
}

// PassJoin is operators.FilterPasser's method for a join on some keys, which may be none. A filter on
// one side of a key also applies to the other.
func PassJoin(join Join, keys JoinKeys, filter operators.ColumnFilter, input int) (cols operators.ColSet) {
	kind, side := join.JoinFields().Kind, Side(input)
	if kind == operators.Full {
		return cols
	}
	if side == Right && kind != operators.Inner && kind != operators.Semi {
		// Dropping a right row changes what the join makes of the left rows that matched it.
		if filter.Fragile || operators.UsageOf(join).CanFail {
			return cols
		}
	}
	if kind.PassesFilter(filter, input) {
		cols = filter.Cols
	}
	if side == Left && kind != operators.Inner {
		return cols
	}
	for _, key := range keys {
		own, other := key.Of(side).AsColumn(), key.Of(Right-side).AsColumn()
		if key.Nulls == NullsDiffer && own != 0 && other != 0 && filter.Cols.Contains(other) {
			cols = cols.Add(own)
		}
	}
	return cols
}

// PassFilter implements operators.FilterPasser.
func (op *HashJoin) PassFilter(filter operators.ColumnFilter, input int) operators.ColSet {
	return PassJoin(op, op.Keys, filter, input)
}

// PassFilter implements operators.FilterPasser.
func (op *MergeJoin) PassFilter(filter operators.ColumnFilter, input int) operators.ColSet {
	return PassJoin(op, op.Keys, filter, input)
}

// PassFilter implements operators.FilterPasser.
func (op *NestedLoopJoin) PassFilter(filter operators.ColumnFilter, input int) operators.ColSet {
	return PassJoin(op, nil, filter, input)
}

// PassFilter implements operators.FilterPasser.
func (op *GroupJoin) PassFilter(filter operators.ColumnFilter, input int) operators.ColSet {
	if filter.Fragile {
		return operators.ColSet{}
	}
	// Each row of the build side is a group, so any value of one of its columns is the value.
	for _, call := range op.Aggs {
		if call.Func != builtin.AnyValue || call.Filter != nil || !filter.Cols.Contains(call.Col) {
			continue
		}
		source := call.Args[0].AsColumn()
		isBuildKey := slices.ContainsFunc(op.Keys, func(key JoinKey) bool { return key.Of(op.Build) == call.Args[0] })
		if source != 0 && (isBuildKey || Side(input) == op.Build) {
			filter.Cols = filter.Cols.Add(source)
		}
	}
	filter.Fragile = op.Aggs.Usage().CanFail
	return op.HashJoin().PassFilter(filter, input)
}

// PassFilter implements operators.FilterPasser.
func (op *LookupJoin) PassFilter(filter operators.ColumnFilter, _ int) operators.ColSet {
	return filter.Cols
}

// PassFilter implements operators.FilterPasser.
func (op *Filter) PassFilter(filter operators.ColumnFilter, _ int) operators.ColSet {
	return filter.Cols
}

// PassFilter implements operators.FilterPasser.
func (op *Sort) PassFilter(filter operators.ColumnFilter, _ int) operators.ColSet { return filter.Cols }

// PassFilter implements operators.FilterPasser.
func (op *Project) PassFilter(filter operators.ColumnFilter, _ int) operators.ColSet {
	return filter.Projected(op.Items)
}

// PassFilter implements operators.FilterPasser. The only input columns that an aggregate gives are
// those that its groups agree on, whether as keys or carried along.
func (op *HashAggregate) PassFilter(filter operators.ColumnFilter, _ int) operators.ColSet {
	return filter.Folded(filter.Cols)
}

// PassFilter implements operators.FilterPasser.
func (op *StreamAggregate) PassFilter(filter operators.ColumnFilter, _ int) operators.ColSet {
	return filter.Folded(filter.Cols)
}

// PassFilter implements operators.FilterPasser.
func (op *PartialAggregate) PassFilter(filter operators.ColumnFilter, _ int) operators.ColSet {
	return filter.Folded(filter.Cols)
}

// PassFilter implements operators.FilterPasser.
func (op *Window) PassFilter(filter operators.ColumnFilter, _ int) operators.ColSet {
	return filter.Folded(op.Partition)
}

// PassFilter implements operators.FilterPasser. Its own conditions would see the ranks in half a partition.
func (op *PartitionTopN) PassFilter(filter operators.ColumnFilter, _ int) operators.ColSet {
	filter.Fragile = filter.Fragile || operators.UsageOf(op).CanFail
	return filter.Folded(op.Partition)
}

// PassFilter implements operators.FilterPasser.
func (op *UnionAll) PassFilter(filter operators.ColumnFilter, input int) operators.ColSet {
	return filter.Renamed(op.Cols, op.Sources[input])
}

// PassFilter implements operators.FilterPasser.
func (op *CTEAnchor) PassFilter(filter operators.ColumnFilter, input int) operators.ColSet {
	return (&operators.CTEAnchor{}).PassFilter(filter, input)
}
