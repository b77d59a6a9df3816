// Package reference evaluates logical plans one row at a time, as plainly as it can. It is the
// oracle for rules and kernels, and shares no code with either.
package reference

import (
	"context"
	"slices"
	"time"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// RelationFunc gives the rows of a logical operator. Outer holds the columns of enclosing queries.
type RelationFunc func(e *Evaluation, node *operators.Node, outer *Scope) ([]Row, error)

// Evaluator knows the meaning of each operator. Once they are registered it serves many goroutines.
type Evaluator struct {
	// MaxSteps, unless 0, fails an evaluation with types.LimitExceeded after that many rows and scalars.
	MaxSteps int

	relations map[*operators.Def]RelationFunc
}

// New returns an Evaluator of the built-in operators.
func New() *Evaluator {
	return &Evaluator{
		relations: map[*operators.Def]RelationFunc{
			operators.ScanDef:              scan,
			operators.ValuesDef:            values,
			operators.FilterDef:            filter,
			operators.ProjectDef:           project,
			operators.TrimDef:              trim,
			operators.InnerJoinDef:         join,
			operators.LeftJoinDef:          join,
			operators.FullJoinDef:          join,
			operators.SemiJoinDef:          join,
			operators.AntiJoinDef:          join,
			operators.NullAwareAntiJoinDef: join,
			operators.MarkJoinDef:          join,
			operators.SingleJoinDef:        join,
			operators.DependentJoinDef:     dependentJoin,
			operators.AggregateDef:         aggregate,
			operators.PartialAggregateDef:  partialAggregate,
			operators.GroupingSetsDef:      groupingSets,
			operators.WindowDef:            window,
			operators.UnionAllDef:          unionAll,
			operators.LimitDef:             limit,
			operators.CTEAnchorDef:         cteAnchor,
			operators.CTEProducerDef:       cteProducer,
			operators.CTEConsumerDef:       cteConsumer,
			operators.RecursiveUnionDef:    recursiveUnion,
			operators.WorkingTableDef:      cteProducer,
			operators.OutputDef:            output,
		},
	}
}

// AddRelation gives a logical operator its meaning.
func (ev *Evaluator) AddRelation(def *operators.Def, f RelationFunc) { ev.relations[def] = f }

// Run returns the rows of a query made of built-in operators.
func Run(ctx context.Context, q *operators.Query, params []types.Value) ([][]types.Value, error) {
	result, err := New().Evaluate(ctx, q, params)
	if err != nil {
		return nil, err
	}
	return result.Rows, nil
}

// Evaluate runs a query. Its tables must be engine.Tables.
func (ev *Evaluator) Evaluate(ctx context.Context, q *operators.Query, params []types.Value) (result *Result, err error) {
	defer func() {
		if r := recover(); r != nil {
			result, err = nil, types.Errorf(types.InternalError, "the reference evaluator panicked: %v", r)
		}
	}()
	e := &Evaluation{Context: ctx, Query: q, evaluator: ev, params: params, now: types.NewTimestampTZ(time.Now().UnixMicro()),
		shared: map[operators.CTEID][]Row{}, readElsewhere: map[*operators.Node]operators.ColList{}}
	rows, err := e.Rows(q.Root, nil)
	if err != nil {
		return nil, err
	}
	root := q.Root.Op.(*operators.Output)
	result = &Result{Undetermined: e.undetermined}
	for i, row := range rows {
		result.Rows = append(result.Rows, row.values(root.Cols))
		if i == 0 || !equalRows(rows[i-1].values(sortCols(root.Ordering)), row.values(sortCols(root.Ordering))) {
			result.tieStarts = append(result.tieStarts, i)
		}
	}
	return result, nil
}

// Evaluation is one run of a query.
type Evaluation struct {
	Context context.Context
	Query   *operators.Query

	evaluator     *Evaluator
	params        []types.Value
	now           types.Value
	shared        map[operators.CTEID][]Row
	readElsewhere map[*operators.Node]operators.ColList
	steps         int
	undetermined  bool
}

// Rows evaluates a node. The caller may reorder the slice, but not change the rows.
func (e *Evaluation) Rows(node *operators.Node, outer *Scope) ([]Row, error) {
	evaluate, ok := e.evaluator.relations[node.Op.Def()]
	if shorthand, isShorthand := node.Op.(operators.Shorthand); !ok && isShorthand {
		return e.Rows(shorthand.LogicalForm(e.Query, slices.Clone(node.Inputs)), outer)
	}
	if !ok {
		return nil, unknownOperator(node.Op)
	}
	rows, err := evaluate(e, node, outer)
	if err != nil {
		return nil, err
	}
	return rows, e.step(len(rows))
}

func unknownOperator(op operators.Operator) error {
	return types.Errorf(types.FeatureNotSupported, "the reference evaluator has no meaning for the operator %s", op.Def().Name)
}

const stepsBetweenChecks = 4096

// step counts work, and fails when there has been too much or the context has ended.
func (e *Evaluation) step(n int) error {
	before := e.steps
	e.steps += n
	if limit := e.evaluator.MaxSteps; limit > 0 && e.steps > limit {
		return types.Errorf(types.LimitExceeded, "the reference evaluator took more than %d steps", limit)
	}
	if before/stepsBetweenChecks != e.steps/stepsBetweenChecks && e.Context.Err() != nil {
		return &types.Error{State: types.QueryCanceled, Message: "the query was canceled", Cause: e.Context.Err()}
	}
	return nil
}
