package rewrite

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
)

func postgresTarget() target {
	pack := optimizer.Pack{Host: hostWith(physical.IndexScanDef, physical.IndexJoinDef), Passes: []optimizer.Pass{impliedListsPass, fencePass}}
	// These are nanoseconds, for tables that are in memory but not all in shared_buffers. A new group is costly
	// since each worker hands its own to the leader.
	profile := profileOf("PostgreSQL", rowTables{build: 120, probe: 40, group: 70, newGroup: 700, miss: 100}, map[string]float64{
		"startup": 50e3, "scan_row": 90, "scan_line": 10, "select_word": 3, "pass_word": 5, "copy_word": 20, "match_row": 0, "join_row": 50,
		"compare": 15, "compute": 80, "compare_text": 25, "sieve_row": 25, "or_branch": 3, "like_row": 60, "call_row": 100, "loop_pair": 40, "residual_row": 20,
		"extra_key": 20, "text_key": 30, "total_row": 30, "update_row": 40, "state_miss": 40, "new_state": 300, "carry_word": 100, "distinct_row": 400,
		"sort_step": 20, "tie_step": 15, "top_n_row": 60, "window_row": 300,
		"index_probe": 500, "index_step": 40, "index_entry": 200, "index_fetch": 150,
	})
	return target{pack: pack, tune: tuned(profile, nil), indexed: true, choose: chooseForPostgres}
}

// These are ratios of costs.
const (
	// indexGain is the most that a plan with index joins may cost, beside the best without.
	indexGain = 0.75
	// postgresGain is the most that a plan may cost beside PostgreSQL's own, and misledGain the same where
	// PostgreSQL's estimates are too poor for it to find that.
	postgresGain, misledGain = 0.9, 1.5
)

// chooseForPostgres takes PostgreSQL to order joins as well as Riffle does, wherever it can estimate them.
func chooseForPostgres(p planner) (*optimizer.Result, bool, error) {
	best, err := planForPostgres(p)
	if err != nil {
		return nil, false, err
	}
	alone, err := p.without(reshaping...).without("InlineCTE").plan()
	if err != nil {
		return nil, false, err
	}
	most := postgresGain
	if best.Rules[fenceName] > 0 || joinsUnderestimated(alone.Plan.Root) {
		most = misledGain
	}
	return best, costOf(best) <= most*costOf(alone), nil
}

// planForPostgres joins through indexes only where that clearly pays. It takes nested loops to be
// turned on for the whole statement, and PostgreSQL may then loop where it should not.
func planForPostgres(p planner) (*optimizer.Result, error) {
	hashed, err := p.without("ImplementIndexJoin", "ImplementIndexJoinOnLeft").plan()
	if err != nil {
		return nil, err
	}
	// The key of an index may come from two small tables.
	p.settings.CrossProducts = true
	indexed, err := p.plan()
	if err != nil {
		return nil, err
	}
	if anyNode(indexed.Plan.Root, isIndexJoin) && costOf(indexed) <= indexGain*costOf(hashed) && !invitesLoop(indexed.Plan) {
		return indexed, nil
	}
	return hashed, nil
}

func isIndexJoin(node *operators.PlanNode) bool { return node.Op.Def() == physical.IndexJoinDef }
