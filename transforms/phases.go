package transforms

import (
	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/prune"
	"github.com/riffle/riffle/transforms/internal/reorder"
	"github.com/riffle/riffle/transforms/internal/share"
	"github.com/riffle/riffle/transforms/internal/supply"
)

// PruneColumns is the phase that removes the work which no needed column depends on.
func PruneColumns(c *memo.Context, plan *memo.Group, needed operators.ColSet) *memo.Group {
	return prune.To(c, plan, needed)
}

// ShareRepeatedSubplans is the phase that has a subplan which occurs twice computed once.
func ShareRepeatedSubplans(c *memo.Context, plan *memo.Group, _ operators.ColSet) *memo.Group {
	return share.Repeated(c, plan)
}

// EnumerateJoinOrders is the phase that puts each block of joins in the enumerator's order.
func EnumerateJoinOrders(c *memo.Context, plan *memo.Group, _ operators.ColSet) *memo.Group {
	return reorder.All(c, plan)
}

// SupplyMissingKeys is the phase that brings keys to the sources that cannot be scanned.
func SupplyMissingKeys(c *memo.Context, plan *memo.Group, _ operators.ColSet) *memo.Group {
	if !c.Query.ReadsConnector() || len(access.FindUnkeyed(plan, access.Unscannable)) == 0 {
		return plan
	}
	return supply.Missing(c, plan)
}
