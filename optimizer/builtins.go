package optimizer

import (
	"slices"
	"strconv"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/implementations"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/search"
	"github.com/riffle/riffle/transforms"
	"github.com/riffle/riffle/types"
)

// Builtins returns the pack that every optimizer starts with. Another pack can wrap or reuse its parts.
func Builtins() Pack {
	return Pack{
		Rules:  slices.Concat(transforms.Rules(), implementations.Rules()),
		Phases: builtinPhases(),
		Passes: []Pass{{
			Name: "PlaceRuntimeFilters", Tags: []string{"runtimefilter"}, Run: implementations.PlaceRuntimeFilters, PlacesFilters: true,
			Doc:      "A hash join tells the scans below its probe side which keys it holds, wherever a row without a\nmatch can be dropped early.",
			Examples: runtimeFilterExamples,
		}, {
			Name: "TransferPredicates", Tags: []string{"runtimefilter", "transfer"}, Run: implementations.TransferPredicates, OwnEngine: true,
			Doc: "Before a hash join builds on a large table, it reads the keys of the small filtered tables below its\n" +
				"probe side, and tells the build side's scans. So a build side that was a bad choice costs little.",
			Examples: transferExamples,
		}},
		Reoptimize:   WorthReoptimizing,
		Strategy:     search.Rounds,
		Properties:   operators.Derivations(),
		Estimates:    cardinality.Operators(),
		Requirements: implementations.Requirements(),
		Costs:        cost.Operators(),
		Estimators: map[string]Choice[cardinality.Estimator]{
			"textbook": Fixed[cardinality.Estimator](cardinality.Textbook{}),
			"noisy":    {Open: openNoisy},
		},
		CostModels: map[string]Choice[cost.Model]{"cout": Fixed[cost.Model](cost.COut{})},
	}
}

func openNoisy(argument string) (cardinality.Estimator, error) {
	seed, err := strconv.ParseUint(argument, 10, 64)
	if err != nil {
		return nil, types.Errorf(types.InvalidParameter, "the noisy estimator takes a seed, as in 'noisy:1', not %q", argument)
	}
	return cardinality.Noisy{Seed: seed}, nil
}

// builtinPhases lists the steps over the whole logical plan, in the order in which they run.
func builtinPhases() []Phase {
	return []Phase{{
		Name: "PruneColumns", Tags: []string{"prune"}, Run: transforms.PruneColumns, Cleanup: true, OnSubplans: true,
		Doc: "What the result does not need is not read or computed. On its way down, pruning tells each join\n" +
			"which columns are needed of it, through a Trim, and so sets off the rules that remove joins.",
		Examples: []string{"SELECT k FROM (SELECT * FROM a) t"},
	}, {
		Name: "ShareRepeatedSubplans", Tags: []string{"cte"}, Run: transforms.ShareRepeatedSubplans,
		Doc: "An aggregate or a block of joins that the query has twice is computed once. Exploration offers\n" +
			"the way back. A volatile subplan gives other rows each time.",
		Examples: []string{"SELECT * FROM (SELECT k, sum(x) AS x FROM b GROUP BY k) p, (SELECT k, sum(x) AS x FROM b GROUP BY k) q WHERE p.k = q.x"},
	}, {
		Name: "EnumerateJoinOrders", Tags: []string{"joinorder"}, Run: transforms.EnumerateJoinOrders, OnSubplans: true,
		Doc: "Each block of joins is replaced by the enumerator's best orders, from which the exploration rules\n" +
			"go on. The query's own order is dropped, so no plan depends on it.",
		Examples: []string{"SELECT * FROM a, d, b WHERE a.k = b.k AND b.x = d.x"},
	}, {
		Name: "SupplyMissingKeys", Mandatory: true, Run: transforms.SupplyMissingKeys,
		Doc: "A source that cannot be scanned, and is not itself the input of the join that has its keys, is\n" +
			"joined with a copy of those keys where it stands: under an aggregate, say, or on the left of a\n" +
			"semi join. This comes after the enumerator, which orders such a source after its keys where it can.",
		Examples: []string{
			"SELECT k, (SELECT sum(x) FROM keyed r WHERE r.k = a.k) FROM a",
			"SELECT * FROM keyed r WHERE k IN (SELECT x FROM b)",
		},
	}}
}

// runtimeFilterExamples take a filter down through each kind of operator.
var runtimeFilterExamples = []string{
	"SELECT * FROM b, d WHERE b.k = d.k AND d.x = 1",
	"SELECT * FROM b LEFT JOIN d ON b.x = d.x JOIN d e ON d.x = e.k",
	"SELECT * FROM b JOIN d ON d.k < b.y + 9 AND b.x + 1 = d.x AND b.k + 1 = d.k JOIN d e ON d.x = e.k",
	"SELECT * FROM b JOIN d ON b.k < d.y + 9 AND b.x = d.x + 1 AND b.k = d.k + 1 JOIN d e ON b.x = e.k",
	"SELECT * FROM b LEFT JOIN d ON b.x < d.y + 9 AND b.k = d.k AND b.x = d.k JOIN d e ON b.k = e.k",
	"SELECT * FROM (SELECT a.x, 2 / coalesce(a.k, 0) AS z FROM c LEFT JOIN a ON a.k = c.a_k) t JOIN d ON t.x = d.k",
	"SELECT * FROM (SELECT x FROM d WHERE x NOT IN (SELECT x FROM b WHERE y > 1)) t JOIN d ON t.x = d.k",
	"SELECT * FROM (SELECT (SELECT y FROM d WHERE d.k = b.k AND d.x = d.k) AS z FROM b) t JOIN d ON t.z = d.k",
	"SELECT * FROM (SELECT x AS k, 2 / sum(k) AS z FROM b GROUP BY x) t JOIN d ON t.k = d.k",
	"SELECT * FROM (SELECT a.k, 2 / sum(b.y) AS z FROM a JOIN b ON a.k = b.k GROUP BY a.k) t JOIN d ON t.k = d.k",
	"SELECT * FROM (SELECT b.k, sum(a.x) AS x FROM a JOIN b ON a.k = b.k GROUP BY b.k) t JOIN d ON t.x = d.k",
	"SELECT * FROM (SELECT a.k, sum(a.x) AS x FROM a JOIN b ON a.k = b.k GROUP BY a.k) t JOIN d ON t.x = d.k",
	"SELECT * FROM (SELECT x, 2 / sum(k) OVER (PARTITION BY x) AS z FROM b) t JOIN d ON t.x = d.k",
	"SELECT d.y FROM b JOIN d ON b.k = d.k ORDER BY 1 DESC LIMIT 1",
}

// transferExamples build on a table that is large enough to be worth a transfer.
var transferExamples = []string{
	"CREATE TABLE big AS SELECT i % 500 AS k, i AS x FROM generate_series(1, 20000) g(i);\n" +
		"/*+ Leading((d big)) */ SELECT d.y, big.x FROM d JOIN big ON d.k = big.k WHERE d.x = 1",
}
