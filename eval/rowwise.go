package eval

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// rowwise computes an operator one value at a time.
type rowwise struct {
	s       *operators.Scalar
	results *vector.Builder
	values  []types.Value
	// varying lists the arguments that are not the same in every row.
	varying []int
	spread  vector.Buffer
}

func (r *rowwise) compute(args []*vector.Vector, n int, check func() error, m *meter) (*vector.Vector, error) {
	r.results.Reset()
	r.varying = r.varying[:0]
	nullable := false
	for i, arg := range args {
		r.values[i], nullable = arg.Value(0), nullable || arg.Nulls() != nil
		if !isConstant(r.s.Args[i]) {
			r.varying = append(r.varying, i)
		}
	}
	rows := n
	if !r.s.Volatile() && !slices.ContainsFunc(r.varying, func(i int) bool { return !isUniform(args[i]) }) {
		rows = 1
	}
	fn, isCall := r.s.Op.(*operators.Call)
	for row := range rows {
		if check != nil {
			if err := check(); err != nil {
				return nil, err
			}
		}
		for _, i := range r.varying {
			r.values[i] = args[i].Value(row)
		}
		var v types.Value
		var err error
		if isCall && !nullable {
			v, err = call(fn.Fn, r.values, r.s.Type)
		} else {
			v, err = apply(r.s, r.values, check)
		}
		// A host's function may give long values without a Length to say so.
		if unspent := len(r.results.View().Bytes()) + len(v.Text()) - m.spent; err == nil && unspent > 0 {
			err = m.spend(unspent)
		}
		if err != nil {
			return nil, err
		}
		r.results.Append(v)
	}
	if rows < n {
		return r.spread.Spread(r.results.View(), 0, n), nil
	}
	return r.results.View(), nil
}

// isUniform reports whether it is plain to see that all of v's rows are the same.
func isUniform(v *vector.Vector) bool {
	switch lo, hi := v.Bounds(); {
	case v.Nulls() != nil || v.Encoding().Width() > 8:
		return false
	case v.Encoding().IsInt():
		return lo == hi
	}
	words := vector.Data[int64](v)
	return !slices.ContainsFunc(words, func(word int64) bool { return word != words[0] })
}
