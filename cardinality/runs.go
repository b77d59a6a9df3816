package cardinality

import (
	"cmp"
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
)

// runs describes rows that are stored together and share values, as the items of one order share a customer and a date.
// They give fewer groups than as many independent rows would, and find fewer keys.
type runs struct {
	// length is the rows in a run of the table, and together those that a run which is left has in the relation.
	length, together float64
}

var noRuns = runs{1, 1}

// runColumn is a table's column whose values come in runs.
type runColumn struct {
	id     operators.ColID
	length float64
}

// findRuns lists such columns of a scan, longest runs first.
func (r *relation) findRuns(stats *catalog.Statistics) {
	for id := range r.props.Cols.All() {
		if ordinal := r.query.Column(id).Ordinal; ordinal < len(stats.Columns) && stats.Columns[ordinal].RunLength > 1 {
			r.runColumns = append(r.runColumns, runColumn{id, stats.Columns[ordinal].RunLength})
		}
	}
	slices.SortStableFunc(r.runColumns, func(a, b runColumn) int { return cmp.Compare(b.length, a.length) })
}

// runsOf returns the runs of the largest table within which some columns do not change.
func (r *relation) runsOf(cols operators.ColSet) runs {
	if r.driver == nil {
		return noRuns
	}
	var constant operators.ColSet
	length := 0.0
	for _, c := range r.driver.runColumns {
		// Runs of about one length are taken to be the same runs.
		if c.length < length/2 {
			break
		}
		constant = constant.Add(c.id)
		if length == 0 && cols.SubsetOf(r.props.Closure(constant)) {
			length = c.length
		}
	}
	if length == 0 {
		return noRuns
	}
	kept := r.keptOfRuns(constant)
	return runs{length, max(length*kept/-math.Expm1(length*math.Log1p(-min(kept, 1))), 1)}
}

// keptOfRuns returns the share of a run's rows that are left. A condition on columns that
// are constant in a run keeps all of it or none, and does not count.
func (r *relation) keptOfRuns(constant operators.ColSet) float64 {
	kept := 1.0
	for r != r.driver {
		input := r.inputs[slices.IndexFunc(r.inputs, func(input *relation) bool { return input.driver == r.driver })]
		if tested := r.tested.Intersect(input.props.Cols); !tested.SubsetOf(constant) && !tested.SubsetOf(input.props.Closure(constant)) {
			kept *= r.unfolded() / max(input.unfolded(), fewestRows)
		}
		r = input
	}
	return max(kept, fewestRows)
}
