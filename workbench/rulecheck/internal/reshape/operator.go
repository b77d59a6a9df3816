package reshape

import (
	"math"
	"slices"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/internal/plans"
)

// conds returns the conjuncts of a filter or a join.
func (p *place) conds() (operators.Conds, bool) {
	if filter, ok := p.Op.(*operators.Filter); ok {
		return filter.Conds, true
	}
	_, on, ok := joinAt(p.node)
	return on, ok
}

func (p *place) withConds(conds operators.Conds) operators.Operator {
	if join, _, ok := joinAt(p.node); ok {
		return p.withJoin(join, conds)
	}
	return &operators.Filter{Conds: conds}
}

func (p *place) withJoin(join operators.JoinType, on operators.Conds) operators.Operator {
	if p.Op.Def() == operators.DependentJoinDef {
		return &operators.DependentJoin{On: on, Join: join}
	}
	return join.On(on)
}

// withinInputs returns the operator without the parts that read a column which a change below has removed.
func (p *place) withinInputs() operators.Operator {
	cols := offered(p.node).Union(p.outer)
	if operators.UsageOf(p.Op).Reads.SubsetOf(cols) {
		return p.Op
	}
	switch op := p.Op.(type) {
	case *operators.Trim:
		return &operators.Trim{Cols: op.Cols.Intersect(cols)}
	case *operators.Aggregate:
		lost := func(agg operators.AggCall) bool { return !operators.AggCalls{agg}.Usage().Reads.SubsetOf(cols) }
		return &operators.Aggregate{Keys: op.Keys.Intersect(cols), Aggs: slices.DeleteFunc(slices.Clone(op.Aggs), lost)}
	}
	if conds, ok := p.conds(); ok {
		conds, _ = conds.Split(func(cond scalar) bool { return cond.Cols().SubsetOf(cols) })
		return p.withConds(conds)
	}
	return p.Op
}

// changeConds adds each hazard to a condition, and puts some in its place.
func (p *place) changeConds() {
	conds, ok := p.conds()
	if !ok {
		return
	}
	for col := range offered(p.node).All() {
		if flag := p.q.Col(col); flag.Type == types.Bool {
			p.become(p.withConds(operators.NewConds(flag)))
			p.become(p.withConds(operators.NewConds(p.q.Not(flag))))
		}
	}
	p.addFlag()
	for _, hazard := range p.predicates(p.readable()) {
		p.become(p.withConds(conds.With(hazard)))
		if !conds.Safe() && !hazard.Safe() {
			p.become(p.withConds(operators.NewConds(hazard).And(conds)))
		}
		if !conds.Empty() && (hazard.Cols().Len() > 1 || hazard.Safe() && !hazard.RejectsNull(hazard.Cols())) {
			p.become(p.withConds(operators.NewConds(hazard)))
		}
	}
}

// addFlag makes the condition a new boolean column, which comes from below the first input, since a rule may take it for that input's own.
func (p *place) addFlag() {
	first := p.Inputs[0]
	if len(first.Inputs) == 0 {
		return
	}
	for _, x := range p.numbers(columnsOf(first.Inputs[0])) {
		flag := p.define(p.compare(types.Greater, x, p.number(1, x)))
		flagged := operators.NewNode(&operators.Project{Items: operators.Projections{flag}}, first.Inputs[0])
		input := operators.NewNode(first.Op, slices.Concat([]node{flagged}, first.Inputs[1:])...)
		p.put(p.withConds(operators.NewConds(p.q.Col(flag.Col))), slices.Concat([]node{input}, p.Inputs[1:])...)
	}
}

// changeOperands puts a hazard, or another column, in the place of each integer that an expression reads.
func (p *place) changeOperands() {
	for _, target := range plans.Scalars(p.q, p.Op) {
		for col := range target.Cols().All() {
			x := p.q.Col(col)
			if !x.Type.IsInteger() {
				continue
			}
			for _, value := range slices.Concat(p.values(x), p.readable(), p.namesakes(col)) {
				if value.Type != x.Type || value == x {
					continue
				}
				p.replaceScalar(target, p.q.Substitute(target, x.Cols(), func(operators.ColID) scalar { return value }))
			}
		}
	}
}

