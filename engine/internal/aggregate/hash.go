package aggregate

import (
	"errors"
	"math"
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Hash implements physical.HashAggregate.
func Hash(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op := node.Op.(*physical.HashAggregate)
	p := newPlan(x, node.Inputs[0], op.Aggs, node.Cols)
	keyCols := op.Keys.List()
	phases := x.NewPhases(out)
	return p.withGroups(node, keyCols, func(h *hashing) error {
		return h.each(true, func(parts []*groups) error {
			giveTo := func(out exec.Sink) error { return give(x, parts, p.arrange(keyCols, node.Cols.List(), out)) }
			if h.hasSpilled() {
				return giveTo(phases.Next())
			}
			if err := x.AggregateFinished(node, level{parts: parts}.len(), giveTo); err != nil {
				return err
			}
			return giveTo(out)
		})
	})
}

// arrange returns the sink for batches of keys and then results, which gives out the wanted columns.
func (p *plan) arrange(keyCols, wanted operators.ColList, out exec.Sink) exec.Sink {
	return p.x.Rearrange(p.x.Slots(slices.Concat(keyCols, p.cols()), wanted), out)
}

// runHashed groups a node's input, and pushes the keys and results.
func (p *plan) runHashed(node *operators.PlanNode, keyCols operators.ColList, out exec.Sink) error {
	return p.withGroups(node, keyCols, func(h *hashing) error { return h.give(out) })
}

// withGroups groups a node's input for use.
func (p *plan) withGroups(node *operators.PlanNode, keyCols operators.ColList, use func(*hashing) error) error {
	h := p.newHashing(keyCols, p.x.NewAccount("an aggregate"), forecastOf(node))
	defer h.close()
	add := h.add
	if watch := p.x.Watches[node]; watch != nil {
		add = h.watched(watch)
	}
	// Only a watch can have enough, since nothing is given before the input ends.
	if err := p.x.Run(node.Inputs[0], add); err != nil && !errors.Is(err, exec.ErrEnough) {
		return err
	}
	return use(h)
}

// give pushes the keys and results of all the groups, once the input has ended.
func (h *hashing) give(out exec.Sink) error {
	phases := h.x.NewPhases(out)
	return h.each(false, func(parts []*groups) error { return give(h.x, parts, phases.Next()) })
}

func forecastOf(node *operators.PlanNode) keys.Forecast {
	return keys.Forecast{Rows: node.Inputs[0].Rows, Groups: node.Rows}
}

// hashing groups the batches given to its add, in a table for each worker. It owns its account.
type hashing struct {
	*grouping
	keySlots []int
	forecast keys.Forecast
	// whole keeps each worker's groups in one table.
	whole bool
	// pairs has, for each distinct feed, the grouping by the keys and its arguments.
	pairs   []*grouping
	workers exec.Local[hashWorker]
	spill
}

type hashWorker struct {
	groups  *spool
	pairs   []*spool
	feeder  *feeder
	columns []*vector.Vector
	picked  vector.Batch
}

func (p *plan) newHashing(keyCols operators.ColList, account *exec.Account, forecast keys.Forecast) *hashing {
	return p.hashingBy(p.x.Types(keyCols), p.x.Slots(p.layout, keyCols), account, forecast)
}

func (p *plan) hashingBy(keyTypes []types.Type, keySlots []int, account *exec.Account, forecast keys.Forecast) *hashing {
	const arrayShare = 4
	forecast.Room = max(account.Allowance()/arrayShare/p.x.Threads, 1)
	h := &hashing{grouping: &grouping{p, keyTypes, account}, keySlots: keySlots, forecast: forecast}
	h.pairsAccount, h.filesAccount = account.Another(), account.Another()
	h.pairsOnDisk = make([]*exec.Partitioner, len(p.distinct))
	for _, f := range p.distinct {
		pair := &grouping{&plan{x: p.x}, slices.Clone(h.keyTypes), h.pairsAccount}
		for _, arg := range f.args {
			pair.keyTypes = append(pair.keyTypes, arg.Type)
		}
		h.pairs = append(h.pairs, pair)
	}
	h.workers = exec.NewLocal(p.x, h.newWorker)
	return h
}

func (h *hashing) close() {
	h.account.Close()
	h.pairsAccount.Close()
	h.filesAccount.Close()
}

func (h *hashing) newWorker() *hashWorker {
	w := &hashWorker{groups: h.newSpool(h.forecast), feeder: h.newFeeder()}
	if h.whole {
		w.groups.limit = math.MaxInt
	}
	for _, pair := range h.pairs {
		w.pairs = append(w.pairs, pair.newSpool(h.forecast))
	}
	w.feeder.onDistinct = func(f *feed, batch *vector.Batch, rows []int32, args []*vector.Vector) {
		if len(rows) < batch.Len() {
			w.picked.Pick(batch, rows)
			batch = &w.picked
		}
		w.columns = append(h.keysOf(batch, w.columns), args...)
		pair := w.pairs[slices.Index(h.distinct, f)]
		pair.insert(w.columns, len(rows))
		pair.rows += len(rows)
	}
	return w
}

func (h *hashing) keysOf(batch *vector.Batch, columns []*vector.Vector) []*vector.Vector {
	columns = columns[:0]
	for _, slot := range h.keySlots {
		columns = append(columns, batch.Column(slot))
	}
	return columns
}

// add is a Sink.
func (h *hashing) add(worker int, seq int64, batch *vector.Batch) error {
	if rest := h.rest.Load(); rest != nil {
		return rest.Add(worker, seq, batch)
	}
	if _, err := h.group(worker, batch); err != nil {
		return err
	}
	return h.relieve(worker)
}

// group takes in a batch, and returns each row's group among the worker's.
func (h *hashing) group(worker int, batch *vector.Batch) ([]int32, error) {
	w := h.workers.Get(worker)
	w.columns = h.keysOf(batch, w.columns)
	ids := w.groups.insert(w.columns, batch.Len())
	if err := w.feeder.add(w.groups.totals, batch, ids, w.groups.len()); err != nil {
		return nil, err
	}
	for _, pair := range w.pairs {
		if err := pair.settle(0); err != nil {
			return nil, err
		}
	}
	return ids, w.groups.settle(batch.Len())
}

// finish returns all the groups of one that has not spilled, in parts that share no key.
// With alwaysRow and no keys, there is a group even for no input.
func (h *hashing) finish(alwaysRow bool) ([]*groups, error) {
	for i := range h.pairs {
		if err := h.eachDistinct(i, func(parts []*groups) error { return h.feedDistinct(i, parts) }); err != nil {
			return nil, err
		}
	}
	parts, err := h.combine(h.drain())
	if err == nil && len(parts) == 0 && alwaysRow {
		parts = h.forNoInput()
	}
	return parts, err
}

// drain hands over the workers' groups.
func (h *hashing) drain() (locals []*groups) {
	for _, w := range h.workers.All() {
		locals = append(locals, w.groups.drain()...)
	}
	return locals
}

// forNoInput returns the groups of no rows: one if there are no keys.
func (g *grouping) forNoInput() []*groups {
	if len(g.keyTypes) > 0 {
		return nil
	}
	only := g.newGroups(keys.Forecast{})
	only.table.Insert(nil, 1)
	only.totals.grow(1)
	return []*groups{only}
}

// drainPairs hands over a worker's arguments for one distinct feed.
func (h *hashing) drainPairs(w *hashWorker, which int) []*groups {
	defer func() { w.pairs[which] = h.pairs[which].newSpool(keys.Forecast{Room: h.forecast.Room}) }()
	return w.pairs[which].drain()
}

// eachDistinct gives use the keys and arguments of one feed, without duplicates, in one call or several.
func (h *hashing) eachDistinct(which int, use func(parts []*groups) error) error {
	if h.pairsOnDisk[which] != nil {
		return h.eachSpilledDistinct(which, use)
	}
	var locals []*groups
	for _, w := range h.workers.All() {
		locals = append(locals, h.drainPairs(w, which)...)
	}
	parts, err := h.pairs[which].combine(locals)
	if err != nil {
		return err
	}
	defer level{parts: parts}.release()
	return use(parts)
}

// feedDistinct gives such keys and arguments to the feed's measures.
func (h *hashing) feedDistinct(which int, parts []*groups) error {
	finishers := exec.NewLocal[finisher](h.x, nil)
	return eachBatch(h.x, parts, func(worker int, _ int64, p piece) error {
		batch, err := finishers.Get(worker).finish(p.table.Keys(), p.totals, p.start, p.end)
		if err != nil {
			return err
		}
		columns := make([]*vector.Vector, batch.Width())
		g := h.workers.Get(worker).groups
		for slot := range columns {
			columns[slot] = batch.Column(slot)
		}
		ids := g.insert(columns[:len(h.keySlots)], batch.Len())
		if err := g.totals.update(h.distinct[which], ids, columns[len(h.keySlots):], g.totals.grow(g.len()), false); err != nil {
			return err
		}
		return g.settle(batch.Len())
	})
}
