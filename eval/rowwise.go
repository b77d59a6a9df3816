package eval

import (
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
}

func (r *rowwise) compute(args []*vector.Vector, n int, check func() error) (*vector.Vector, error) {
	r.results.Reset()
	r.varying = r.varying[:0]
	nullable := false
	for i, arg := range args {
		if r.values[i], nullable = arg.Value(0), nullable || arg.Nulls() != nil; !isConstant(r.s.Args[i]) {
			r.varying = append(r.varying, i)
		}
	}
	fn, isCall := r.s.Op.(*operators.Call)
	for row := range n {
		for _, i := range r.varying {
			r.values[i] = args[i].Value(row)
		}
		var v types.Value
		var err error
		if isCall && !nullable {
			v, err = call(fn.Fn, r.values, r.s.Type)
		} else {
			v, err = apply(r.s, r.values)
		}
		if err == nil && check != nil {
			err = check()
		}
		if err != nil {
			return nil, err
		}
		r.results.Append(v)
	}
	return r.results.View(), nil
}