// namesakes returns the inputs' other columns of the same name, such as the key of another table.
func (p *place) namesakes(col operators.ColID) (others []scalar) {
	for other := range offered(p.node).Remove(col).All() {
		if p.q.Column(other).Name == p.q.Column(col).Name {
			others = append(others, p.q.Col(other))
		}
	}
	return others
}

// changeFields changes what is not an expression: a kind of join, keys, counts and lists.
func (p *place) changeFields() {
	numbers := p.readable()
	own := slices.DeleteFunc(slices.Clone(numbers), func(x scalar) bool { return p.outer.Contains(x.AsColumn()) })
	switch op := p.Op.(type) {
	case *operators.Aggregate:
		p.changeAggregate(op, numbers, own)
	case *operators.Limit:
		for _, rows := range [][2]int64{{0, 0}, {1, 0}, {2, 0}, {1, 1}, {operators.NoLimit, 1}, {math.MaxInt64, 1}} {
			p.become(&operators.Limit{Ordering: op.Ordering, Count: rows[0], Offset: rows[1]})
		}
		for _, x := range own {
			p.become(&operators.Limit{Ordering: p.totalOrder(x, offered(p.node)), Count: 1})
			p.become(&operators.Limit{Ordering: operators.Ascending(x.AsColumn()), Count: 1})
		}
	case *operators.Project:
		for _, x := range numbers {
			for _, value := range p.values(x) {
				p.become(&operators.Project{Items: append(slices.Clip(op.Items), p.define(value))})
			}
		}
	case *operators.Window:
		p.changeWindow(op, own)
	case *operators.Trim:
		for col := range offered(p.node).Minus(op.Cols).All() {
			p.become(&operators.Trim{Cols: op.Cols.Add(col)})
		}
	default:
		p.changeJoin(own)
	}
}

func (p *place) define(value scalar) operators.Projection {
	return operators.Projection{Col: p.q.NewColumn("z", value.Type), Expr: value}
}

func (p *place) totalOrder(first scalar, cols operators.ColSet) operators.Ordering {
	return operators.Ascending(append(first.Cols().List(), cols.Minus(first.Cols()).List()...)...)
}

func (p *place) changeAggregate(op *operators.Aggregate, numbers, own []scalar) {
	// The keys become aggregates, so that what reads them can stay.
	whole, from, to := p.summary(op.Keys)
	whole.Aggs = append(whole.Aggs, op.Aggs...)
	p.changes = append(p.changes, change{operators.NewNode(whole, p.Inputs...), from, to})
	p.changes = append(p.changes, change{operators.NewNode(whole, p.pinned(p.Inputs[0], op.Keys)), from, to})
	p.become(&operators.Aggregate{})
	for _, x := range own {
		p.become(&operators.Aggregate{Keys: op.Keys.Union(x.Cols()), Aggs: op.Aggs})
	}
	for _, x := range numbers {
		for _, agg := range p.aggregates(x) {
			p.become(&operators.Aggregate{Keys: op.Keys, Aggs: append(slices.Clip(op.Aggs), agg)})
		}
	}
}

// pinned returns a plan in which the integers among cols, and those that its joins read, each have one value.
// No key at all then determines them, and yet the plan may have no row.
func (p *place) pinned(n node, cols operators.ColSet) node {
	if _, on, ok := joinAt(n); ok {
		cols = cols.Union(on.Cols())
		return operators.NewNode(n.Op, p.pinned(n.Inputs[0], cols), p.pinned(n.Inputs[1], cols))
	}
	var pins operators.Conds
	for col := range cols.Intersect(columnsOf(n)).All() {
		if x := p.q.Col(col); x.Type.IsInteger() {
			pins = pins.With(p.compare(types.Equal, x, p.number(1, x)))
		}
	}
	if pins.Empty() {
		return n
	}
	return operators.NewNode(&operators.Filter{Conds: pins}, n)
}

