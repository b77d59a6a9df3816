package transforms

import (
	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/supply"
)

func isSource(r rel) bool { return access.Of(r) != nil }

func isInner(join operators.JoinLike) bool { return join.Def() == operators.InnerJoinDef }

// withKeys supplies the provider's keys to the sources within target that have more rows than it.
func withKeys(c *memo.Context, target, provider rel, on operators.Conds) rel {
	if !c.Query.ReadsConnector() {
		return target
	}
	return supply.Keys(c, target, provider, on, func(s *access.Source) bool { return provider.Rows() < access.StoredRows(s.Table.Table) })
}
