// Package lift turns a function of Go values into both its row form and its kernel, so that it is written once
// and no row of a vector is boxed.
package lift

import (
	"errors"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Element is how a function sees a value. An int64 is a boolean, an integer, a date's days, microseconds, or the digits
// of a decimal that has few enough. A types.Number is any exact number, and as a decimal result must have its type's scale.
type Element interface {
	int64 | float64 | string | types.Number | types.Span
}

// ErrNull is returned by a function whose result is NULL.
var ErrNull = errors.New("the result is NULL")

// Form is a function that gives NULL for any NULL argument.
type Form struct {
	eval   func(args []types.Value, result types.Type) (types.Value, error)
	kernel func(call catalog.Call) catalog.Kernel
}

// Eval is the row form. No argument is NULL.
func (f Form) Eval(args []types.Value, result types.Type) (types.Value, error) {
	v, err := f.eval(args, result)
	if err != nil && errors.Is(err, ErrNull) {
		return types.Null, nil
	}
	return v, err
}

// Kernel returns a new kernel. It uses the call's Result and Check.
func (f Form) Kernel(call catalog.Call) catalog.Kernel { return f.kernel(call) }

// From returns the form that passes over the first few arguments.
func (f Form) From(first int) Form {
	return Form{
		eval: func(args []types.Value, result types.Type) (types.Value, error) { return f.eval(args[first:], result) },
		kernel: func(call catalog.Call) catalog.Kernel {
			kernel := f.kernel(call)
			return func(args []*vector.Vector) *vector.Vector { return kernel(args[first:]) }
		},
	}
}

// Swapped returns the form that takes its two arguments in the other order.
func (f Form) Swapped() Form {
	return Form{
		eval: func(args []types.Value, result types.Type) (types.Value, error) {
			return f.eval([]types.Value{args[1], args[0]}, result)
		},
		kernel: func(call catalog.Call) catalog.Kernel {
			kernel, swapped := f.kernel(call), make([]*vector.Vector, 2)
			return func(args []*vector.Vector) *vector.Vector {
				swapped[0], swapped[1] = args[1], args[0]
				return kernel(swapped)
			}
		},
	}
}

// After returns the form whose kernel first tries a quicker one, which may give nil.
func (f Form) After(quick func(catalog.Call) catalog.Kernel) Form {
	general := f.kernel
	f.kernel = func(call catalog.Call) catalog.Kernel {
		first, second := quick(call), general(call)
		return func(args []*vector.Vector) *vector.Vector {
			if v := first(args); v != nil {
				return v
			}
			return second(args)
		}
	}
	return f
}

// Loop1 is for a function so cheap that a call for each row would count. It fills out, which is as long as its
// argument, and may see the arbitrary elements of NULL rows.
func Loop1[A, R Element](loop func(out []R, a []A) error) Form {
	return Form{
		eval: func(args []types.Value, result types.Type) (types.Value, error) {
			out := make([]R, 1)
			err := loop(out, []A{unbox[A](args[0])})
			return box(out[0], result), err
		},
		kernel: func(call catalog.Call) catalog.Kernel {
			var first reader[A]
			w := writer[R]{result: call.Result}
			return func(args []*vector.Vector) *vector.Vector {
				defer first.release()
				a := first.read(args[0])
				if a == nil || loop(w.start(args[:1]), a) != nil {
					return nil
				}
				return w.finish(args[0])
			}
		},
	}
}

// Loop2 is Loop1 for two arguments.
func Loop2[A, B, R Element](loop func(out []R, a []A, b []B) error) Form {
	return Form{
		eval: func(args []types.Value, result types.Type) (types.Value, error) {
			out := make([]R, 1)
			err := loop(out, []A{unbox[A](args[0])}, []B{unbox[B](args[1])})
			return box(out[0], result), err
		},
		kernel: func(call catalog.Call) catalog.Kernel {
			var first reader[A]
			var second reader[B]
			w := writer[R]{result: call.Result}
			return func(args []*vector.Vector) *vector.Vector {
				defer first.release()
				defer second.release()
				a, b := first.read(args[0]), second.read(args[1])
				if a == nil || b == nil || loop(w.start(args[:2]), a, b) != nil {
					return nil
				}
				return w.finish(args[0])
			}
		},
	}
}

// Total1 lifts a function that is quick and cannot fail.
func Total1[A, R Element](f func(A) R) Form {
	form := Loop1(func(out []R, a []A) error {
		for i, x := range a[:len(out)] {
			out[i] = f(x)
		}
		return nil
	})
	form.eval = func(args []types.Value, result types.Type) (types.Value, error) {
		return box(f(unbox[A](args[0])), result), nil
	}
	return form
}

// Total2 is Total1 for two arguments.
func Total2[A, B, R Element](f func(A, B) R) Form {
	form := Loop2(func(out []R, a []A, b []B) error {
		for i, x := range a[:len(out)] {
			out[i] = f(x, b[i])
		}
		return nil
	})
	form.eval = func(args []types.Value, result types.Type) (types.Value, error) {
		return box(f(unbox[A](args[0]), unbox[B](args[1])), result), nil
	}
	return form
}

// Partial1 lifts a function that can fail, or give ErrNull. It sees no NULL row.
func Partial1[A, R Element](f func(A) (R, error)) Form {
	return Form{
		eval: func(args []types.Value, result types.Type) (types.Value, error) {
			r, err := f(unbox[A](args[0]))
			return box(r, result), err
		},
		kernel: func(call catalog.Call) catalog.Kernel {
			var first reader[A]
			w := writer[R]{result: call.Result}
			return func(args []*vector.Vector) *vector.Vector {
				defer first.release()
				a := first.read(args[0])
				if a == nil {
					return nil
				}
				out := w.start(args[:1])
				for _, row := range w.live() {
					var err error
					out[row], err = f(a[row])
					if (err != nil || row%checkedRows == 0) && !w.goesOn(row, err, call.Check) {
						return nil
					}
				}
				return w.finish(args[0])
			}
		},
	}
}

// Partial2 is Partial1 for two arguments.
func Partial2[A, B, R Element](f func(A, B) (R, error)) Form {
	return Form{
		eval: func(args []types.Value, result types.Type) (types.Value, error) {
			r, err := f(unbox[A](args[0]), unbox[B](args[1]))
			return box(r, result), err
		},
		kernel: func(call catalog.Call) catalog.Kernel {
			var first reader[A]
			var second reader[B]
			w := writer[R]{result: call.Result}
			return func(args []*vector.Vector) *vector.Vector {
				defer first.release()
				defer second.release()
				a, b := first.read(args[0]), second.read(args[1])
				if a == nil || b == nil {
					return nil
				}
				out := w.start(args[:2])
				for _, row := range w.live() {
					var err error
					out[row], err = f(a[row], b[row])
					if (err != nil || row%checkedRows == 0) && !w.goesOn(row, err, call.Check) {
						return nil
					}
				}
				return w.finish(args[0])
			}
		},
	}
}

// Partial3 is Partial1 for three arguments.
func Partial3[A, B, C, R Element](f func(A, B, C) (R, error)) Form {
	return Form{
		eval: func(args []types.Value, result types.Type) (types.Value, error) {
			r, err := f(unbox[A](args[0]), unbox[B](args[1]), unbox[C](args[2]))
			return box(r, result), err
		},
		kernel: func(call catalog.Call) catalog.Kernel {
			var first reader[A]
			var second reader[B]
			var third reader[C]
			w := writer[R]{result: call.Result}
			return func(args []*vector.Vector) *vector.Vector {
				defer first.release()
				defer second.release()
				defer third.release()
				a, b, c := first.read(args[0]), second.read(args[1]), third.read(args[2])
				if a == nil || b == nil || c == nil {
					return nil
				}
				out := w.start(args[:3])
				for _, row := range w.live() {
					var err error
					out[row], err = f(a[row], b[row], c[row])
					if (err != nil || row%checkedRows == 0) && !w.goesOn(row, err, call.Check) {
						return nil
					}
				}
				return w.finish(args[0])
			}
		},
	}
}

// PartialN is Partial1 for that many arguments, all seen alike.
func PartialN[A, R Element](arity int, f func(args []A) (R, error)) Form {
	return Form{
		eval: func(args []types.Value, result types.Type) (types.Value, error) {
			values := make([]A, arity)
			for i := range values {
				values[i] = unbox[A](args[i])
			}
			r, err := f(values)
			return box(r, result), err
		},
		kernel: func(call catalog.Call) catalog.Kernel {
			if arity == 0 {
				return nil
			}
			readers, columns, values := make([]reader[A], arity), make([][]A, arity), make([]A, arity)
			w := writer[R]{result: call.Result}
			return func(args []*vector.Vector) *vector.Vector {
				for i := range columns {
					defer readers[i].release()
					columns[i] = readers[i].read(args[i])
					if columns[i] == nil {
						return nil
					}
				}
				out := w.start(args[:arity])
				for _, row := range w.live() {
					for i, column := range columns {
						values[i] = column[row]
					}
					var err error
					out[row], err = f(values)
					if (err != nil || row%checkedRows == 0) && !w.goesOn(row, err, call.Check) {
						return nil
					}
				}
				return w.finish(args[0])
			}
		},
	}
}
