package join

import (
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/stream"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// joinInRuns joins rows that their keys cannot divide. It cuts the side that the join preserves, if there is one,
// since each of that side's rows is then decided by one pass over the other side.
func (s *spill) joinInRuns(rows pair, account *exec.Account) error {
	op := s.builtOn(physical.Left)
	switch {
	case s.first != nil:
		return s.joinInMemory(s.builtOn(physical.Right), s.replay(rows), s.cols, account, s.phases.Next())
	case s.nullAware && s.keepsProbe:
		return s.markInRuns(rows, account)
	case s.kind == operators.Inner:
		op.Build = s.op.Build
	case s.kind == operators.Full:
		op.Join.Kind = operators.Left
		if err := s.giveUnmatchedRight(rows, account); err != nil {
			return err
		}
	}
	for _, run := range s.runsOf(rows[op.Build], account) {
		rows[op.Build] = run
		if err := s.joinInMemory(op, s.replay(rows), s.cols, account, s.phases.Next()); err != nil {
			return err
		}
	}
	return nil
}

func (s *spill) runsOf(all *exec.Rows, account *exec.Account) []*exec.Rows {
	return all.Split(func(rows, bytes int) bool { return account.Fits(s.need, rows, bytes) })
}

// giveUnmatchedRight gives the part of a full join that a left join does not, by an anti join with the sides exchanged.
func (s *spill) giveUnmatchedRight(rows pair, account *exec.Account) error {
	anti := &physical.HashJoin{Join: operators.JoinType{Kind: operators.Anti}, Residual: s.op.Residual, Build: physical.Left}
	for _, key := range s.op.Keys {
		key.Left, key.Right = key.Right, key.Left
		anti.Keys = append(anti.Keys, key)
	}
	own := s.cols.Intersect(s.inputs[physical.Right].cols.Set())
	slots, padding := exec.Find(own.List(), s.cols.List()), exec.Nulls(s.x.Types(s.cols.List()), vector.BatchRows)
	batches := exec.NewLocal[vector.Batch](s.x, nil)
	for _, run := range s.runsOf(rows[physical.Right], account) {
		inputs, out := s.replay(pair{rows[physical.Left], run}), s.phases.Next()
		slices.Reverse(inputs)
		err := s.joinInMemory(anti, inputs, own, account, func(worker int, seq int64, in *vector.Batch) error {
			batch := batches.Get(worker)
			batch.Cut(padding, 0, in.Len())
			batch.Take(in, slots, nil)
			return out(worker, seq, batch)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// markInRuns is for a null-aware join, which cannot be built on the left. Each run of the right side
// marks all the left rows, which carry the OR of their marks from one pass to the next.
func (s *spill) markInRuns(rows pair, account *exec.Account) error {
	x := s.x
	defer x.WithOwnQuery()()
	op, carried := s.builtOn(physical.Right), x.Query.NewColumn("marks", types.Bool)
	op.Join.Kind, op.Join.Mark = operators.Mark, x.Query.NewColumn("mark", types.Bool)
	left := x.Replay(rows[physical.Left], s.inputs[physical.Left].cols)
	layout, marks := left.Cols.Add(carried).List(), x.Query.Col(op.Join.Mark)

	stored := account.Another()
	defer func() { stored.Close() }()
	for _, run := range s.runsOf(rows[physical.Right], account) {
		previous, marked := stored, left.Cols.Add(op.Join.Mark)
		stored = account.Another()
		store, slots := x.NewDiskStore(stored), exec.Find(layout, layout)
		slots[len(slots)-1] = marked.Len()
		inputs := []*operators.PlanNode{left, x.Replay(run, s.inputs[physical.Right].cols)}
		err := s.joinInMemory(op, inputs, marked, account, x.Extend(marked.List(), []*operators.Scalar{marks}, x.Rearrange(slots, store.Add)))
		previous.Close()
		if err != nil {
			return err
		}
		next, err := store.Finish()
		if err != nil {
			return err
		}
		left, marks = x.Replay(next, layout), x.Query.Or(x.Query.Col(carried), x.Query.Col(op.Join.Mark))
	}

	if s.kind != operators.Mark {
		return x.Run(left, stream.Filtering(x, layout, operators.NewConds(x.Query.Not(x.Query.Col(carried))), s.cols.List(), s.phases.Next()))
	}
	named := append(slices.Clone(layout[:len(layout)-1]), s.op.Join.Mark)
	return x.Run(left, x.Rearrange(x.Slots(named, s.cols.List()), s.phases.Next()))
}
