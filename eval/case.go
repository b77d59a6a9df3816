package eval

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// assembly puts together a result of which each branch gives some rows.
type assembly struct {
	meter     *meter
	parts     *vector.Builder
	positions []int32
	out       vector.Buffer
	// background, if set, holds the value of the rows that no branch gives.
	background *vector.Vector
}

func (a *assembly) start(n int) {
	a.parts.Reset()
	a.positions = vector.Resize(a.positions, n)
	if a.background != nil {
		a.parts.AppendVector(a.background)
		clear(a.positions)
	}
}

// add takes v as the values of rows, in place of any that they had.
func (a *assembly) add(v *vector.Vector, rows []int32) error {
	if err := a.meter.spendOnCopy(v); err != nil {
		return err
	}
	at := int32(a.parts.Len())
	for i, row := range rows {
		a.positions[row] = at + int32(i)
	}
	a.parts.AppendVector(v)
	return nil
}

func (a *assembly) finish() *vector.Vector { return a.out.Gather(a.parts.View(), a.positions) }

func (sc *scope) choose(s *operators.Scalar) kernel {
	sc.share(s.Args)
	var conditions []selector
	var results []branch
	table, args := sc.mappingOf(s)
	for ; len(args) > 1; args = args[2:] {
		conditions = append(conditions, sc.selector(args[0], true, len(conditions) == 0 && table == nil))
		results = append(results, sc.branch(args[1], false))
	}
	whole := assembly{meter: sc.meter, parts: vector.NewBuilder(s.Type)}
	otherwise := s.Args[len(s.Args)-1]
	if value, ok := sc.constantValue(otherwise); ok {
		whole.background = vector.Repeat(s.Type, value, 1)
	} else {
		conditions, results = append(conditions, selectAll), append(results, sc.branch(otherwise, false))
	}
	var rest []int32
	return func() (*vector.Vector, error) {
		whole.start(sc.len())
		rest = vector.Resize(rest, sc.len())
		open := sc.all()
		if table != nil {
			var err error
			open, err = table.apply(&whole, rest)
			if err != nil {
				return nil, err
			}
		}
		for i := 0; i < len(conditions) && len(open) > 0; i++ {
			rows, err := conditions[i](open)
			if err != nil {
				return nil, err
			} else if len(rows) == 0 {
				continue
			}
			v, err := results[i].eval(rows)
			if err != nil || len(rows) == sc.len() {
				return v, err
			}
			if err := whole.add(v, rows); err != nil {
				return nil, err
			}
			if len(rows) == len(open) || i == len(conditions)-1 {
				break
			}
			open = vector.Subtract(open, rows, rest)
		}
		return whole.finish(), nil
	}
}

func (sc *scope) coalesce(s *operators.Scalar) kernel {
	branches := sc.branches(s.Args)
	whole := assembly{meter: sc.meter, parts: vector.NewBuilder(s.Type)}
	var rest []int32
	return func() (*vector.Vector, error) {
		whole.start(sc.len())
		rest = vector.Resize(rest, sc.len())
		for i, open := 0, sc.all(); i < len(branches) && len(open) > 0; i++ {
			v, err := branches[i].eval(open)
			if err != nil || v.Len() == sc.len() && v.Nulls() == nil {
				return v, err
			}
			if err := whole.add(v, open); err != nil {
				return nil, err
			}
			n := 0
			for j, null := range v.Nulls() {
				rest[n] = open[j]
				n += vector.Count(null)
			}
			open = rest[:n]
		}
		return whole.finish(), nil
	}
}
