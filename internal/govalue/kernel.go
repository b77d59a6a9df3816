package govalue

import (
	"slices"
	"unicode/utf8"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Reflection takes hundreds of nanoseconds a call. So the commonest signatures are recognized by type
// assertions, which generic functions spell out for each combination of these types.
type (
	argument interface{ int | int64 | float64 | string }
	outcome  interface{ argument | bool }
)

// NewKernel makes a kernel for one goroutine.
type NewKernel = func(catalog.Call) catalog.Kernel

// KernelOf returns the kernel of a Go function of one or two arguments of the commonest types, or else nil.
func KernelOf(function any) NewKernel {
	return first(function, returning[int], returning[int64], returning[float64], returning[string], returning[bool])
}

func first(function any, candidates ...func(any) NewKernel) NewKernel {
	for _, candidate := range candidates {
		if kernel := candidate(function); kernel != nil {
			return kernel
		}
	}
	return nil
}

func returning[R outcome](function any) NewKernel {
	return first(function, taking[R, int], taking[R, int64], taking[R, float64], taking[R, string])
}

func taking[R outcome, A argument](function any) NewKernel {
	switch f := function.(type) {
	case func(A) R:
		return unary(func(a A) (R, error) { return f(a), nil })
	case func(A) (R, error):
		return unary(f)
	}
	return first(function, takingTwo[R, A, int], takingTwo[R, A, int64], takingTwo[R, A, float64], takingTwo[R, A, string])
}

func takingTwo[R outcome, A, B argument](function any) NewKernel {
	switch f := function.(type) {
	case func(A, B) R:
		return binary(func(a A, b B) (R, error) { return f(a, b), nil })
	case func(A, B) (R, error):
		return binary(f)
	}
	return nil
}

func unary[R outcome, A argument](f func(A) (R, error)) NewKernel {
	return func(call catalog.Call) catalog.Kernel {
		var in reader[A]
		out := writer[R]{check: call.Check}
		return func(args []*vector.Vector) *vector.Vector {
			a := in.read(args[0])
			return out.fill(args, func(row int) (R, error) { return f(a[row]) })
		}
	}
}

func binary[R outcome, A, B argument](f func(A, B) (R, error)) NewKernel {
	return func(call catalog.Call) catalog.Kernel {
		var left reader[A]
		var right reader[B]
		out := writer[R]{check: call.Check}
		return func(args []*vector.Vector) *vector.Vector {
			a, b := left.read(args[0]), right.read(args[1])
			return out.fill(args, func(row int) (R, error) { return f(a[row], b[row]) })
		}
	}
}

// reader gives a vector's values as Go's. Those of NULLs are arbitrary.
type reader[A argument] struct {
	buffer vector.Buffer
	values []A
}

func (r *reader[A]) read(v *vector.Vector) []A {
	r.values = slices.Grow(r.values[:0], v.Len())[:v.Len()]
	switch values := any(r.values).(type) {
	case []int64:
		copy(values, r.buffer.Ints(v))
	case []float64:
		copy(values, r.buffer.Floats(v))
	case []int:
		for row, n := range r.buffer.Ints(v) {
			values[row] = int(n)
		}
	case []string:
		for row := range values {
			if !v.IsNull(row) {
				values[row] = v.Text(row)
			}
		}
	}
	return r.values
}

type writer[R outcome] struct {
	nulls, buffer vector.Buffer
	results       []R
	check         func() error
}

// fill calls compute for each row without a NULL. If one fails it returns nil, so that the row form reports that.
func (w *writer[R]) fill(args []*vector.Vector, compute func(row int) (R, error)) *vector.Vector {
	rows, nulls := args[0].Len(), w.nulls.UnionNulls(args...)
	w.results = slices.Grow(w.results[:0], rows)[:rows]
	clear(w.results)
	for row := range w.results {
		if nulls != nil && nulls[row] {
			continue
		}
		result, err := compute(row)
		if err != nil || w.check != nil && w.check() != nil {
			return nil
		}
		w.results[row] = result
	}
	return vectorOf(w.results, nulls, &w.buffer)
}

func vectorOf[R outcome](results []R, nulls []bool, buffer *vector.Buffer) *vector.Vector {
	switch results := any(results).(type) {
	case []int64:
		copy(vector.Reserve[int64](buffer, types.Int64, vector.Int64, len(results)), results)
	case []float64:
		copy(vector.Reserve[float64](buffer, types.Float64, vector.Float64, len(results)), results)
	case []int:
		out := vector.Reserve[int64](buffer, types.Int64, vector.Int64, len(results))
		for row, n := range results {
			out[row] = int64(n)
		}
	case []bool:
		out := vector.Reserve[int8](buffer, types.Bool, vector.Int8, len(results))
		for row, truth := range results {
			out[row] = int8(vector.Count(truth))
		}
		return buffer.FinishInts(0, 1, nulls)
	case []string:
		return textsOf(results, nulls)
	}
	return buffer.Finish(nulls)
}

func textsOf(texts []string, nulls []bool) *vector.Vector {
	size := 0
	for _, text := range texts {
		size += len(text)
		if !utf8.ValidString(text) || size > vector.MaxStringLength {
			return nil
		}
	}
	builder := vector.NewBuilder(types.Text)
	builder.Grow(len(texts), size)
	for row, text := range texts {
		if nulls != nil && nulls[row] {
			builder.Append(types.Null)
		} else {
			builder.AppendText(text)
		}
	}
	return builder.Finish()
}
