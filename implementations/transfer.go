package implementations

import (
	"math"
	"slices"

	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// A join's own filters go from its build side to its probe side. Predicate transfer (Zhao et al., SIGMOD 2025)
// carries them the other way too, so that it matters less which side the estimates chose.
//
//	HashJoin  keys: customer.id = sales.customer   transfers: rf2 from region.id, rf3 from customer.id under rf2
//	├─ HashJoin  keys: customer.region = region.id
//	│  ├─ Scan customer
//	│  └─ Scan region  conds: name = 'Peru'
//	└─ Scan sales  filters: rf3(customer)
//
// This plan builds on all of sales. With the transfers it first reads the keys of the two small tables, and
// then builds on Peru's sales alone.

const (
	// A join's transfers may read a part in leastLeverage of the rows that they filter. Tables' sizes are exact,
	// so no estimate can make them cost much more than that share.
	leastLeverage = 3
	// These are what it costs to start a transfer, and to keep a key, as rows read.
	startupRows, keptRow = 4096, 8
	// mostKeys and mostTransfers bound the work for one join, since chains can branch.
	mostKeys, mostTransfers = 3, 8
)

// TransferPredicates gives hash joins the transfers that cost little beside their build sides, and returns their number.
// It runs after PlaceRuntimeFilters.
func TransferPredicates(plan *operators.Plan) int { return transferPredicates(plan, false) }

// TransferEveryPredicate is TransferPredicates at any cost. A pack can put it in the other's place.
func TransferEveryPredicate(plan *operators.Plan) int { return transferPredicates(plan, true) }

func transferPredicates(plan *operators.Plan, atAnyCost bool) int {
	t := &transferrer{query: plan.Query, atAnyCost: atAnyCost, publishers: map[int]publisher{}, above: map[*operators.PlanNode]bool{}}
	t.survey(plan.Root)
	first := t.next
	t.visit(plan.Root, false)
	return t.next - first
}

type transferrer struct {
	query     *operators.Query
	atAnyCost bool
	// publishers has the hash joins' filters and transfers by their ids, and next is the first id that is free.
	publishers map[int]publisher
	next       int
	// above holds the nodes above the one that is being visited.
	above map[*operators.PlanNode]bool
}

// publisher is a join, with the build side and the column of that from which it makes a filter. A transfer has neither.
type publisher struct {
	join, build *operators.PlanNode
	col         operators.ColID
}

func asHashJoin(op operators.Operator) *physical.HashJoin {
	if fused, ok := op.(*physical.GroupJoin); ok {
		return fused.HashJoin()
	}
	join, _ := op.(*physical.HashJoin)
	return join
}

func (t *transferrer) survey(node *operators.PlanNode) {
	if join := asHashJoin(node.Op); join != nil {
		for _, filter := range join.Filters {
			t.publishers[filter.ID] = publisher{node, node.Inputs[join.Build], join.Keys[filter.Key].Of(join.Build).AsColumn()}
		}
	}
	if source, ok := node.Op.(physical.FilterSource); ok {
		// PlaceRuntimeFilters numbers no more filters than were offered.
		t.next += len(source.OfferFilters())
	}
	for _, input := range node.Inputs {
		t.survey(input)
	}
}

// visit goes from the root down, so that a join's transfers can use those above. CanFail tells whether anything above can.
func (t *transferrer) visit(node *operators.PlanNode, canFail bool) {
	if _, ok := node.Op.(operators.Loop); ok {
		return // Its body keeps build sides for later iterations.
	}
	canFail = canFail || operators.UsageOf(node.Op).CanFail
	if join := asHashJoin(node.Op); join != nil && join.DropsUnmatchedBuilds() {
		t.giveTransfers(node, join, canFail)
	}
	t.above[node] = true
	for _, input := range node.Inputs {
		t.visit(input, canFail)
	}
	delete(t.above, node)
}

// giveTransfers gives a join a transfer for each key on which one pays, while its allowance lasts.
func (t *transferrer) giveTransfers(node *operators.PlanNode, join *physical.HashJoin, canFail bool) {
	c := &chain{transferrer: t, join: node, inner: join.DropsUnmatchedProbes()}
	for _, key := range join.Keys[:min(len(join.Keys), mostKeys)] {
		built, probing := key.Of(join.Build).AsColumn(), key.Of(1-join.Build).AsColumn()
		if built == 0 || probing == 0 || key.Nulls != physical.NullsDiffer {
			continue
		}
		targets := targetsOf(node.Inputs[join.Build], operators.ColumnFilter{Cols: operators.Cols(built), Fragile: canFail}, nil)
		c.allowance = t.allowanceFor(targets)
		if len(targets) == 0 || !c.add(node.Inputs[1-join.Build], probing, targets[0].col) {
			continue
		}
		for _, target := range targets {
			target.apply(c.transfers[len(c.transfers)-1].ID)
		}
	}
	if c.transfers.Empty() {
		return
	}
	for _, transfer := range c.transfers {
		t.publishers[transfer.ID] = publisher{join: node}
	}
	t.next += len(c.transfers)
	node.Op = withTransfers(node.Op, c.transfers)
}

func withTransfers(op operators.Operator, transfers physical.Transfers) operators.Operator {
	if fused, ok := op.(*physical.GroupJoin); ok {
		fused = new(*fused)
		fused.Transfers = transfers
		return fused
	}
	join := new(*op.(*physical.HashJoin))
	join.Transfers = transfers
	return join
}

// allowanceFor returns how many rows may be read in order to filter some targets.
func (t *transferrer) allowanceFor(targets []target) (rows float64) {
	if t.atAnyCost {
		return math.Inf(1)
	}
	for _, target := range targets {
		if table := physical.TableOf(target.node.Op); table != nil {
			rows += access.StoredRows(table.Table) / leastLeverage
		}
	}
	return rows
}

// chain is the transfers of one join, of which each but the last filters a later one.
type chain struct {
	*transferrer
	join *operators.PlanNode
	// inner is set if the join drops the probe rows that lose their matches. Any other would pad or keep them.
	inner     bool
	transfers physical.Transfers
	// read counts the rows that they read, which must stay within allowance, and tried the calls of add.
	read, allowance float64
	tried           int
}

// add appends a transfer of the values that a node gives in a column, to filter the table's column onto. It reports
// false if that would drop few rows or cost too much.
func (c *chain) add(node *operators.PlanNode, col, onto operators.ColID) bool {
	source, col := scanBehind(node, col)
	if source == nil {
		return false
	}
	stored := access.StoredRows(source.Table.Table)
	c.tried++
	if c.read+stored+startupRows > c.allowance || c.tried > mostTransfers {
		return false
	}
	readBefore, before := c.read, c.transfers
	c.read += stored + startupRows

	// The plan might never have come to the rows on which a conjunct fails.
	conds, _ := source.Conds.Split((*operators.Scalar).Safe)
	scan := &physical.Scan{Table: source.Table, Cols: source.Cols, Conds: conds, Filters: c.filtersOf(source, col)}
	// A table with fewer keys than the other filters it even when whole.
	most := tuning.WeakFilterShare * stored * max(c.distinct(onto)/c.distinct(col), 1)
	most = min(most, c.allowance/keptRow)
	if conds.Cols().Remove(col).Empty() && scan.Filters.Empty() && most < stored {
		c.read, c.transfers = readBefore, before
		return false
	}
	c.transfers = append(c.transfers, physical.Transfer{ID: c.next + len(c.transfers), Scan: scan, Col: col, Most: int64(most)})
	return true
}

// filtersOf returns the filters that a transfer can apply to a scan. Those of joins that have not been built yet are transferred too.
func (c *chain) filtersOf(source *physical.Scan, key operators.ColID) (filters physical.RuntimeFilters) {
	for _, filter := range source.Filters {
		from, known := c.publishers[filter.ID]
		switch {
		case !known || from.join == c.join:
		case c.above[from.join]:
			// One on the key itself has reached the build side already.
			if c.inner && filter.Col != key {
				filters = append(filters, filter)
			}
		case from.col != 0 && c.add(from.build, from.col, filter.Col):
			filter.ID = c.transfers[len(c.transfers)-1].ID
			filters = append(filters, filter)
		}
	}
	return filters
}

// distinct returns the number of values in a table's column, or else its rows.
func (t *transferrer) distinct(col operators.ColID) float64 {
	info := t.query.Column(col)
	if info.Table == nil {
		return 1
	}
	if stats := info.Table.Table.Statistics(); stats != nil && info.Ordinal < len(stats.Columns) && stats.Columns[info.Ordinal].Distinct > 0 {
		return stats.Columns[info.Ordinal].Distinct
	}
	return max(access.StoredRows(info.Table.Table), 1)
}

// scanBehind returns the one scan that all of a column's values come from, and the column there. The scan is nil if there is none.
func scanBehind(node *operators.PlanNode, col operators.ColID) (*physical.Scan, operators.ColID) {
	switch op := node.Op.(type) {
	case *physical.Scan:
		return op, col
	case operators.Loop:
		return nil, 0
	case *physical.Project:
		if at := slices.IndexFunc(op.Items, func(item operators.Projection) bool { return item.Col == col }); at >= 0 {
			col = op.Items[at].Expr.AsColumn()
		}
	}
	giving := slices.DeleteFunc(slices.Clone(node.Inputs), func(input *operators.PlanNode) bool { return !input.Cols.Contains(col) })
	if len(giving) != 1 || node.Op.Def() == physical.UnionAllDef {
		return nil, 0
	}
	return scanBehind(giving[0], col)
}
