package vector

import (
	"unsafe"

	"github.com/riffle/riffle/internal/simd"
)

// A selection is a strictly ascending list of rows. The functions here write theirs to out, which has room
// for all of rows and may be rows itself.

// Count returns 1 for true and 0 for false, without a branch.
func Count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// SelectFlagged returns the rows whose flag equals want.
func SelectFlagged(flags []bool, want bool, rows, out []int32) []int32 {
	bytes := unsafe.Slice((*int8)(pointer(flags)), len(flags))
	return simd.SelectRange(bytes, simd.Range{Outside: want}, true, rows, out)
}

// SelectNotNull returns the rows of v that are not NULL. It returns rows itself when v has no NULL flags.
func SelectNotNull(v *Vector, rows, out []int32) []int32 {
	if v.nulls == nil {
		return rows
	}
	return SelectFlagged(v.nulls, false, rows, out)
}

// Subtract returns the rows that are not in the selection taken, which is a subset of them.
func Subtract(rows, taken, out []int32) []int32 {
	const fewRows = 64
	if len(taken) > 0 && len(rows) > fewRows && rows[len(rows)-1] < BatchRows {
		var flags [BatchRows]bool
		for _, row := range taken {
			flags[row] = true
		}
		return SelectFlagged(flags[:rows[len(rows)-1]+1], false, rows, out)
	}
	n, next, i := 0, 0, 0
	for ; next < len(taken); i++ {
		row := rows[i]
		same := Count(row == taken[next])
		out[n] = row
		n, next = n+1-same, next+same
	}
	return out[:n+copy(out[n:], rows[i:])]
}
