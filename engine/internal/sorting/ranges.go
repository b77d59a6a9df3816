package sorting

import (
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// Rows that do not fit in memory are divided into ranges of their keys, at splitters from a sample. The rows
// that equal a splitter have a range to themselves, which needs no sort. So however skewed the keys are, and
// however poor the sample, dividing a range again makes it smaller.

const (
	splitters          = 63
	samplesPerSplitter = 32
	// Neighbouring ranges are taken together up to mostJoined bytes.
	mostJoined = 16 << 20
)

// Division says how an operator divides its rows.
type Division struct {
	Layout   operators.ColList
	Ordering operators.Ordering
	Need     exec.Need
}

// Ranges is some rows on disk. Every other part, from the second, has the rows that equal a splitter.
type Ranges struct {
	Division
	x       *exec.Context
	account *exec.Account
	parts   []*exec.Rows
}

// Hold takes the rows that give pushes. It returns them as a relation if they fit in memory, and otherwise in ranges.
func (d Division) Hold(x *exec.Context, account *exec.Account, give func(exec.Sink) error) (*exec.Relation, *Ranges, error) {
	var partitioner *exec.Partitioner
	overflow := x.NewOverflow(account, d.Need, func(sample *exec.Rows) (_ exec.Sink, err error) {
		partitioner, err = d.partitioner(x, account, sample)
		return partitioner.Add, err
	})
	if err := give(overflow.Add); err != nil {
		return nil, nil, err
	}
	held, err := overflow.Finish()
	if err != nil {
		return nil, nil, err
	} else if held != nil {
		held.Cols = d.Layout
		return held, nil, nil
	}
	parts, err := partitioner.Finish()
	return nil, &Ranges{d, x, account, parts}, err
}

// Divide returns the ranges of one or more rows that have been put aside.
func (d Division) Divide(x *exec.Context, account *exec.Account, rows *exec.Rows) (*Ranges, error) {
	partitioner, err := d.partitioner(x, account, rows)
	if err != nil {
		return nil, err
	}
	parts, err := partitioner.Partition(func(in exec.Sink) error { return x.Give(rows, in) })
	return &Ranges{d, x, account, parts}, err
}

// Each visits runs of the rows in order, each with an account for the work on it. Rows that are
// equal are in one run. A run that does not fit in memory has only equal rows.
func (r *Ranges) Each(visit func(rows *exec.Rows, account *exec.Account, fits bool) error) error {
	for at := 0; at < len(r.parts); {
		account, run := r.account.Below(), &exec.Rows{}
		for ; at < len(r.parts); at++ {
			rows, bytes := run.Len+r.parts[at].Len, run.Bytes+r.parts[at].Bytes
			if !account.Fits(r.Need, rows, bytes) || run.Len > 0 && bytes > mostJoined {
				break
			}
			run.Append(r.parts[at])
		}
		var err error
		if run.Len > 0 {
			err = visit(run, account, true)
		} else if at < len(r.parts) {
			err = r.visitLarge(at, account, visit)
			at++
		}
		account.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Ranges) visitLarge(part int, account *exec.Account, visit func(*exec.Rows, *exec.Account, bool) error) error {
	if part%2 == 1 || len(r.Ordering) == 0 {
		return visit(r.parts[part], account, false)
	}
	finer, err := r.Divide(r.x, account, r.parts[part])
	if err != nil {
		return err
	}
	return finer.Each(visit)
}

func (d Division) partitioner(x *exec.Context, account *exec.Account, rows *exec.Rows) (*exec.Partitioner, error) {
	if len(d.Ordering) == 0 {
		return x.NewPartitioner(account, 1, func() exec.Route { return func(*vector.Batch, []uint8) {} }), nil
	}
	cols := make(operators.ColList, len(d.Ordering))
	for i, key := range d.Ordering {
		cols[i] = key.Col
	}
	sample, err := rows.Sample(x.Slots(d.Layout, cols), splitters*samplesPerSplitter)
	if err != nil {
		return nil, err
	}
	bounds := pickSplitters(KeysOf(x, vector.NewBatch(sample[0].Len(), sample...), cols, d.Ordering))
	return x.NewPartitioner(account, 2*bounds[0].Values.Len()+1, func() exec.Route {
		return func(batch *vector.Batch, parts []uint8) { route(bounds, KeysOf(x, batch, d.Layout, d.Ordering), parts) }
	}), nil
}

// pickSplitters returns distinct rows of a sample, in order and evenly spaced.
func pickSplitters(sample []Key) []Key {
	fields, o := normalize(sample)
	sorted := o.serialRows(fields, sample[0].Values.Len(), nil)
	picked := make([]int32, splitters)
	for i := range picked {
		picked[i] = sorted[(i+1)*len(sorted)/(splitters+1)]
	}
	picked = slices.CompactFunc(picked, func(a, b int32) bool {
		return !slices.ContainsFunc(sample, func(key Key) bool { return key.compareWith(int(a), key.Values, int(b)) != 0 })
	})
	for i := range sample {
		sample[i].Values = sample[i].Values.Gather(picked).Compact()
	}
	return sample
}

// route sorts a batch's keys between two copies of the splitters. The sort is stable, so the rows that equal
// a splitter come between its copies. A row's part is then the number of copies before it.
func route(bounds, list []Key, parts []uint8) {
	for i, key := range list {
		list[i].Values = vector.Concat(key.Values.Type(), bounds[i].Values, key.Values, bounds[i].Values)
	}
	fields, o := normalize(list)
	first, part := int32(bounds[0].Values.Len()), uint8(0)
	for _, row := range o.serialRows(fields, list[0].Values.Len(), nil) {
		if at := uint(row - first); at < uint(len(parts)) {
			parts[at] = part
		} else {
			part++
		}
	}
}
