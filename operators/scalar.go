package operators

import (
	"slices"

	"github.com/riffle/riffle/types"
)

// Scalar is an expression over one row. Scalars are immutable and interned by their Query, so
// equal ones have one address. The exception is a call of a volatile function, which is equal
// to no other.
type Scalar struct {
	// Op is a pointer to one of the operators declared in scalar.rules, such as *Compare.
	Op   Operator
	Args []*Scalar
	Type types.Type

	cols       ColSet
	strict     ColSet // a NULL in any of these makes the scalar NULL
	rejects    ColSet // a NULL in any of these keeps the scalar from being true
	next       *Scalar
	id         uint32
	size       int32
	volatile   bool
	canFail    bool
	readsNow   bool
	tellsApart bool
	// nullByColumns is set if it is plain that only a NULL in one of its columns can make it NULL.
	nullByColumns bool
}

// Scalar returns op applied to args. The arguments must have the types that the
// operator's declaration asks for. It simplifies nothing.
func (q *Query) Scalar(op Operator, args ...*Scalar) *Scalar {
	h := op.Hash(0)
	for _, arg := range args {
		h = arg.Hash(h)
	}
	if call, ok := op.(*Call); !ok || !call.Fn.Volatile {
		for s := q.scalars[h]; s != nil; s = s.next {
			if slices.Equal(s.Args, args) && s.Op.Equal(op) {
				return s
			}
		}
	}
	q.count++
	// Most calls find their scalar, and the copy keeps their arguments on the stack.
	s := &Scalar{Op: op, Args: append([]*Scalar(nil), args...), id: q.count, next: q.scalars[h]}
	s.derive(q)
	q.scalars[h] = s
	return s
}

// Col returns the scalar that reads a column.
func (q *Query) Col(id ColID) *Scalar {
	if q.columns[id].scalar == nil {
		q.columns[id].scalar = q.Scalar(&Column{ID: id})
	}
	return q.columns[id].scalar
}

// Const returns a constant of type t.
func (q *Query) Const(v types.Value, t types.Type) *Scalar { return q.Scalar(&Const{Value: v, As: t}) }

// Bool returns the constant true or false.
func (q *Query) Bool(v bool) *Scalar { return q.Const(types.NewBool(v), types.Bool) }

// Compare returns left op right.
func (q *Query) Compare(op types.CompareOp, left, right *Scalar) *Scalar {
	return q.Scalar(&comparisons[op], left, right)
}

var comparisons = [...]Compare{{types.Equal}, {types.NotEqual}, {types.Less}, {types.LessEqual}, {types.Greater}, {types.GreaterEqual}, {types.NotDistinct}, {types.Distinct}}

// Not returns NOT arg.
func (q *Query) Not(arg *Scalar) *Scalar { return q.Scalar(&Not{}, arg) }

// IsNull returns arg IS NULL.
func (q *Query) IsNull(arg *Scalar) *Scalar { return q.Scalar(&IsNull{}, arg) }

// And returns the conjunction of any number of arguments.
func (q *Query) And(args ...*Scalar) *Scalar { return q.connect(&And{}, true, args) }

// Or returns the disjunction of any number of arguments.
func (q *Query) Or(args ...*Scalar) *Scalar { return q.connect(&Or{}, false, args) }

func (q *Query) connect(op Operator, neutral bool, args []*Scalar) *Scalar {
	switch len(args) {
	case 0:
		return q.Bool(neutral)
	case 1:
		return args[0]
	}
	return q.Scalar(op, args...)
}

// Cast returns arg converted to a type, or arg itself when it has that type.
func (q *Query) Cast(arg *Scalar, to types.Type) *Scalar {
	if arg.Type == to {
		return arg
	}
	return q.Scalar(&Cast{To: to}, arg)
}

// ID numbers the scalars of a query from 1, in the order of their creation.
func (s *Scalar) ID() int { return int(s.id) }

// Cols returns the columns that s reads.
func (s *Scalar) Cols() ColSet { return s.cols }

// Size returns the number of operators in s written out as a tree, up to a ceiling.
func (s *Scalar) Size() int { return int(s.size) }

// Volatile reports whether two evaluations on one row may differ.
func (s *Scalar) Volatile() bool { return s.volatile }

// CanFail reports whether some row can make s fail, other than by overflow of + - or *.
func (s *Scalar) CanFail() bool { return s.canFail }

// ReadsNow reports whether s depends on when its plan runs.
func (s *Scalar) ReadsNow() bool { return s.readsNow }

// TellsApart reports whether the scalar may differ between rows whose columns are equal, as
// when they hold 1.0 and 1.00, or a month and 30 days.
func (s *Scalar) TellsApart() bool { return s.tellsApart }

// Safe reports whether s may be evaluated on any row, any number of times.
func (s *Scalar) Safe() bool { return !s.volatile && !s.canFail }

// AsColumn returns the column that s is, or 0.
func (s *Scalar) AsColumn() ColID {
	if column, ok := s.Op.(*Column); ok {
		return column.ID
	}
	return 0
}

// AsConst returns the constant that s is.
func (s *Scalar) AsConst() (types.Value, bool) {
	if constant, ok := s.Op.(*Const); ok {
		return constant.Value, true
	}
	return types.Null, false
}

// IsConst reports whether s is a constant.
func (s *Scalar) IsConst() bool {
	_, ok := s.Op.(*Const)
	return ok
}

// IsTrue reports whether s is the constant true.
func (s *Scalar) IsTrue() bool {
	v, _ := s.AsConst()
	return v.Bool()
}

// AsEquality returns the columns of a scalar of the form column = column.
func (s *Scalar) AsEquality() (a, b ColID, ok bool) {
	if compare, is := s.Op.(*Compare); is && compare.Op == types.Equal {
		a, b = s.Args[0].AsColumn(), s.Args[1].AsColumn()
	}
	return a, b, a != 0 && b != 0 && a != b
}

// Hash implements Field. Like the other Field methods, it accepts a nil scalar.
func (s *Scalar) Hash(h Hash) Hash {
	if s == nil {
		return h
	}
	return h.Add(uint64(s.id))
}

// Equal implements Field.
func (s *Scalar) Equal(other *Scalar) bool { return s == other }

// Rewrite implements Field.
func (s *Scalar) Rewrite(r *Rewriter) *Scalar {
	switch {
	case s == nil:
		return nil
	case r.Scalar != nil:
		return r.Scalar(s)
	case r.Column != nil:
		return r.Query.Substitute(s, s.cols, func(id ColID) *Scalar { return r.Query.Col(r.Column(id)) })
	}
	return s
}

// Use implements Field.
func (s *Scalar) Use(u *Usage) {
	if s != nil {
		u.Reads = u.Reads.Union(s.cols)
		u.Volatile = u.Volatile || s.volatile
		u.CanFail = u.CanFail || s.canFail
	}
}
