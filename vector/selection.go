package vector

// A selection is an ascending list of rows. The functions here write theirs to out, which has room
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
	n := 0
	for _, row := range rows {
		out[n] = row
		n += Count(flags[row] == want)
	}
	return out[:n]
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
	n, next, i := 0, 0, 0
	for ; next < len(taken); i++ {
		row := rows[i]
		same := Count(row == taken[next])
		out[n] = row
		n, next = n+1-same, next+same
	}
	return out[:n+copy(out[n:], rows[i:])]
}

// SelectBetween returns the rows of an integer encoding whose elements are from lo to hi. It ignores
// NULL flags, and returns rows itself when the bounds show that all are.
func SelectBetween(v *Vector, lo, hi int64, rows, out []int32) []int32 {
	if lo, hi = max(lo, v.lo), min(hi, v.hi); lo > hi {
		return rows[:0]
	} else if lo == v.lo && hi == v.hi {
		return rows
	}
	n := 0
	for _, row := range rows {
		out[n] = row
		n += Count(uint64(v.Int(int(row))-lo) <= uint64(hi-lo))
	}
	return out[:n]
}
