package unparse

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// matches writes the right rows that match a left row, and pass further conditions, as a subquery.
// The right block must be open.
func (p *printer) matches(j *pair, selected *operators.Scalar, further ...expr) string {
	b := *j.right
	on, _ := p.conditions(j.on, j.scope(), b.known)
	b.where, b.cols = slices.Concat(b.where, on, further), map[operators.ColID]expr{}
	if selected != nil {
		b.cols[0] = p.scalar(selected, j.scope())
	}
	return nested(p.render(&b, b.columns(), nil))
}

// membership returns the operands of a test that IN can express.
func (j *pair) membership() (x, y *operators.Scalar, ok bool) {
	x, y, ok = j.Test.AsJoinKey(j.left.columns().Set(), j.right.columns().Set())
	return x, y, ok && j.Test.Op.(*operators.Compare).Op.Strict()
}

// semiJoin writes a semi, anti or null-aware anti join.
func (p *printer) semiJoin(j *pair) *block {
	if j.Kind == operators.NullAwareAnti {
		if x, y, ok := j.membership(); ok && j.on.Empty() && !j.dependent {
			j.right = p.opened(j.right, j.reads)
			return p.require(j.left, predicate(p.scalar(x, j.scope()).above(compareLevel)+" NOT IN "+p.matches(j, y)))
		}
		j.on = append(slices.Clip(j.on), p.q.Scalar(&operators.Coalesce{}, j.Test, p.q.Bool(true)))
	}
	if p.dialect == PostgreSQL || j.dependent {
		j.right = p.opened(j.right, j.reads)
		if j.Kind == operators.Semi {
			return p.require(j.left, atom("EXISTS "+p.matches(j, nil)))
		}
		return p.require(j.left, expr{text: "NOT EXISTS " + p.matches(j, nil), level: notLevel})
	}
	keyword := types.Spellings{DuckDB: "ANTI JOIN", Spark: "LEFT ANTI JOIN"}
	if j.Kind == operators.Semi {
		keyword = types.Spellings{DuckDB: "SEMI JOIN", Spark: "LEFT SEMI JOIN"}
	}
	p.rightOperand(j, p.bare)
	on, _ := p.conditions(j.on, j.scope(), j.left.known)
	j.right.cols = nil
	return joined(j.left, p.pick(keyword), j.right, on)
}

// require adds a subquery to WHERE. In a chosen plan it stays there, to keep its place among the joins.
func (p *printer) require(b *block, cond expr) *block {
	b.where, b.pinned = append(b.where, cond), p.ordered
	return b
}

func (p *printer) markJoin(j *pair) *block {
	j.right = p.opened(j.right, j.reads)
	var mark expr
	keys, others := j.keys()
	switch x, y, isIn := j.membership(); {
	case j.Test.IsTrue() && p.ordered && len(keys) > 0 && others.Empty() && areColumns(keys):
		return p.markByJoin(j, keys)
	case j.Test.IsTrue():
		mark = atom("EXISTS " + p.matches(j, nil))
	case isIn && p.dialect != Spark && (p.dialect == PostgreSQL || j.on.Empty()):
		// Outside WHERE, Spark's IN gives false in place of NULL.
		mark = predicate(p.scalar(x, j.scope()).above(compareLevel) + " IN " + p.matches(j, y))
	default:
		mark = p.threeValued(j)
	}
	mark.costly = true
	j.left.cols[j.Mark] = mark
	return j.left
}

func areColumns(scalars []*operators.Scalar) bool {
	return !slices.ContainsFunc(scalars, func(s *operators.Scalar) bool { return s.AsColumn() == 0 })
}

// markByJoin joins with the distinct keys, so that the system need not unnest an EXISTS again.
func (p *printer) markByJoin(j *pair, keys []*operators.Scalar) *block {
	j.right = p.group(j.right, operators.List[*operators.Scalar](keys).Usage().Reads, nil)
	var found expr
	j.right, found = p.wrapWith(j.right, "found", types.Int32, atom("1"))
	b := p.leftJoin(j)
	b.cols[j.Mark] = predicate(found.text + " IS NOT NULL")
	return b
}

// threeValued asks whether the test is true of some match, and then whether it is NULL of one.
func (p *printer) threeValued(j *pair) expr {
	if j.Test.Volatile() || j.on.Volatile() {
		panic(p.refuse("a volatile comparison with the rows of a subquery"))
	}
	if cols := j.right.columns(); len(p.outer) == 0 {
		shared, definition := p.define(j.right, cols, true)
		p.with, j.right = append(p.with, definition), p.read(shared, cols, cols)
	}
	exists := func(cond *operators.Scalar) string { return "EXISTS " + p.matches(j, nil, p.scalar(cond, j.scope())) }
	unknown := exists(p.q.IsNull(j.Test))
	if x, y, ok := j.membership(); ok { // so that no pair of rows has to be tested
		unknown = exists(p.q.IsNull(y)) + " OR " + p.scalar(p.q.IsNull(x), j.scope()).text + " AND EXISTS " + p.matches(j, nil)
	}
	return atom("CASE WHEN " + exists(j.Test) + " THEN true WHEN " + unknown + " THEN NULL ELSE false END")
}

// singleJoin is a left join if the number of matches follows from the right row, and otherwise a
// scalar subquery for each column.
func (p *printer) singleJoin(j *pair, needed operators.ColSet) *block {
	right := j.right.columns().Set()
	j.right = p.opened(j.right, right)
	keys, others := j.keys()
	if j.dependent || len(keys) == 0 || others.Cols().Intersects(right) || j.on.Volatile() {
		subqueries := map[operators.ColID]expr{}
		for col := range right.Intersect(needed).All() {
			subqueries[col] = expr{text: p.matches(j, p.q.Col(col)), level: atomLevel, costly: true}
		}
		return merged(j.left, &block{cols: subqueries}, j.left.from...)
	}
	if j.right.has(j.reads, expr.isConstant) {
		j.right = p.wrap(j.right)
	}
	var count expr
	j.right, count = p.wrapWith(j.right, "matches", types.Int64, atom("count(*) OVER (PARTITION BY "+list(p.each(keys, scope{j.right}, p.scalar))+")"))
	b := p.leftJoin(j)
	// Reading both inputs keeps the check from being moved to right rows that nothing matches.
	several := conjunction(append([]expr{predicate(count.text + " > 1")}, p.each(j.on, scope{b}, p.scalar)...))
	for col := range right.All() {
		b.cols[col] = expr{text: "CASE WHEN " + p.singleRow(expr{text: several}) + " THEN " + b.cols[col].text + " END", level: atomLevel, costly: true}
	}
	return b
}

// singleRow is true, or fails as a scalar subquery does if a condition holds.
func (p *printer) singleRow(several expr) string {
	const message = "'more than one row returned by a subquery used as an expression'"
	// PostgreSQL runs an uncorrelated subquery before it starts parallel workers, whatever CASE stands around it.
	// An aggregate cannot go in the subquery, but is finished only after those workers.
	twoRows := "SELECT true UNION ALL SELECT true"
	if !several.aggregated {
		twoRows += " WHERE " + several.text
	}
	failure := p.among("("+twoRows+")", "error("+message+")", "raise_error("+message+")")
	return "CASE WHEN " + several.text + " THEN " + failure + " ELSE true END"
}
