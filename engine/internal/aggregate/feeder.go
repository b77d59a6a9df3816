package aggregate

import (
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// feeder computes the arguments of a plan's calls, and hands them to totals. It serves one goroutine.
type feeder struct {
	plan     *plan
	filters  []*eval.Filter
	programs []*eval.Program
	// onDistinct takes the arguments of a distinct feed, for some rows of a batch.
	onDistinct func(f *feed, batch *vector.Batch, rows []int32, args []*vector.Vector)

	filtered                      vector.Batch
	args                          []*vector.Vector
	buffers                       []vector.Buffer
	stageIDs, feedIDs, live, dead []int32
}

func (p *plan) newFeeder() *feeder {
	f := &feeder{plan: p, filters: make([]*eval.Filter, len(p.stages)), programs: make([]*eval.Program, len(p.stages))}
	for i, s := range p.stages {
		f.programs[i] = eval.NewProgram(p.x.Input(p.layout), s.scalars...)
		if s.filter != nil {
			f.filters[i] = eval.NewFilter(p.x.Input(p.layout), operators.NewConds(s.filter))
		}
	}
	return f
}

func pick(out, ids, rows []int32) []int32 {
	out = vector.Resize(out, len(rows))
	for i, row := range rows {
		out[i] = ids[row]
	}
	return out
}

// add takes in a batch whose rows belong to the groups ids, after which there are that many groups.
func (f *feeder) add(t *totals, in *vector.Batch, ids []int32, groups int) error {
	before := t.grow(groups)
	for i, s := range f.plan.stages {
		batch, stageIDs := in, ids
		if f.filters[i] != nil {
			rows, err := f.filters[i].Select(in)
			if err != nil {
				return err
			} else if len(rows) == 0 {
				continue
			}
			f.filtered.Pick(in, rows)
			f.stageIDs = pick(f.stageIDs, ids, rows)
			batch, stageIDs = &f.filtered, f.stageIDs
		}
		err := f.programs[i].Each(batch, func(piece *vector.Batch, start int, values []*vector.Vector) (err error) {
			for k := 0; k < len(s.feeds) && err == nil; k++ {
				feed := s.feeds[k]
				switch rows, feedIDs := f.dropNulls(t, feed, values, stageIDs[start:start+piece.Len()]); {
				case len(rows) == 0:
				case feed.distinct:
					f.onDistinct(feed, piece, rows, f.args)
				default:
					err = t.update(feed, feedIDs, f.args, before, len(rows) == len(ids))
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// dropNulls sets args to a feed's arguments in the rows where none is NULL, and returns those rows and their groups.
func (f *feeder) dropNulls(t *totals, feed *feed, values []*vector.Vector, ids []int32) (rows, liveIDs []int32) {
	all := vector.Sequence(len(ids))
	rows, f.args = all, f.args[:0]
	for _, position := range feed.positions {
		v := values[position]
		f.args = append(f.args, v)
		if v.Nulls() != nil {
			f.live = vector.Resize(f.live, len(ids))
			rows = vector.SelectNotNull(v, rows, f.live)
		}
	}
	if len(rows) == len(ids) {
		return rows, ids
	}
	if feed.skipped != none {
		f.dead = vector.Resize(f.dead, len(ids))
		f.feedIDs = pick(f.feedIDs, ids, vector.Subtract(all, rows, f.dead))
		t.wake(feed.skipped)
		_ = t.states[feed.skipped].Add(f.feedIDs, nil) // counting cannot fail
	}
	if len(feed.measures) == 0 {
		return nil, nil
	}
	f.buffers = vector.Resize(f.buffers, len(f.args))
	for i, v := range f.args {
		f.args[i] = f.buffers[i].Gather(v, rows)
	}
	f.feedIDs = pick(f.feedIDs, ids, rows)
	return rows, f.feedIDs
}