func (p *place) changeWindow(op *operators.Window, own []scalar) {
	p.become(&operators.Window{Partition: op.Partition, Calls: op.Calls})
	p.become(&operators.Window{Ordering: op.Ordering, Calls: op.Calls})
	whole := operators.Frame{End: operators.Bound{Kind: operators.UnboundedFollowing}}
	for _, x := range own {
		p.become(&operators.Window{Partition: op.Partition.Union(x.Cols()), Ordering: op.Ordering, Calls: op.Calls})
		total := operators.WindowCall{Func: operators.WindowAggregate, Call: p.call(builtin.Sum, x), Frame: whole}
		p.become(&operators.Window{Partition: op.Partition, Ordering: op.Ordering, Calls: append(slices.Clip(op.Calls), total)})
	}
}

// changeJoin gives a join each other kind, and swaps its inputs.
func (p *place) changeJoin(own []scalar) {
	old, on, ok := joinAt(p.node)
	if !ok {
		return
	}
	tests := []scalar{p.q.Bool(true)}
	if len(own) > 1 {
		x, y := own[0], own[len(own)-1]
		equal := p.compare(types.Equal, x, y)
		tests = append(tests, equal, p.compare(types.Less, x, y), p.compare(types.NotDistinct, x, y), p.compare(types.Equal, p.volatile(x), y),
			p.q.Or(equal, p.compare(types.Equal, p.sibling(x), p.sibling(y))))
	}
	for kind := operators.Inner; kind <= operators.Single; kind++ {
		join := operators.JoinType{Kind: kind}
		if kind == operators.Mark {
			join.Mark = old.Mark
			if old.Mark == 0 {
				join.Mark = p.q.NewColumn("mark", types.Bool)
			}
		}
		switch {
		case kind == operators.Mark || kind == operators.NullAwareAnti:
			for _, join.Test = range tests {
				p.become(p.withJoin(join, on))
			}
		case kind != old.Kind && (kind != operators.Full || p.Op.Def() != operators.DependentJoinDef):
			p.become(p.withJoin(join, on))
		}
	}
	p.put(p.Op, p.Inputs[1], p.Inputs[0])
}

// simplify leaves out the operator, or one of its conjuncts, keys or items.
func (p *place) simplify() {
	for _, input := range p.Inputs {
		if !p.isFixed() && input.Op.Def() != operators.CTEProducerDef {
			p.changes = append(p.changes, change{node: input})
		}
	}
	conds, _ := p.conds()
	for _, cond := range conds {
		p.become(p.withConds(conds.Without(cond)))
	}
	switch op := p.Op.(type) {
	case *operators.Aggregate:
		for key := range op.Keys.All() {
			p.become(&operators.Aggregate{Keys: op.Keys.Remove(key), Aggs: op.Aggs})
		}
		for i := range op.Aggs {
			p.become(&operators.Aggregate{Keys: op.Keys, Aggs: slices.Concat(op.Aggs[:i], op.Aggs[i+1:])})
		}
	case *operators.Project:
		for i := range op.Items {
			p.become(&operators.Project{Items: slices.Concat(op.Items[:i], op.Items[i+1:])})
		}
	}
}

// simplifyScalars puts one of its own arguments in the place of each part of an expression. A volatile part may also become a column.
func (p *place) simplifyScalars() {
	for _, whole := range plans.Scalars(p.q, p.Op) {
		for _, simpler := range p.simplerScalars(whole) {
			p.replaceScalar(whole, simpler)
		}
	}
}

func (p *place) simplerScalars(s scalar) (simpler []scalar) {
	candidates := slices.Clone(s.Args)
	if s.Volatile() {
		for _, x := range p.readable() {
			candidates = append(candidates, x, p.q.Cast(x, types.Float64), p.compare(types.Greater, x, p.number(0, x)))
		}
	}
	simpler = slices.DeleteFunc(candidates, func(candidate scalar) bool { return candidate.Type != s.Type })
	for i, arg := range s.Args {
		for _, other := range p.simplerScalars(arg) {
			args := slices.Clone(s.Args)
			args[i] = other
			simpler = append(simpler, p.q.Scalar(s.Op, args...))
		}
	}
	return simpler
}

// replaceScalar offers the operator with another scalar in the place of one of its own.
func (p *place) replaceScalar(old, with scalar) {
	p.become(p.Op.Rewrite(&operators.Rewriter{Query: p.q, Scalar: func(s scalar) scalar {
		if s == old {
			return with
		}
		return s
	}}))
}
