package equiv

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/internal/plans"
)

// instrumenter puts a tap above each operator of one query, and lists its sites and atoms.
type instrumenter struct {
	*lineage
	q      *operators.Query
	sites  []*site
	atoms  []*predicate
	limits []threshold
}

// instrument returns a node with taps below it, and its site.
func (in *instrumenter) instrument(node *operators.Node, weight float64) (*operators.Node, *site) {
	const subqueryWeight = 0.3
	s := &site{weight: weight}
	in.sites = append(in.sites, s)
	in.describe(s, node.Op)

	join, isJoin := operators.JoinTypeOf(node.Op)
	if dependent, ok := node.Op.(*operators.DependentJoin); ok {
		join, isJoin = dependent.Join, true
	}
	tapped := operators.NewNode(node.Op)
	for i, input := range node.Inputs {
		if isJoin && i == 1 && join.Kind != operators.Inner {
			weight *= subqueryWeight
		}
		below, from := in.instrument(input, weight)
		s.inputs = append(s.inputs, from)
		tapped.Inputs = append(tapped.Inputs, operators.NewNode(&tap{from: from, to: s, last: i == len(node.Inputs)-1}, below))
	}
	if limit, ok := node.Op.(*operators.Limit); ok {
		in.noteLimit(limit, s.inputs[0])
	}
	return tapped, s
}

func (in *instrumenter) noteLimit(limit *operators.Limit, input *site) {
	if limit.Offset > 0 {
		in.limits = append(in.limits, threshold{limit.Offset, input})
	}
	if limit.Count != operators.NoLimit {
		in.limits = append(in.limits, threshold{min(limit.Offset, mostRows) + min(limit.Count, mostRows), input})
	}
}

// describe finds an operator's predicates.
func (in *instrumenter) describe(s *site, op operators.Operator) {
	var conds operators.Conds
	switch op := op.(type) {
	case *operators.Filter:
		conds = op.Conds
	case *operators.DependentJoin:
		conds = withTest(op.On, op.Join)
	case operators.JoinLike:
		join, _ := operators.JoinTypeOf(op)
		conds = withTest(op.JoinLikeFields(), join)
		s.pairs = true
	}
	if !conds.Empty() {
		s.condition = in.predicate(s, in.q.And(conds...))
	}
	seen := map[*operators.Scalar]bool{}
	for _, scalar := range plans.Scalars(in.q, op) {
		in.findTests(s, scalar, seen)
	}
}

func withTest(on operators.Conds, join operators.JoinType) operators.Conds {
	if join.Test == nil {
		return on
	}
	return on.With(join.Test)
}

// findTests finds the atoms that are no part of the condition, such as those under CASE.
func (in *instrumenter) findTests(s *site, scalar *operators.Scalar, seen map[*operators.Scalar]bool) {
	if seen[scalar] || scalar.Cols().Empty() {
		return
	}
	seen[scalar] = true
	known := slices.ContainsFunc(s.atoms, func(atom *predicate) bool { return atom.scalar == scalar })
	if scalar.Type == types.Bool && !isConnective(scalar) && !known {
		s.others = append(s.others, in.predicate(s, scalar))
	}
	for _, arg := range scalar.Args {
		in.findTests(s, arg, seen)
	}
}

func isConnective(s *operators.Scalar) bool {
	def := s.Op.Def()
	return def == operators.AndDef || def == operators.OrDef || def == operators.NotDef
}

func (in *instrumenter) predicate(s *site, scalar *operators.Scalar) *predicate {
	p := &predicate{scalar: scalar, site: s}
	if isConnective(scalar) {
		for _, arg := range scalar.Args {
			p.parts = append(p.parts, in.predicate(s, arg))
		}
		return p
	}
	for _, arg := range scalar.Args {
		p.operands = append(p.operands, in.of(arg))
	}
	if p.operands == nil {
		p.operands = []origin{in.of(scalar)}
	}
	p.noteColumns()
	s.atoms = append(s.atoms, p)
	in.atoms = append(in.atoms, p)
	return p
}
