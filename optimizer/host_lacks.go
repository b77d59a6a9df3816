package optimizer

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// lacks names what a host would need in order to run the parts of one query. It implements memo.Lacks.
type lacks struct {
	*host
	query   *operators.Query
	scalars map[*operators.Scalar][]string
}

// Operator implements memo.Lacks.
func (l *lacks) Operator(op operators.Operator) []string {
	names := l.within(op)
	if !l.runsLogical(op) && !l.implements(op.Def()) {
		names = append(names, op.Def().Name)
	}
	return names
}

// Scalar implements memo.Lacks.
func (l *lacks) Scalar(s *operators.Scalar) []string {
	if l.Scalars == nil {
		return nil
	}
	names, known := l.scalars[s]
	if known {
		return names
	}
	switch s.Op.(type) {
	case *operators.Column, *operators.Const, *operators.Param:
	default:
		if !l.Scalars(s) {
			names = append(names, signatureOf(s))
		}
	}
	for _, arg := range s.Args {
		names = append(names, l.Scalar(arg)...)
	}
	slices.Sort(names)
	l.scalars[s] = slices.Clip(slices.Compact(names))
	return l.scalars[s]
}

// signatureOf names a scalar's operator with the types of its arguments, as in "lower(text)".
func signatureOf(s *operators.Scalar) string {
	name := s.Op.Def().Name
	switch op := s.Op.(type) {
	case *operators.Call:
		name = op.Fn.Name
	case *operators.Compare:
		name = op.Op.String()
	case *operators.Arith:
		name = op.Op.String()
	case *operators.Cast:
		return "a cast from " + s.Args[0].Type.String() + " to " + op.To.String()
	}
	var params []string
	for _, arg := range s.Args {
		params = append(params, arg.Type.String())
	}
	return name + "(" + strings.Join(slices.Compact(params), ", ") + ")"
}

// within covers the scalars and the aggregate functions of a logical or physical operator.
func (l *lacks) within(op operators.Operator) (names []string) {
	if l.Scalars != nil {
		op.Rewrite(&operators.Rewriter{Query: l.query, Scalar: func(s *operators.Scalar) *operators.Scalar {
			names = append(names, l.Scalar(s)...)
			return s
		}})
	}
	if l.Aggregates != nil {
		for _, call := range aggregatesOf(op) {
			if call.Func != nil && !l.Aggregates(call.Func) {
				names = append(names, "the aggregate "+call.Func.Name)
			}
		}
	}
	return names
}

// aggregatesOf returns a built-in operator's calls of aggregates.
func aggregatesOf(op operators.Operator) operators.AggCalls {
	ofWindow := func(calls operators.WindowCalls) (aggs operators.AggCalls) {
		for _, call := range calls {
			aggs = append(aggs, call.Call)
		}
		return aggs
	}
	switch op := op.(type) {
	case operators.Grouped:
		_, aggs := op.GroupedFields()
		return aggs
	case *operators.GroupingSets:
		return op.Aggs
	case *operators.Window:
		return ofWindow(op.Calls)
	case *physical.HashAggregate:
		return op.Aggs
	case *physical.StreamAggregate:
		return op.Aggs
	case *physical.PartialAggregate:
		return op.Aggs
	case *physical.GroupingSets:
		return op.Aggs
	case *physical.GroupJoin:
		return op.Aggs
	case *physical.Window:
		return ofWindow(op.Calls)
	}
	return nil
}

// physical returns the first thing that a physical operator needs and the host lacks, or "".
func (l *lacks) physical(op operators.Operator) string {
	if lacked := l.lacksOperator(op); lacked != "" {
		return lacked
	}
	names := l.within(op)
	if hash, ok := op.(*physical.HashJoin); ok && l.Scalars != nil {
		for _, key := range hash.Keys {
			if key.Nulls == physical.NullsMatch {
				names = append(names, l.Scalar(l.query.Compare(types.NotDistinct, key.Left, key.Right))...)
			}
		}
	}
	if len(names) == 0 {
		return ""
	}
	return names[0]
}

// runsLogical reports whether the host has a built-in operator that implements a logical one.
func (h *host) runsLogical(op operators.Operator) bool {
	switch op := op.(type) {
	case *operators.Values:
		return h.Has(physical.ValuesDef)
	case *operators.Series:
		return h.Has(physical.SeriesDef)
	case *operators.Project:
		return h.Has(physical.ProjectDef)
	case *operators.Aggregate:
		return h.Has(physical.HashAggregateDef) || h.Has(physical.StreamAggregateDef) && !op.Keys.Empty()
	case *operators.GroupingSets:
		return h.Has(physical.GroupingSetsDef)
	case *operators.Window:
		return h.Has(physical.WindowDef)
	case *operators.UnionAll:
		return h.Has(physical.UnionAllDef)
	case *operators.Limit:
		return h.Has(physical.LimitDef) || h.Has(physical.TopNDef) && !op.Ordering.Empty()
	case *operators.LimitJoin:
		return h.Joins(physical.IndexJoinDef, op.Join.Kind, physical.Right) || h.Joins(physical.TopNJoinDef, op.Join.Kind, physical.Right)
	case *operators.CTEAnchor:
		return h.Has(physical.CTEAnchorDef) && h.Has(physical.CTEProducerDef) && h.Has(physical.CTEConsumerDef)
	}
	join, isJoin := operators.JoinTypeOf(op)
	return !isJoin || join.Kind == operators.Inner || h.joinsOnKeys(join.Kind) || h.Joins(physical.NestedLoopJoinDef, join.Kind, physical.Right) ||
		h.Joins(physical.LookupJoinDef, join.Kind, physical.Right) || h.Joins(physical.IndexJoinDef, join.Kind, physical.Right)
}

// joinsOnKeys reports whether the host can do a kind of join of any two inputs without testing all pairs.
func (h *host) joinsOnKeys(kind operators.JoinKind) bool {
	return h.Joins(physical.HashJoinDef, kind, physical.Right) || h.Joins(physical.HashJoinDef, kind, physical.Left) ||
		h.Joins(physical.MergeJoinDef, kind, physical.Right)
}

// lacksOperator names what the host would need in order to run a physical operator, apart from its scalars, or returns "".
func (h *host) lacksOperator(op operators.Operator) string {
	switch op := op.(type) {
	case *physical.Project:
		if op.Items.Empty() {
			return "" // it does not reach the plan
		}
	case *physical.Scan:
		if !op.Conds.Empty() && !h.FilteredScans {
			return "a Scan that filters"
		}
	}
	kind, build, isJoin := physical.JoinOf(op)
	switch def := op.Def(); {
	case !h.Has(def):
		return def.Name
	case !isJoin || h.Joins(def, kind, build):
		return ""
	case build == physical.Left && h.Joins(def, kind, physical.Right):
		return "a " + def.Name + " of kind " + kind.String() + " built on the left"
	default:
		return "a " + def.Name + " of kind " + kind.String()
	}
}
