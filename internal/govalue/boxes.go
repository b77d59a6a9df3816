package govalue

import (
	"database/sql/driver"
	"slices"
	"time"
	"unsafe"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Boxes gives the rows of a vector as ToGo would. Putting a value in an interface takes an allocation,
// which is most of a driver's time. So the common types are converted into one array, which is never
// changed afterwards, and each interface points at its element.
type Boxes struct {
	v *vector.Vector
	// first is the box of row 0, and size is that of an element, or 0 if there is no array.
	first box
	size  int
}

// box is how the runtime lays out an empty interface that holds anything but a pointer.
type box struct{ typ, data unsafe.Pointer }

// NewBoxes converts a vector. A value that is kept keeps the whole array alive, so v should be short.
func NewBoxes(v *vector.Vector) Boxes {
	switch t := v.Type(); {
	case t.IsInteger():
		ints := make([]int64, v.Len())
		v.CopyInts(ints)
		return boxesOf(v, ints)
	case t.Kind == types.KindFloat64:
		return boxesOf(v, slices.Clone(vector.Data[float64](v)))
	case t.Kind == types.KindText:
		texts := make([]string, v.Len())
		for row := range texts {
			if !v.IsNull(row) {
				texts[row] = v.Text(row)
			}
		}
		return boxesOf(v, texts)
	case isInstant(t):
		times := make([]time.Time, v.Len())
		for row := range times {
			times[row] = time.UnixMicro(v.Int(row)).UTC()
		}
		return boxesOf(v, times)
	case t == types.Date:
		times := make([]time.Time, v.Len())
		for row := range times {
			times[row] = time.Unix(v.Int(row)*secondsPerDay, 0).UTC()
		}
		return boxesOf(v, times)
	}
	return Boxes{v: v}
}

func boxesOf[T int64 | float64 | string | time.Time](v *vector.Vector, elements []T) Boxes {
	var zero T
	var boxed driver.Value = zero
	typ := (*box)(unsafe.Pointer(&boxed)).typ
	return Boxes{v: v, first: box{typ, unsafe.Pointer(unsafe.SliceData(elements))}, size: int(unsafe.Sizeof(zero))}
}

// At returns the value of a row, which must be one of the vector's.
func (b *Boxes) At(row int) driver.Value {
	switch {
	case b.v.IsNull(row):
		return nil
	case b.size == 0:
		return ToGo(b.v.Type().Printable(b.v.Value(row)))
	}
	element := box{b.first.typ, unsafe.Add(b.first.data, row*b.size)}
	return *(*driver.Value)(unsafe.Pointer(&element))
}
