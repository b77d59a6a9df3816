package keyrange

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// Partitions returns those of a table in which a row may pass conds.
func Partitions(q *operators.Query, table *operators.TableRef, conds operators.Conds) physical.Partitions {
	mustBeWellFormed(table)
	p, schema := catalog.PartitioningOf(table.Table), table.Table.Schema()
	if p == nil {
		return physical.Partitions{}
	}
	d := deriver{q: q, own: ownColumns(q, table, conds)}
	varies := func(cond *operators.Scalar) bool { return d.isLink(cond) || hasParameter(cond) }
	varying, fixed := conds.Split(varies)
	ranges, err := Of(q, table, p.Order(), fixed).Ranges.Resolve(schema, p.Order(), eval.Constant)
	if err != nil {
		// A constant that overflows fails the query only if a row reaches it.
		ranges = []catalog.KeyRange{{}}
	}
	found := physical.Partitions{Total: p.Len(), Listed: p.Holding(schema, ranges)}
	if col, ok := table.Columns(p.Columns); ok && p.Locate == nil {
		for _, cond := range fixed {
			found.Listed = slices.DeleteFunc(found.Listed, func(partition int) bool { return d.excludes(cond, col.First(), p.Bounds, partition) })
		}
	}
	if varying.Empty() {
		return found
	}
	partial := func(r physical.KeyRange) bool { return p.Locate != nil && len(r.Prefix) < len(p.Columns) }
	if all := Of(q, table, p.Order(), conds); slices.ContainsFunc(all.Keyed, varies) && !slices.ContainsFunc(all.Ranges, partial) {
		found.Ranges = all.Ranges
	}
	return found
}

// largestSearched is the size above which a scalar is taken to have a parameter, since shared parts
// could make a search take exponential time.
const largestSearched = 1 << 20

func hasParameter(s *operators.Scalar) bool {
	return s.Op.Def() == operators.ParamDef || s.ReadsNow() || s.Size() > largestSearched || slices.ContainsFunc(s.Args, hasParameter)
}

// excludes reports whether cond compares a function that preserves a column's order with a constant,
// and the function's values at the ends of a partition show that no row there passes.
func (d deriver) excludes(cond *operators.Scalar, col operators.ColID, bounds []types.Value, partition int) bool {
	q := d.q
	subject, op, value := d.comparison(cond)
	if subject == nil || subject.Follows() != col || !op.Strict() || op == types.NotEqual {
		return false
	}
	wanted, _ := value.AsConst()
	// orderAt compares the function at a bound with the constant, or is open if that is unknown.
	orderAt := func(at, open int) int {
		if at < 0 || at == len(bounds) || wanted.IsNull() {
			return open
		}
		bound := q.Const(bounds[at], q.Column(col).Type)
		result, err := eval.Constant(q.Substitute(subject, subject.Cols(), func(operators.ColID) *operators.Scalar { return bound }))
		if err != nil || result.IsNull() {
			return open
		}
		return subject.Type.Compare(result, wanted)
	}
	least, greatest := orderAt(partition-1, -1), orderAt(partition, 1)
	return !op.Holds(least) && !op.Holds(greatest) && (op != types.Equal || least > 0 || greatest < 0)
}
