package govalue

import (
	"time"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// ScanCommon is Assign for a row of a vector, given a pointer, with no reflection. It reports false, and does nothing, unless no cast is needed.
func ScanCommon(target any, v *vector.Vector, row int) bool {
	if v.IsNull(row) {
		return false
	}
	switch t := v.Type(); target := target.(type) {
	case *int64:
		return t.IsInteger() && put(target, v.Int(row))
	case *int:
		return t.IsInteger() && int64(int(v.Int(row))) == v.Int(row) && put(target, int(v.Int(row)))
	case *int32:
		return t.IsInteger() && int64(int32(v.Int(row))) == v.Int(row) && put(target, int32(v.Int(row)))
	case *float64:
		return t.Kind == types.KindFloat64 && put(target, vector.Data[float64](v)[row])
	case *string:
		return t.Kind == types.KindText && put(target, v.Text(row))
	case *bool:
		return t.Kind == types.KindBool && put(target, v.Int(row) != 0)
	case *time.Time:
		return isInstant(t) && put(target, time.UnixMicro(v.Int(row)).UTC())
	}
	return false
}

func isInstant(t types.Type) bool {
	return t.Kind == types.KindTimestamp || t.Kind == types.KindTimestampTZ
}

func put[T any](target *T, value T) bool {
	if target != nil {
		*target = value
	}
	return target != nil
}

// isRecent reports whether a time lies within a thousand years or so of 1970, and so is in range.
func isRecent(t time.Time) bool { return max(t.Unix(), -t.Unix()) < 1<<35 }
