package cardinality

import (
	"slices"

	"github.com/riffle/riffle/operators"
)

// Nothing is known of how long a recursion runs. As in PostgreSQL, its working table is taken to hold
// growth times the seed's rows, and its body to run that many times.
const growth = 10

func (r *relation) workingTable(*operators.WorkingTable) {
	r.rows *= growth
	r.define = r.spreading
}

func (r *relation) recursiveUnion(op *operators.RecursiveUnion) {
	r.rows = r.inputs[0].rows/growth + growth*r.inputs[1].rows
	r.define = func(id operators.ColID) *column {
		if !slices.Contains(op.Cols, id) {
			return nil
		}
		return r.spreading(id)
	}
}

// spreading describes a column whose later values have nothing to do with the seed's.
func (r *relation) spreading(operators.ColID) *column { return r.opaqueColumn(r.rows) }
