package reference

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// partition is the rows of one window partition, in order.
type partition struct {
	*Evaluation
	outer    *Scope
	ordering operators.Ordering
	rows     []Row
	// peerGroup numbers, from 0, each row's run of ties.
	peerGroup []int
}

func window(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error) {
	op := node.Op.(*operators.Window)
	rows, err := e.Rows(node.Inputs[0], outer)
	var out []Row
	for _, members := range e.runs(rows, operators.Ascending(op.Partition.List()...)) {
		p := partition{Evaluation: e, outer: outer, ordering: op.Ordering}
		for number, peers := range e.runs(members, op.Ordering) {
			p.rows = append(p.rows, peers...)
			p.peerGroup = append(p.peerGroup, slices.Repeat([]int{number}, len(peers))...)
			if slices.ContainsFunc(op.Calls, tellsPeersApart) {
				e.noteChoice(node, peers)
			}
		}
		if err := p.checkArguments(op.Calls); err != nil {
			return nil, err
		}
		for i, row := range p.rows {
			for _, call := range op.Calls {
				v, err := p.call(call, i)
				if err != nil {
					return nil, err
				}
				row = row.With(Cell{call.Call.Col, v})
			}
			out = append(out, row)
		}
	}
	return out, err
}

// checkArguments fails if an argument does on any row, since an engine may compute them all before it looks at frames.
func (p *partition) checkArguments(calls operators.WindowCalls) error {
	for _, call := range calls {
		if !(operators.AggCalls{call.Call}).Usage().CanFail {
			continue
		}
		if call.Func == operators.WindowAggregate {
			if _, err := p.fold(call.Call, p.rows, p.outer); err != nil {
				return err
			}
			continue
		}
		for i := range p.rows {
			if _, err := p.at(call.Call.Args[0], i); err != nil {
				return err
			}
		}
	}
	return nil
}

func tellsPeersApart(call operators.WindowCall) bool {
	switch call.Func {
	case operators.Rank, operators.DenseRank, operators.PercentRank, operators.CumeDist:
		return false
	case operators.WindowAggregate:
		whole := call.Frame.Start.Kind == operators.UnboundedPreceding && call.Frame.End.Kind == operators.UnboundedFollowing
		return call.Frame.Unit == operators.FrameRows && !whole
	}
	return true
}

func (p *partition) call(call operators.WindowCall, i int) (types.Value, error) {
	before, _ := slices.BinarySearch(p.peerGroup, p.peerGroup[i])
	through, _ := slices.BinarySearch(p.peerGroup, p.peerGroup[i]+1)
	switch call.Func {
	case operators.RowNumber:
		return types.NewInt(int64(i + 1)), nil
	case operators.Rank:
		return types.NewInt(int64(before + 1)), nil
	case operators.DenseRank:
		return types.NewInt(int64(p.peerGroup[i] + 1)), nil
	case operators.PercentRank:
		return types.NewFloat64(float64(before) / float64(max(len(p.rows)-1, 1))), nil
	case operators.CumeDist:
		return types.NewFloat64(float64(through) / float64(len(p.rows))), nil
	case operators.Ntile:
		return p.ntile(call.Call.Args[0], i)
	case operators.Lag, operators.Lead:
		return p.neighbour(call, i)
	}
	frame, err := p.frame(call.Frame, i)
	if err != nil {
		return types.Null, err
	}
	if call.Func == operators.WindowAggregate {
		return p.fold(call.Call, frame, p.outer)
	}
	nth := int64(1)
	switch call.Func {
	case operators.LastValue:
		nth = int64(max(len(frame), 1))
	case operators.NthValue:
		v, err := p.positive(call.Call.Args[1], i, "nth_value")
		if v.IsNull() {
			return v, err
		}
		nth = v.Int()
	}
	if nth > int64(len(frame)) {
		return types.Null, nil
	}
	return p.Value(call.Call.Args[0], &Scope{frame[nth-1], p.outer})
}

func (p *partition) at(s *operators.Scalar, i int) (types.Value, error) {
	return p.Value(s, &Scope{p.rows[i], p.outer})
}

func (p *partition) positive(s *operators.Scalar, i int, function string) (types.Value, error) {
	v, err := p.at(s, i)
	if !v.IsNull() && v.Int() <= 0 {
		return types.Null, types.Errorf(types.InvalidParameter, "argument of %s must be greater than zero", function)
	}
	return v, err
}

// ntile deals the rows into buckets in order. The first buckets take the rows that are left over.
func (p *partition) ntile(arg *operators.Scalar, i int) (types.Value, error) {
	buckets, err := p.positive(arg, 0, "ntile")
	if buckets.IsNull() {
		return buckets, err
	}
	size, extra := int64(len(p.rows))/buckets.Int(), int64(len(p.rows))%buckets.Int()
	if inLarger := extra * (size + 1); int64(i) >= inLarger {
		return types.NewInt(extra + (int64(i)-inLarger)/size + 1), nil
	}
	return types.NewInt(int64(i)/(size+1) + 1), nil
}

func (p *partition) neighbour(call operators.WindowCall, i int) (types.Value, error) {
	offset, err := p.at(call.Call.Args[1], i)
	if offset.IsNull() {
		return offset, err
	}
	other := int64(i) + offset.Int()
	if call.Func == operators.Lag {
		other = int64(i) - offset.Int()
	}
	if other < 0 || other >= int64(len(p.rows)) {
		return p.at(call.Call.Args[2], i)
	}
	return p.at(call.Call.Args[0], int(other))
}
