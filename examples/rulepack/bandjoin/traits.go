package bandjoin

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// PassFilter implements operators.FilterPasser, so that runtime filters from above reach its inputs.
func (op *BandJoin) PassFilter(filter operators.ColumnFilter, input int) operators.ColSet {
	return physical.PassJoin(op, nil, filter, input)
}

// The operator's own filters, by the bound that each tests.
const (
	onLower = iota
	onUpper
)

// OfferFilters implements physical.FilterSource. A left row has no match if its lower bound is above
// every key, or its upper bound below. A scan can test a bound that is a plain column.
func (op *BandJoin) OfferFilters() (offers []physical.FilterOffer) {
	for key, limit := range []*operators.Scalar{onLower: op.Lower, onUpper: op.Upper} {
		if col := limit.Args[1].AsColumn(); col != 0 {
			offers = append(offers, physical.FilterOffer{Input: 0, Filter: operators.ColumnFilter{Cols: operators.Cols(col)}, Key: key})
		}
	}
	return offers
}

// WithFilters implements physical.FilterSource.
func (op *BandJoin) WithFilters(filters physical.RuntimeFilters) operators.Operator {
	filtering := *op
	filtering.Filters = filters
	return &filtering
}

// PipelinedInput implements physical.Pipeliner, so that a recursive query sets the join up once.
func (*BandJoin) PipelinedInput() int { return 0 }

// LogicalForm implements operators.Shorthand, for plan-to-SQL.
func (op *BandJoin) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.InnerJoin{On: operators.NewConds(op.Lower, op.Upper).And(op.Residual)}, inputs...)
}
