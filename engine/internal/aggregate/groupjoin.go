package aggregate

import (
	"slices"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/join"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Each worker keeps totals for every build row while those number up to slotsPerPair for each row of
// the join, or freeSlots in all. Beyond that, as with many threads, it keeps those that it meets.
const (
	slotsPerPair = 4
	freeSlots    = 1 << 16
)

// GroupJoin implements physical.GroupJoin. The number of a build row, which the join has looked up,
// is the number of its group. A left join's unmatched rows arrive padded, like any other row.
func GroupJoin(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op := node.Op.(*physical.GroupJoin)
	g := &groupJoin{node: node, pairs: float64(op.Pairs), account: x.NewAccount("a groupjoin"), sources: node.Cols.List(), phases: x.NewPhases(out)}
	defer g.release()
	buildCols := node.Inputs[op.Build].Cols
	var calls operators.AggCalls
	for _, call := range op.Aggs {
		switch at := slices.Index(node.Cols.List(), call.Col); {
		case at < 0:
		case call.Func == builtin.AnyValue && call.Filter == nil && buildCols.Contains(call.Args[0].AsColumn()):
			g.sources[at] = call.Args[0].AsColumn()
		default:
			calls = append(calls, call)
		}
	}
	joined := &operators.PlanNode{Inputs: node.Inputs, Cols: calls.Usage().Reads}
	g.plan = newPlan(x, joined, calls, node.Cols)
	return join.Fold(x, joined, op.HashJoin(), g.sources.Set().Intersect(buildCols), g)
}

type groupJoin struct {
	*plan
	node    *operators.PlanNode
	pairs   float64
	account *exec.Account
	// sources gives the build column or the call for each of the node's columns.
	sources operators.ColList
	phases  *exec.Phases

	buildRows  *vector.Batch
	buildSlots []int
	rows       int
	// One of these is in use.
	sparse *hashing
	dense  exec.Local[rowTotals]
}

// rowTotals is a worker's totals for every build row.
type rowTotals struct {
	totals  *totals
	feeder  *feeder
	met     []bool
	charged int
}

func (g *groupJoin) Start(buildRows *vector.Batch, cols operators.ColList, rows int) {
	g.buildRows, g.buildSlots, g.rows = buildRows, exec.Find(cols, g.sources), rows
	if len(g.distinct) > 0 || float64(rows*g.x.Threads) > max(freeSlots, slotsPerPair*g.pairs) {
		forecast := keys.Forecast{Rows: g.pairs, Groups: g.node.Rows}
		g.sparse = g.hashingBy([]types.Type{types.Int32}, []int{len(g.layout)}, g.account.Another(), forecast)
		return
	}
	g.dense = exec.NewLocal(g.x, func() *rowTotals {
		w := &rowTotals{totals: g.newTotals(), feeder: g.newFeeder(), met: make([]bool, rows)}
		w.totals.grow(rows)
		return w
	})
}

func (g *groupJoin) Add(worker int, seq int64, batch *vector.Batch) error {
	if g.sparse != nil {
		return g.sparse.add(worker, seq, batch)
	}
	w := g.dense.Get(worker)
	ids := vector.Data[int32](batch.Column(len(g.layout)))
	for _, id := range ids {
		w.met[id] = true
	}
	if err := w.feeder.add(w.totals, batch, ids, g.rows); err != nil {
		return err
	}
	return g.account.Track(&w.charged, w.totals.size()+g.rows)
}

// release lets go of the totals.
func (g *groupJoin) release() {
	g.account.Close()
	if g.sparse != nil {
		g.sparse.close()
	}
	g.sparse, g.dense = nil, exec.Local[rowTotals]{}
}

func (g *groupJoin) Finish() error {
	defer g.release()
	out := g.withBuildColumns(g.phases.Next())
	if g.sparse != nil {
		return g.sparse.give(out)
	}
	type merger struct {
		finisher
		totals  *totals
		live    []int32
		numbers vector.Buffer
	}
	workers := g.dense.All()
	mergers := exec.NewLocal(g.x, func() *merger { return &merger{totals: g.newTotals()} })
	return g.x.EachBatch(g.rows, func(worker int, seq int64, start, end int) error {
		m := mergers.Get(worker)
		m.live = metByAny(workers, start, end, vector.Resize(m.live, end-start))
		if len(m.live) == 0 {
			return nil
		}
		m.totals.reset()
		m.totals.grow(len(m.live))
		for _, w := range workers {
			if err := m.totals.merge(w.totals, m.live, vector.Sequence(len(m.live)), len(m.live)); err != nil {
				return err
			}
		}
		copy(vector.Reserve[int32](&m.numbers, types.Int32, vector.Int32, len(m.live)), m.live)
		batch, err := m.finish([]*vector.Vector{m.numbers.Finish(nil)}, m.totals, 0, len(m.live))
		if err != nil {
			return err
		}
		return out(worker, seq, batch)
	})
}

// metByAny returns the build rows from start up to end that the join gave. Out has room for all.
func metByAny(workers []*rowTotals, start, end int, out []int32) []int32 {
	n := 0
	for row := start; row < end; row++ {
		met := 0
		for _, w := range workers {
			met |= vector.Count(w.met[row])
		}
		out[n] = int32(row)
		n += met
	}
	return out[:n]
}

// withBuildColumns returns the sink for batches of build rows' numbers and then results.
func (g *groupJoin) withBuildColumns(out exec.Sink) exec.Sink {
	type giver struct {
		batch vector.Batch
		wide  vector.Buffer
		rows  []int32
	}
	givers := exec.NewLocal[giver](g.x, nil)
	resultSlots := exec.Find(append(operators.ColList{0}, g.cols()...), g.sources)
	return func(worker int, seq int64, in *vector.Batch) error {
		w := givers.Get(worker)
		w.rows = vector.Resize(w.rows, in.Len())
		for i, row := range w.wide.Ints(in.Column(0)) {
			w.rows[i] = int32(row)
		}
		w.batch.Reset(in.Len(), len(g.sources))
		w.batch.Take(g.buildRows, g.buildSlots, w.rows)
		w.batch.Take(in, resultSlots, nil)
		return out(worker, seq, &w.batch)
	}
}
