package lift

import (
	"unsafe"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Texts makes a vector of strings that are appended one after another. A row that is not set is empty.
type Texts struct {
	out     vector.Buffer
	extents []vector.Extent
	bytes   []byte
}

// Start begins a vector. It has new bytes, since those of strings are never overwritten, with the room that the last one took.
func (t *Texts) Start(of types.Type, rows int) {
	// A few long rows say little of a whole batch.
	mostRoom := max(1<<20, 2*len(t.bytes))
	room := min((len(t.bytes)+len(t.bytes)/16)*rows/max(len(t.extents), 1), mostRoom)
	t.extents, t.bytes = vector.Reserve[vector.Extent](&t.out, of, vector.Extents, rows), nil
	t.bytes = make([]byte, 0, room)
	clear(t.extents)
}

// Bytes returns the bytes so far, for the next row's to be appended to.
func (t *Texts) Bytes() []byte { return t.bytes }

// Set gives a row what has been appended to Bytes.
func (t *Texts) Set(row int32, longer []byte) {
	t.extents[row] = vector.NewExtent(len(t.bytes), len(longer)-len(t.bytes))
	t.bytes = longer
}

// Finish returns the vector, which is valid until the next Start.
func (t *Texts) Finish(nulls []bool) *vector.Vector { return t.out.FinishExtents(t.bytes, nulls) }

// Append1 lifts a function that appends its result's bytes. It sees no NULL row.
func Append1[A Element](f func(text []byte, a A) ([]byte, error)) Form {
	return appending(1, func(args []types.Value) ([]byte, error) { return f(nil, unbox[A](args[0])) }, func() binder {
		var first reader[A]
		var a []A
		return binder{
			bind: func(args []*vector.Vector) bool {
				a = first.read(args[0])
				return a != nil
			},
			row:      func(text []byte, row int32) ([]byte, error) { return f(text, a[row]) },
			releases: []func(){first.release},
		}
	})
}

// Append2 is Append1 for two arguments.
func Append2[A, B Element](f func(text []byte, a A, b B) ([]byte, error)) Form {
	return appending(2, func(args []types.Value) ([]byte, error) { return f(nil, unbox[A](args[0]), unbox[B](args[1])) }, func() binder {
		var first reader[A]
		var second reader[B]
		var a []A
		var b []B
		return binder{
			bind: func(args []*vector.Vector) bool {
				a, b = first.read(args[0]), second.read(args[1])
				return a != nil && b != nil
			},
			row:      func(text []byte, row int32) ([]byte, error) { return f(text, a[row], b[row]) },
			releases: []func(){first.release, second.release},
		}
	})
}

// Append3 is Append1 for three arguments.
func Append3[A, B, C Element](f func(text []byte, a A, b B, c C) ([]byte, error)) Form {
	eval := func(args []types.Value) ([]byte, error) {
		return f(nil, unbox[A](args[0]), unbox[B](args[1]), unbox[C](args[2]))
	}
	return appending(3, eval, func() binder {
		var first reader[A]
		var second reader[B]
		var third reader[C]
		var a []A
		var b []B
		var c []C
		return binder{
			bind: func(args []*vector.Vector) bool {
				a, b, c = first.read(args[0]), second.read(args[1]), third.read(args[2])
				return a != nil && b != nil && c != nil
			},
			row:      func(text []byte, row int32) ([]byte, error) { return f(text, a[row], b[row], c[row]) },
			releases: []func(){first.release, second.release, third.release},
		}
	})
}

// binder reads a batch's arguments, and then appends the result of any row.
type binder struct {
	bind     func(args []*vector.Vector) bool
	row      func(text []byte, row int32) ([]byte, error)
	releases []func()
}

func appending(arity int, eval func([]types.Value) ([]byte, error), newBinder func() binder) Form {
	return Form{
		eval: func(args []types.Value, result types.Type) (types.Value, error) {
			text, err := eval(args)
			return result.FromBytes(unsafe.String(unsafe.SliceData(text), len(text))), err
		},
		kernel: func(call catalog.Call) catalog.Kernel {
			b := newBinder()
			var r rows
			var out Texts
			return func(args []*vector.Vector) *vector.Vector {
				for _, release := range b.releases {
					defer release()
				}
				if !b.bind(args) {
					return nil
				}
				r.begin(args[:arity])
				out.Start(call.Result, r.count)
				for _, row := range r.live() {
					text, err := b.row(out.bytes, row)
					if err == nil {
						out.Set(row, text)
					}
					if (err != nil || row%checkedRows == 0) && !r.goesOn(row, err, call.Check) {
						return nil
					}
				}
				return out.Finish(r.nulls)
			}
		},
	}
}
