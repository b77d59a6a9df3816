package memo

import (
	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/operators"
)

// Enumerator returns an order for a block of joins, made with joinorder.NewBuilder, or nil to
// leave the block to the built-in enumerator. One Enumerator serves many queries at once.
type Enumerator func(block JoinBlock) *joinorder.Plan

// JoinBlock is a block of joins as an Enumerator is given it.
type JoinBlock struct {
	// Relations are the inputs of the joins, by their index in Graph.
	Relations []*Group
	Graph     *joinorder.Graph
	Model     joinorder.Model
}

// Correction returns the estimate that rules and costs see for a group, given the estimator's.
// It is asked each time, and the estimator never sees what it returns.
type Correction func(g *Group, own operators.Estimate) operators.Estimate

// Uncorrected returns the estimator's own estimate for the group.
func (g *Group) Uncorrected() operators.Estimate {
	g = g.find()
	if !g.estimated {
		g.memo.estimating++
		g.estimate, g.estimated = g.memo.config.Estimate(g.logical[0]), true
		g.memo.estimating--
	}
	return g.estimate
}
