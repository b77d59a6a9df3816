package operators

// Rewriter replaces parts of operators. A function that is nil changes nothing.
type Rewriter struct {
	Query *Query
	// Column renames columns, where they are defined and where they are read.
	Column func(ColID) ColID
	// Scalar replaces each whole scalar of an operator. When it is nil, Column applies inside scalars.
	Scalar func(*Scalar) *Scalar
	// Table replaces mentions of tables.
	Table func(*TableRef) *TableRef
}

// Substitute returns s with each of the columns cols replaced by what with gives for it.
func (q *Query) Substitute(s *Scalar, cols ColSet, with func(ColID) *Scalar) *Scalar {
	// Scalars share their parts, so without this a deep one would take exponential time.
	var done map[*Scalar]*Scalar
	var substitute func(s *Scalar) *Scalar
	substitute = func(s *Scalar) *Scalar {
		if !s.cols.Intersects(cols) {
			return s
		}
		if id := s.AsColumn(); id != 0 {
			return with(id)
		}
		if out, ok := done[s]; ok {
			return out
		}
		out := q.MapArgs(s, substitute)
		if s.size > sharedSize {
			if done == nil {
				done = map[*Scalar]*Scalar{}
			}
			done[s] = out
		}
		return out
	}
	return substitute(s)
}

// sharedSize is the size from which remembering a scalar's replacement is cheaper than redoing it.
const sharedSize = 16

// MapArgs returns s with f applied to each argument.
func (q *Query) MapArgs(s *Scalar, f func(*Scalar) *Scalar) *Scalar {
	var args []*Scalar
	for i, arg := range s.Args {
		mapped := f(arg)
		if mapped != arg && args == nil {
			args = append(args, s.Args...)
		}
		if args != nil {
			args[i] = mapped
		}
	}
	if args == nil {
		return s
	}
	return q.Scalar(s.Op, args...)
}
