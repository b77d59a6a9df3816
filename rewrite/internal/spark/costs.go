package spark

import (
	"context"
	"math"

	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// Costs are nanoseconds of processor time. A width counts words of 8 bytes.
const (
	// stage is for planning, compiling and scheduling the tasks on one side of an exchange.
	stage = 80e6
	// A shuffled row is serialized, compressed, written and read back. A broadcast one is collected by the driver, which builds the table alone.
	shuffleRow, shuffleWord     = 200, 30
	broadcastRow, broadcastWord = 800, 100
	// A join's table has cachedRows or more when a probe begins to miss the caches.
	buildRow, probeRow, probeMiss, cachedRows = 200, 15, 80, 1 << 17
	pairRow, pairWord                         = 10, 4
	// sortRow is for each row of a sort-merge join.
	sortRow = 300
)

func costs() map[*operators.Def]cost.Func {
	return map[*operators.Def]cost.Func{
		ExchangeDef:                  priced(exchangeCost),
		BroadcastJoinDef:             priced(broadcastJoinCost),
		physical.HashJoinDef:         priced(shuffledJoinCost),
		physical.HashAggregateDef:    plus(physical.HashAggregateDef, mergeCost),
		physical.PartialAggregateDef: plus(physical.PartialAggregateDef, mergeCost),
		physical.GroupingSetsDef:     plus(physical.GroupingSetsDef, expandCost),
		physical.WindowDef:           plus(physical.WindowDef, repartitionCost),
		physical.PartitionTopNDef:    plus(physical.PartitionTopNDef, repartitionCost),
		physical.CTEProducerDef:      plus(physical.CTEProducerDef, repartitionCost),
		physical.CTEConsumerDef:      priced(func(e *memo.Expr) float64 { return shuffle(sizeOf(e, e.Group())) / 3 }),
	}
}

func priced(price func(*memo.Expr) float64) cost.Func {
	return func(e *memo.Expr) operators.Cost { return operators.Cost(price(e)) }
}

// plus adds to a built-in operator's cost.
func plus(def *operators.Def, more func(*memo.Expr) float64) cost.Func {
	builtin := cost.Operators()[def]
	return func(e *memo.Expr) operators.Cost { return builtin(e) + operators.Cost(more(e)) }
}

func sizeOf(e *memo.Expr, g *memo.Group) memo.Size {
	return memo.Size{Rows: g.Rows(), Width: cost.Of(e).Width(g)}
}

func shuffle(s memo.Size) float64 { return stage + s.Rows*(shuffleRow+shuffleWord*s.Width) }

func broadcasting(s memo.Size) float64 { return stage + s.Rows*(broadcastRow+broadcastWord*s.Width) }

// probing is the work of a join once it has its table.
func probing(probe, build memo.Size, rows float64) float64 {
	missed := build.Rows / (build.Rows + cachedRows)
	return probe.Rows*(probeRow+missed*probeMiss) + rows*(pairRow+pairWord*build.Width)
}

func exchangeCost(e *memo.Expr) float64 {
	if e.Op.(*Exchange).To.Everywhere {
		return broadcasting(sizeOf(e, e.Group()))
	}
	return shuffle(sizeOf(e, e.Group()))
}

func broadcastJoinCost(e *memo.Expr) float64 {
	return probing(sizeOf(e, e.Inputs[0]), sizeOf(e, e.Inputs[1]), e.Group().Rows())
}

func shuffledJoinCost(e *memo.Expr) float64 {
	side := e.Op.(*physical.HashJoin).Build
	build := sizeOf(e, e.Inputs[side])
	return build.Rows*buildRow + probing(sizeOf(e, e.Inputs[1-side]), build, e.Group().Rows())
}

// repeatedGroups is in how many partitions a group is taken to have rows.
const repeatedGroups = 2

// mergeCost is for shuffling each partition's groups, and grouping those again.
func mergeCost(e *memo.Expr) float64 {
	groups := sizeOf(e, e.Group())
	groups.Rows = min(repeatedGroups*groups.Rows, e.Inputs[0].Rows())
	return shuffle(groups) + groups.Rows*(buildRow+shuffleWord*groups.Width)
}

// expandCost is for grouping a copy of each row for every set.
func expandCost(e *memo.Expr) float64 {
	const groupRow, keyWord = 50, 20
	grouping := e.Op.(*physical.GroupingSets).Grouping
	return e.Inputs[0].Rows()*float64(len(grouping.Sets))*(groupRow+keyWord*float64(len(grouping.Keys))) + mergeCost(e)
}

func repartitionCost(e *memo.Expr) float64 { return shuffle(sizeOf(e, e.Inputs[0])) }

// Model is the default cost model, with an enumerator that knows what a join's exchanges cost.
type Model struct {
	// Unhinted prices a plan as Spark would run it by itself: it broadcasts only what it knows to
	// be small, and otherwise shuffles and sorts.
	Unhinted bool
}

// Begin implements cost.Model.
func (m Model) Begin(ctx context.Context, q *operators.Query, setup cost.Setup) cost.Prices {
	return prices{cost.Default{}.Begin(ctx, q, setup), m}
}

type prices struct {
	cost.Prices
	Model
}

// Cost implements cost.Prices.
func (p prices) Cost(e *memo.Expr) operators.Cost {
	own := p.Prices.Cost(e)
	if !p.Unhinted {
		return own
	}
	switch e.Op.(type) {
	case *physical.HashJoin:
		own += operators.Cost((e.Inputs[0].Rows() + e.Inputs[1].Rows()) * sortRow)
	case *BroadcastJoin:
		// Adaptive execution turns to a broadcast once both inputs are shuffled.
		if !seenAsSmall(e.Inputs[1]) {
			own += operators.Cost(shuffle(sizeOf(e, e.Inputs[0])) + shuffle(sizeOf(e, e.Inputs[1])))
		}
	}
	return own
}

// Join implements memo.JoinCosts.
func (p prices) Join(kind operators.JoinKind, keyed bool, left, right memo.Size, rows float64) operators.Cost {
	if !keyed {
		return p.Prices.Join(kind, keyed, left, right, rows)
	}
	best := math.Inf(1)
	for i, sides := range [][2]memo.Size{{left, right}, {right, left}} {
		probe, build := sides[0], sides[1]
		moving := shuffle(probe) + shuffle(build) + build.Rows*buildRow
		sendable := kind == operators.Inner || i == 0 && kind != operators.Full
		// Besides its width, a row has a header, a key and perhaps a column for its filter.
		if sendable && build.Rows*(build.Width+3)*wordBytes <= broadcastBytes {
			moving = min(moving, broadcasting(build))
		}
		best = min(best, moving+probing(probe, build, rows))
	}
	return operators.Cost(best)
}
