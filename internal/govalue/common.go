package govalue

import (
	"database/sql/driver"
	"time"
	"unicode/utf8"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// These move values of the commonest types straight between Go and vectors, with no reflection and no types.Value between.

// ScanCommon is Assign for a row of a vector, given a pointer. It reports false, and does nothing, unless no cast is needed.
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

// At is ToGo for a row of a vector.
func At(v *vector.Vector, row int) driver.Value {
	switch t := v.Type(); {
	case v.IsNull(row):
		return nil
	case t.IsInteger():
		return v.Int(row)
	case t.Kind == types.KindFloat64:
		return vector.Data[float64](v)[row]
	case t.Kind == types.KindText:
		return v.Text(row)
	case isInstant(t):
		return time.UnixMicro(v.Int(row)).UTC()
	}
	return ToGo(v.Value(row))
}

// IsCommon reports whether AppendCommon can add a Go value to a column, for a session in a zone.
func IsCommon(given any, to types.Kind, zone *types.Zone) bool {
	switch given := given.(type) {
	case int:
		return to == types.KindInt64 || to == types.KindInt32 && int(int32(given)) == given
	case int64:
		return to == types.KindInt64
	case int32:
		return to == types.KindInt64 || to == types.KindInt32
	case float64:
		return to == types.KindFloat64
	case bool:
		return to == types.KindBool
	case string:
		return to == types.KindText && len(given) <= vector.MaxStringLength && utf8.ValidString(given)
	case time.Time:
		return isRecent(given) && (to == types.KindTimestampTZ || to == types.KindTimestamp && zone.IsUTC())
	}
	return given == nil
}

// isRecent reports whether a time lies within a thousand years or so of 1970, and so is in range.
func isRecent(t time.Time) bool { return max(t.Unix(), -t.Unix()) < 1<<35 }

// AppendCommon adds a value that IsCommon accepts.
func AppendCommon(builder *vector.Builder, given any) {
	switch given := given.(type) {
	case int:
		builder.AppendInt(int64(given))
	case int64:
		builder.AppendInt(given)
	case int32:
		builder.AppendInt(int64(given))
	case float64:
		builder.AppendFloat(given)
	case bool:
		builder.AppendInt(int64(vector.Count(given)))
	case string:
		builder.AppendText(given)
	case time.Time:
		builder.AppendInt(given.UnixMicro())
	default:
		builder.Append(types.Null)
	}
}
