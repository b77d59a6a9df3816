// Package sift runs the selections of package simd on vectors of any integer encoding. Each ignores
// NULL flags, and returns its rows themselves where the vector's bounds show that all pass.
package sift

import (
	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/vector"
)

// Range selects the rows whose elements are in a range.
func Range(v *vector.Vector, r simd.Range, rows, out []int32) []int32 {
	least, greatest := v.Bounds()
	r.Lo, r.Hi = max(r.Lo, least), min(r.Hi, greatest)
	if none, all := r.Lo > r.Hi, r.Lo == least && r.Hi == greatest; none || all {
		if all != r.Outside {
			return rows
		}
		return rows[:0]
	}
	switch prefetch(v, rows); v.Encoding() {
	case vector.Int8:
		return simd.SelectRange(vector.Data[int8](v), r, least >= 0, rows, out)
	case vector.Int16:
		return simd.SelectRange(vector.Data[int16](v), r, least >= 0, rows, out)
	case vector.Int32:
		return simd.SelectRange(vector.Data[int32](v), r, least >= 0, rows, out)
	default:
		return simd.SelectRange(vector.Data[int64](v), r, least >= 0, rows, out)
	}
}

// predictableShare is how much of a vector's range a set must span for a check of its ends to be predictable.
const predictableShare = 0.95

// Members selects the rows whose elements are in a set, whose words have no bit set for a value over hi.
func Members(v *vector.Vector, set simd.Bitmap, hi int64, rows, out []int32) []int32 {
	least, greatest := v.Bounds()
	if greatest < set.Lo || least > hi {
		return rows[:len(rows)*vector.Count(set.Outside)]
	}
	mostlyInside := float64(min(hi, greatest))-float64(max(set.Lo, least)) >= predictableShare*(float64(greatest)-float64(least))
	switch prefetch(v, rows); v.Encoding() {
	case vector.Int8:
		return simd.SelectMembers(vector.Data[int8](v), set, mostlyInside, rows, out)
	case vector.Int16:
		return simd.SelectMembers(vector.Data[int16](v), set, mostlyInside, rows, out)
	case vector.Int32:
		return simd.SelectMembers(vector.Data[int32](v), set, mostlyInside, rows, out)
	default:
		return simd.SelectMembers(vector.Data[int64](v), set, mostlyInside, rows, out)
	}
}

func prefetch(v *vector.Vector, rows []int32) {
	if len(rows) == v.Len() {
		v.Prefetch()
	}
}
