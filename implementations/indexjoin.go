package implementations

import (
	"math"

	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/internal/keyrange"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// indexJoin has the fields of a physical.IndexJoin.
type indexJoin struct {
	*physical.IndexScan
	Join     operators.JoinType
	Residual operators.Conds
}

// indexJoins returns a way to do a join, whose group is joined, for each index of a table that the stream's values narrow.
func indexJoins(c *memo.Context, joined rel, op operators.JoinLike, stream, table rel) (joins []indexJoin) {
	t := keyrange.TableOf(table)
	if t == nil {
		return nil
	}
	join, on := access.Simplest(c.Query, op, stream, table)
	for _, scan := range t.Probes(c.Host(), on) {
		j := indexJoin{IndexScan: scan, Join: join}
		// A conjunct of the join that can fail stays with the pairs, where it sees only what the others let through.
		j.Conds, j.Residual = scan.Conds.Split(func(cond *operators.Scalar) bool {
			return t.Conds.Contains(cond) || cond.Safe() && cond.Cols().SubsetOf(t.Cols)
		})
		// The join's own estimate knows which keys the stream has.
		if join.Kind == operators.Inner && !scan.Ranges[0].Bounded() {
			j.Entries = max(j.Entries, int64(math.Round(joined.Rows()/max(stream.Rows(), 1))))
		}
		joins = append(joins, j)
	}
	return joins
}

func limitedIndexJoins(c *memo.Context, op *operators.LimitJoin, table rel) (joins []indexJoin) {
	for _, scan := range keyrange.OrderedProbes(c, table, op.On, op.Ordering) {
		scan.Limit = scanLimit(op.Count, op.Offset)
		// Each conjunct outside the ranges is taken to drop half the entries.
		wanted := math.Ldexp(float64(op.Count)+float64(op.Offset), len(scan.Conds))
		scan.Entries = int64(min(float64(scan.Entries), wanted))
		joins = append(joins, indexJoin{scan, op.Join, op.Residual})
	}
	return joins
}
