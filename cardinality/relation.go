package cardinality

import (
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
)

// relation is what the default estimator knows of a group.
type relation struct {
	*estimation
	props  *operators.Props
	rows   float64
	inputs []*relation
	joined bool
	// source is set when the relation has columns of its own rather than its inputs'.
	source *source
	// columns caches the columns that have been asked about.
	columns []*column
	// agreements caches allEqual, which a join order asks for again and again.
	agreements map[operators.ColSet]float64
	// define describes a column that the relation creates or changes, or returns nil.
	define func(id operators.ColID) *column
}

// source is a table, or a relation such as an aggregate that joins treat as one, under its filters.
type source struct {
	// rows are those that pass its filters, out of unfiltered.
	rows, unfiltered float64
	props            *operators.Props
	conds            operators.Conds
	sample           *sample
	// derived is set for an aggregate.
	derived bool
}

// column describes a column as its source gives it.
type column struct {
	id     operators.ColID
	source *source
	// domain counts the values that the column draws from. Only a filter on the column itself
	// lowers it: one on another column thins the values out, but a join partner's are still spread
	// over all of them.
	domain float64
	// distinct counts the values present.
	distinct float64
	nulls    float64
	// stats is nil unless the column's values are distributed as those of a table's column.
	stats *catalog.ColumnStatistics
	// narrowed is set when a filter on the column has cut into the range that stats gives.
	narrowed bool
}

// These stand in for statistics that a table lacks.
const (
	unknownRows     = 1000
	unknownDistinct = 200
)

func (r *relation) column(id operators.ColID) *column {
	if i := slices.IndexFunc(r.columns, func(c *column) bool { return c.id == id }); i >= 0 {
		return r.columns[i]
	}
	if r.define != nil {
		if c := r.define(id); c != nil {
			c.id = id
			r.columns = append(r.columns, c)
			return c
		}
	}
	for _, input := range r.inputs {
		if input.props.Cols.Contains(id) {
			return input.column(id)
		}
	}
	// The right input of a semi join gives no columns, but a join order may ask about them.
	for _, input := range r.inputs {
		if r.joined && input.reads(id) {
			return input.column(id)
		}
	}
	c := r.opaqueColumn(r.rows)
	c.id = id
	r.columns = append(r.columns, c)
	return c
}

func (r *relation) reads(id operators.ColID) bool {
	return r.props.Cols.Contains(id) || r.joined && slices.ContainsFunc(r.inputs, func(input *relation) bool { return input.reads(id) })
}

// ownSource returns the relation as a source.
func (r *relation) ownSource() *source {
	if r.source == nil {
		rows := max(r.rows, 1)
		r.source = &source{rows: rows, unfiltered: rows, props: r.props}
	}
	return r.source
}

// opaqueColumn is a column of this relation of which only the number of values is known.
func (r *relation) opaqueColumn(distinct float64) *column {
	distinct = max(min(distinct, r.rows), 1)
	return &column{source: r.ownSource(), domain: distinct, distinct: distinct}
}

// adopt returns an input's column as one of this relation, which has some of its values.
func (r *relation) adopt(c *column) *column {
	adopted := *c
	adopted.source, adopted.distinct = r.ownSource(), max(min(c.distinct, r.rows), 1)
	return &adopted
}

// thin returns how many of some equally common values remain when a share of their rows is kept.
func thin(values, rows, kept float64) float64 {
	if kept >= rows {
		return values
	}
	return max(min(-values*math.Expm1(rows/values*math.Log1p(-kept/rows)), kept), 1)
}

// Distinct implements operators.EstimateDetail.
func (r *relation) Distinct(cols operators.ColSet) float64 {
	rows := max(r.rows, 1)
	if cols.Empty() {
		return 1
	}
	if r.props.IsKey(cols) {
		return rows
	}
	type share struct {
		source *source
		values float64
	}
	var shares []share
	for id := range r.props.Reduce(cols, operators.ColSet{}).All() {
		c := r.column(id)
		for equal := range r.props.Equal.Of(id).All() {
			if other := r.column(equal); other.distinct < c.distinct {
				c = other
			}
		}
		values := c.distinct + math.Ceil(c.nulls)
		if i := slices.IndexFunc(shares, func(s share) bool { return s.source == c.source }); i >= 0 {
			shares[i].values *= values
		} else {
			shares = append(shares, share{c.source, values})
		}
	}
	combinations := 1.0
	for _, s := range shares {
		combinations *= min(s.values, s.source.rows)
	}
	if len(shares) == 1 && rows <= shares[0].source.rows {
		return thin(combinations, shares[0].source.rows, rows)
	}
	return max(-combinations*math.Expm1(-rows/combinations), 1)
}
