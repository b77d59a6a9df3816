package reference

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/operators"
)

func recursiveUnion(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error) {
	op := node.Op.(*operators.RecursiveUnion)
	working, err := e.Rows(node.Inputs[0], outer)
	// given and counted have the working table's columns.
	var given, counted []Row
	for err == nil && len(working) > 0 {
		var added []Row
		for _, row := range working {
			if op.Distinct && countAgreeing(given, row, op.Seed) > 0 {
				continue
			}
			given, added = append(given, row), append(added, row)
			passes, err := e.Passes(op.Counted, &Scope{row, outer})
			if err != nil {
				return nil, err
			}
			if passes && op.Enough != operators.NoLimit {
				counted = append(counted, row)
			}
		}
		added = slices.DeleteFunc(added, func(row Row) bool {
			return op.Enough != operators.NoLimit && countAgreeing(counted, row, op.Partition) >= op.Enough
		})
		if len(added) == 0 {
			break
		}

		e.shared[op.ID] = added
		working, err = e.Rows(node.Inputs[1], outer)
		for i, row := range working {
			working[i] = row.renamed(op.Seed, op.Step)
		}
		if op.Distinct {
			// Looking for duplicates is work too.
			err = cmp.Or(err, e.step(len(working)*len(given)))
		}
	}
	for i, row := range given {
		given[i] = row.renamed(op.Cols, op.Seed)
	}
	return given, err
}

// countAgreeing counts the rows that agree with one on some columns.
func countAgreeing(rows []Row, with Row, cols operators.ColList) (count int64) {
	wanted := with.values(cols)
	for _, row := range rows {
		if equalRows(row.values(cols), wanted) {
			count++
		}
	}
	return count
}
