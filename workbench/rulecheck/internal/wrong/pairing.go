package wrong

import (
	"slices"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// The mistakes that a Pairing can make.
const (
	noMistake = iota
	repeatsInput
	repeatsOutput
	cutsText
	readsIntegers
)

// Pack returns the rule of that name, with the operator that some rules yield.
func Pack(name string) riffle.Pack {
	return riffle.Pack{
		Optimizer: optimizer.Pack{
			Rules: slices.DeleteFunc(Rules(), func(rule *memo.Rule) bool { return rule.Name != name }),
			Costs: map[*operators.Def]cost.Func{PairingDef: func(*memo.Expr) operators.Cost { return 1 }},
		},
		Execution: map[*operators.Def]engine.Operator{PairingDef: runPairing},
	}
}

// equated returns the columns of a condition that is one equality between the inputs, or zeros.
func equated(on operators.Conds, left, right *memo.Group) (x, y operators.ColID) {
	if len(on) != 1 {
		return 0, 0
	}
	_, _, ofColumns := on[0].AsEquality()
	ofLeft, ofRight, links := on[0].AsJoinKey(left.Cols(), right.Cols())
	if !ofColumns || !links {
		return 0, 0
	}
	return ofLeft.AsColumn(), ofRight.AsColumn()
}

func (op *Pairing) matches(x, y types.Value) bool {
	const prefix = 8
	switch {
	case x.IsNull() || y.IsNull():
		return false
	case op.Mistake == readsIntegers:
		return x.Int() == y.Int()
	case op.Mistake == cutsText && x.Kind() == types.KindText:
		return x.Text()[:min(prefix, len(x.Text()))] == y.Text()[:min(prefix, len(y.Text()))]
	}
	return types.Compare(x, y) == 0
}

// pairer is one worker of a Pairing.
type pairer struct {
	*engine.Task
	op                  *Pairing
	emit                engine.Emit
	right               *vector.Batch
	leftRows, rightRows []int32
	batches             int
}

func runPairing(t *engine.Task) error {
	right, err := t.Collect(1)
	if err != nil {
		return err
	}
	return t.Stream(0, func(emit engine.Emit) func(*vector.Batch) error {
		p := &pairer{Task: t, op: t.Node.Op.(*Pairing), emit: emit, right: right}
		return p.take
	})
}

func (p *pairer) take(left *vector.Batch) error {
	rows := slices.Clone(vector.Sequence(left.Len()))
	if p.op.Mistake == repeatsInput && p.batches > 0 {
		rows = append(rows, 0)
	}
	p.batches++
	leftKeys := left.Column(p.Slots(0, operators.Cols(p.op.LeftKey))[0])
	rightKeys := p.right.Column(p.Slots(1, operators.Cols(p.op.RightKey))[0])
	for _, row := range rows {
		for match := range p.right.Len() {
			if !p.op.matches(leftKeys.Value(int(row)), rightKeys.Value(match)) {
				continue
			}
			if err := p.add(left, row, int32(match)); err != nil {
				return err
			}
		}
	}
	return p.flush(left)
}

func (p *pairer) add(left *vector.Batch, row, match int32) error {
	p.leftRows = append(p.leftRows, row)
	p.rightRows = append(p.rightRows, match)
	if len(p.leftRows) < vector.BatchRows {
		return nil
	}
	err := p.flush(left)
	if err != nil || p.op.Mistake != repeatsOutput {
		return err
	}
	return p.add(left, row, match)
}

func (p *pairer) flush(left *vector.Batch) error {
	var out vector.Batch
	out.Reset(len(p.leftRows), p.Node.Cols.Len())
	out.Take(left, p.Slots(0, p.Node.Cols), p.leftRows)
	out.Take(p.right, p.Slots(1, p.Node.Cols), p.rightRows)
	p.leftRows, p.rightRows = nil, nil
	return p.emit(&out)
}
