package rewrite

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/rewrite/internal/spark"
)

func sparkTarget() target {
	pack := spark.Pack()
	pack.Host = hostWith(spark.ExchangeDef, spark.BroadcastJoinDef, physical.PartitionTopNDef)
	pack.Host.JoinMethods = map[*operators.Def]physical.JoinMethod{physical.HashJoinDef: {
		Kinds: []operators.JoinKind{
			operators.Inner, operators.Left, operators.Full, operators.Semi, operators.Anti, operators.NullAwareAnti, operators.Mark, operators.Single,
		},
		BuildLeft: []operators.JoinKind{operators.Inner, operators.Left, operators.Full},
	}}
	profile := profileOf("Spark", rowTables{build: 200, probe: 15, group: 30, newGroup: 150, miss: 120}, map[string]float64{
		"startup": 2e6, "scan_row": 10, "scan_line": 150, "select_word": 2, "pass_word": 1, "copy_word": 8,
		"compare": 2, "compute": 10, "compare_text": 15, "sieve_row": 15, "or_branch": 2, "like_row": 40, "call_row": 50, "loop_pair": 10,
		"extra_key": 15, "text_key": 30, "total_row": 4, "update_row": 12, "state_miss": 5, "new_state": 20, "carry_word": 150, "distinct_row": 400,
		"sort_step": 15, "tie_step": 25, "top_n_row": 50, "window_row": 200,
	})
	return target{pack: pack, tune: tuned(profile, spark.Model{}), choose: chooseForSpark}
}

// sparkGain is the most that a plan may cost, as a share of Spark's own.
const sparkGain = 0.95

// chooseForSpark takes Spark to have no statistics, and so to join in the order written.
func chooseForSpark(p planner) (*optimizer.Result, bool, error) {
	best, err := p.plan()
	if err != nil {
		return nil, false, err
	}
	p = p.without(reshaping...).without("joinorder")
	if p.settings.CostModel == (spark.Model{}) {
		p.settings.CostModel = spark.Model{Unhinted: true}
	}
	alone, err := p.plan()
	if err != nil {
		return nil, false, err
	}
	return best, costOf(best) <= sparkGain*costOf(alone), nil
}
