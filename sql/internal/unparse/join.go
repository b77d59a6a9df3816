package unparse

import (
	"maps"
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func joinOf(op operators.Operator) (operators.JoinType, operators.Conds, bool) {
	if dependent, ok := op.(*operators.DependentJoin); ok {
		return dependent.Join, dependent.On, true
	}
	join, ok := operators.JoinTypeOf(op)
	if !ok {
		return join, nil, false
	}
	return join, op.(operators.JoinLike).JoinLikeFields(), true
}

// pair is a join whose inputs have been printed.
type pair struct {
	operators.JoinType
	left, right *block
	on          operators.Conds
	// reads holds the columns of the condition and the test.
	reads operators.ColSet
	// dependent is set when right may read left.
	dependent bool
	build     build
}

func (j *pair) scope() scope { return scope{j.left, j.right} }

func (p *printer) join(node *operators.Node, join operators.JoinType, on operators.Conds, needed operators.ColSet) *block {
	if b := p.totalAsValues(node, needed); b != nil {
		return b
	}
	j := &pair{JoinType: join, on: on, reads: operators.UsageOf(node.Op).Reads, build: p.builds[node]}
	if join.Kind == operators.Mark && !needed.Contains(join.Mark) {
		return p.relation(node.Inputs[0], needed)
	}
	ofLeft, ofRight := j.reads, j.reads
	if join.Kind.GivesRight() {
		ofRight = ofRight.Union(needed)
	}
	_, j.dependent = node.Op.(*operators.DependentJoin)
	if j.dependent {
		walk(node.Inputs[1], func(op operators.Operator) { ofLeft = ofLeft.Union(operators.UsageOf(op).Reads) })
	}
	j.left = p.joinable(p.relation(node.Inputs[0], needed.Union(ofLeft)))
	enclosing := p.outer
	if j.dependent {
		p.outer = append(slices.Clip(enclosing), j.left)
	}
	j.right = p.relation(node.Inputs[1], ofRight)
	defer func() { p.outer = enclosing }()
	switch join.Kind {
	case operators.Inner:
		return p.innerJoin(j)
	case operators.Left:
		return p.leftJoin(j)
	case operators.Full:
		return p.fullJoin(j)
	case operators.Mark:
		return p.markJoin(j)
	case operators.Single:
		return p.singleJoin(j, needed)
	}
	return p.semiJoin(j)
}

// joinable returns a block for b's rows whose WHERE and select list can wait until after a join.
func (p *printer) joinable(b *block) *block {
	if b.pinned || len(b.from) == 0 {
		return p.wrap(b)
	}
	return p.opened(b, b.columns().Set())
}

// bare returns a block for b's rows that is only a FROM, as an input that is padded with NULLs must be.
func (p *printer) bare(b *block) *block {
	if !b.open() || len(b.where) > 0 || len(b.from) == 0 || b.has(b.columns().Set(), func(e expr) bool { return !e.plain }) {
		return p.wrap(b)
	}
	return b
}

// rightOperand prepares the right input with bare or joinable.
func (p *printer) rightOperand(j *pair, prepare func(*block) *block) {
	if j.dependent {
		j.right = p.wrap(j.right)
		j.right.from[0].text = "LATERAL " + j.right.from[0].text
		return
	}
	j.right = prepare(j.right)
	p.hint(j)
}

// joined merges two blocks, with a join between their FROM clauses.
func joined(left *block, keyword string, right *block, on []expr) *block {
	text := left.tree().text + newline + keyword + " " + right.tree().operand()
	if keyword != "CROSS JOIN" {
		text += " ON " + conjunction(on)
	}
	return merged(left, right, fromItem{text: bounded(text)})
}

func merged(left, right *block, from ...fromItem) *block {
	maps.Copy(left.cols, right.cols)
	left.from, left.where, left.hints = from, append(left.where, right.where...), append(left.hints, right.hints...)
	return left
}

func (p *printer) innerJoin(j *pair) *block {
	p.rightOperand(j, p.joinable)
	left, right := j.left.columns().Set(), j.right.columns().Set()
	early, late := j.on.Split(func(cond *operators.Scalar) bool {
		_, _, isKey := cond.AsJoinKey(left, right)
		return isKey || cond.Safe()
	})
	on, known := p.conditions(early, j.scope(), slices.Concat(j.left.known, j.right.known))
	var b *block
	switch {
	case !p.ordered:
		b = merged(j.left, j.right, slices.Concat(j.left.from, j.right.from)...)
		b.where, b.pinned = append(b.where, on...), !early.Safe()
	case len(on) == 0:
		b = joined(j.left, "CROSS JOIN", j.right, nil)
	default:
		b = joined(j.left, "JOIN", j.right, on)
	}
	b.known = known
	p.restrict(b, late, scope{b})
	return b
}

func (p *printer) leftJoin(j *pair) *block {
	p.rightOperand(j, p.bare)
	on, _ := p.conditions(j.on, j.scope(), j.left.known)
	if j.build.onLeft && p.dialect == DuckDB { // which builds on the input that is written second
		j.right.known = j.left.known
		return joined(j.right, "RIGHT JOIN", j.left, on)
	}
	return joined(j.left, "LEFT JOIN", j.right, on)
}

func (p *printer) fullJoin(j *pair) *block {
	var on []expr
	if keys, _ := j.keys(); len(keys) == 0 && !j.on.Empty() && p.dialect == PostgreSQL {
		// PostgreSQL has no full join without a key.
		var left, right expr
		j.left, left = p.wrapWith(j.left, "one", types.Int32, atom("1"))
		j.right, right = p.wrapWith(j.right, "one", types.Int32, atom("1"))
		on = append(on, predicate(left.text+" = "+right.text))
	}
	j.left = p.bare(j.left)
	p.rightOperand(j, p.bare)
	written, _ := p.conditions(j.on, j.scope(), nil)
	j.left.known = nil
	return joined(j.left, "FULL JOIN", j.right, append(on, written...))
}

// wrapWith wraps a block with one more column, and returns that column.
func (p *printer) wrapWith(b *block, name string, t types.Type, e expr) (*block, expr) {
	col := p.q.NewColumn(name, t)
	b.cols[col] = e
	b = p.wrap(b)
	return b, b.cols[col]
}

// keys splits the condition into the right operands of the equalities between the inputs, and the other conjuncts.
func (j *pair) keys() (keys []*operators.Scalar, others operators.Conds) {
	left, right := j.left.columns().Set(), j.right.columns().Set()
	for _, cond := range j.on {
		if _, key, ok := cond.AsJoinKey(left, right); ok {
			keys = append(keys, key)
		} else {
			others = append(others, cond)
		}
	}
	return keys, others
}

// joinKey writes an equality between two inputs. PostgreSQL cannot hash IS NOT DISTINCT FROM, and
// would test every pair.
func (p *printer) joinKey(cond, x, y *operators.Scalar, in scope) expr {
	if p.dialect != PostgreSQL || cond.Op.(*operators.Compare).Op.Strict() {
		return p.scalar(cond, in)
	}
	q := p.q
	filled := func(s *operators.Scalar) *operators.Scalar {
		return q.Scalar(&operators.Coalesce{}, s, q.Const(s.Type.Zero(), s.Type))
	}
	return p.scalar(q.And(q.Compare(types.Equal, filled(x), filled(y)), q.Compare(types.Equal, q.IsNull(x), q.IsNull(y))), in)
}
