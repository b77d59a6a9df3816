package cardinality

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// relation is what the default estimator knows of a group.
type relation struct {
	*estimation
	// expr is nil for a group that another estimator described.
	expr   *memo.Expr
	props  *operators.Props
	rows   float64
	inputs []*relation
	// inputStorage spares up to two inputs an allocation.
	inputStorage [2]*relation
	joined       bool
	// height counts the relations on the longest way down, itself included.
	height int
	// largest is the size of the largest table below.
	largest float64
	// visible adds to its columns those that joins and partial aggregates below it read but do not give.
	visible operators.ColSet
	// equal has its classes, with any columns that partial aggregates hide.
	equal operators.Classes
	// fanouts and picks are those of its tables, and lift is the factor by which their correlations have changed its rows.
	fanouts []*fanout
	picks   []pick
	lift    float64
	// driver is the scan of its largest table, if only filters, joins and projections lie between. Tested
	// is the columns that its own conditions read, and runColumns is set for a scan.
	driver     *relation
	tested     operators.ColSet
	runColumns []runColumn

	// Partial aggregates are seen through: all above them is estimated as if they were absent, and
	// has its rows divided by fold. Grouped, unless empty, is the keys of one that still tell rows apart.
	folded  bool
	fold    float64
	grouped operators.ColSet

	// source is set when the relation has columns of its own rather than its inputs'.
	source *baseRelation
	// columns caches the columns that have been asked about, in the order of their ids.
	columns []*column
	// counted caches Distinct, which is asked of the same keys for each join that reads the relation.
	counted []countedCols
	// uniqueJoins is nil until it is asked for.
	uniqueJoins []uniqueJoin
	// define describes a column that the relation creates or changes, or returns nil.
	define func(id operators.ColID) *column
}

// baseRelation is a table, or a relation such as an aggregate that joins treat as one, under its filters.
type baseRelation struct {
	// rows are those that pass its filters, out of unfiltered.
	rows, unfiltered float64
	props            *operators.Props
	conds            operators.Conds
	// sample is set for a table.
	sample *sample
	// derived is set for an aggregate, and largest is then the size of the largest table below it.
	derived bool
	largest float64
	// groupsOf, if set, bounds the combinations of some of its columns, before its filters.
	groupsOf func(operators.ColSet) float64
}

// column describes a column as its source gives it.
type column struct {
	id     operators.ColID
	source *baseRelation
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
	// sample, if set, is the filtered table that it comes from, as the column of that ordinal. Unsampled
	// is set when it was narrowed by more than the sample shows.
	sample    *sample
	ordinal   int
	unsampled bool
	// mostRepeats, unless 0, is the most rows that grouping has left a value.
	mostRepeats float64
	// mean, unless 0, is that of a count or a sum, of which no more is known. Counts is set for the first.
	// Deviation, unless 0, is its standard deviation.
	mean, deviation float64
	counts          bool
	// padded is the share of rows that outer joins have filled with NULL, which nulls leaves out.
	padded float64
}

// These stand in for statistics that a table lacks.
const (
	unknownRows     = 1000
	unknownDistinct = 200
)

// cachedEvery is the number of levels at which relations cache their inputs' columns too, so that a
// lookup does not go all the way down a long chain of joins.
const cachedEvery = 8

func (r *relation) column(id operators.ColID) *column {
	if i, found := r.placeOf(id); found {
		return r.columns[i]
	}
	if r.define != nil {
		if c := r.define(id); c != nil {
			return r.remember(id, c)
		}
	}
	for _, input := range r.inputs {
		switch {
		case !input.props.Cols.Contains(id):
		case r.height%cachedEvery == 0:
			return r.remember(id, input.column(id))
		default:
			return input.column(id)
		}
	}
	for _, input := range r.inputs {
		if r.visible.Contains(id) && input.visible.Contains(id) {
			return input.column(id)
		}
	}
	return r.remember(id, r.opaqueColumn(r.rows))
}

func (r *relation) placeOf(id operators.ColID) (int, bool) {
	return slices.BinarySearchFunc(r.columns, id, func(c *column, id operators.ColID) int { return int(c.id - id) })
}

func (r *relation) remember(id operators.ColID, c *column) *column {
	at, _ := r.placeOf(id)
	c.id, r.columns = id, slices.Insert(r.columns, at, c)
	return c
}

// passOn makes the relation one that keeps some of an input's rows, with its columns as they are.
func (r *relation) passOn(input *relation) {
	r.visible = r.visible.Union(input.visible)
	r.fanouts = input.fanouts
	r.picks = input.picks
	r.lift = input.lift
	r.driver = input.driver
	r.fold, r.grouped, r.folded = input.fold, input.grouped, input.folded
	if r.folded {
		r.equal = input.equal
	}
}

// override gives the relation the rows that another estimator found.
func (r *relation) override(rows float64) {
	rows = min(max(rows, fewestRows), mostRows)
	if r.folded {
		r.fold *= r.rows / rows
	}
	r.rows = rows
}

// unfolded returns the rows that the relation would have without its partial aggregates.
func (r *relation) unfolded() float64 { return r.rows * r.fold }

// ownSource returns the relation as a source.
func (r *relation) ownSource() *baseRelation {
	if r.source == nil {
		rows := max(r.unfolded(), 1)
		r.source = &baseRelation{rows: rows, unfiltered: rows, props: r.props, largest: r.largest}
	}
	return r.source
}

// opaqueColumn is a column of this relation of which only the number of values is known.
func (r *relation) opaqueColumn(distinct float64) *column {
	distinct = max(min(distinct, r.unfolded()), 1)
	return &column{source: r.ownSource(), domain: distinct, distinct: distinct}
}

// adopt returns an input's column as one of this relation, which has some of its values.
func (r *relation) adopt(c *column) *column {
	adopted := *c
	adopted.source = r.ownSource()
	adopted.distinct = max(min(c.distinct, r.unfolded()), 1)
	return &adopted
}
