// Package binder resolves the names and types in a syntax tree and builds its logical plan. It does
// no optimizing. It reports an error by panicking with a diagnose.Failure, which callers catch.
package binder

import (
	"context"
	"errors"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/limits"
	"github.com/riffle/riffle/types"
)

// Result is a bound query.
type Result struct {
	Plan   *operators.Query
	Params []types.Type
	// Uses lists the tables and views that the text names.
	Uses []string
	// Sources has what each name stood for, also within views.
	Sources []Source
	// NeedsValues is set if a parameter is a list whose items were not given.
	NeedsValues bool
}

// Source is the table or the view that a name stood for.
type Source struct {
	Name  string
	Table catalog.Table
	View  *catalog.View
}

// binder holds the state of one statement.
type binder struct {
	ctx         context.Context
	q           *operators.Query
	catalog     catalog.Catalog
	deferred    deferredTables
	functions   *catalog.Functions
	params      []types.Type
	arguments   []Argument
	uses        []string
	sources     []Source
	needsValues bool
	// target is the table that an UPDATE or a DELETE names, and targetTable what is read for it.
	target      *ast.Table
	targetTable catalog.Table
	// zone is the session's.
	zone *types.Zone
	// defining is the name of the view that is being created, which must not use itself.
	defining string
	inView   bool

	// block, scope and ctes say what names mean at the current place.
	block *block
	scope *scope
	ctes  *cte
	// references logs the columns mentioned so far in the blocks that are still open.
	references []reference
	// fallible counts the things bound so far that can fail at run time.
	fallible     int
	hasRecursion bool
	// textKinds holds the computed columns that are char or varchar.
	textKinds map[operators.ColID]catalog.TextKind
	// settled holds plans that are known to call nothing volatile.
	settled map[*operators.Node]bool
	// likes holds the function that is LIKE for each collated type.
	likes map[types.Type]*catalog.Function

	depth, queryDepth, expansion, viewBytes int
}

func newBinder(ctx context.Context, cat catalog.Catalog, params Parameters) *binder {
	b := &binder{ctx: ctx, q: operators.NewQuery(), catalog: cat, functions: cat.Functions(), params: slices.Clone(params.Types), arguments: params.Arguments}
	if session, ok := cat.(catalog.Zoned); ok {
		b.zone = session.TimeZone()
	}
	return b
}

// Query binds a query.
func Query(ctx context.Context, query *ast.Query, cat catalog.Catalog, params Parameters) Result {
	b := newBinder(ctx, cat, params)
	return b.result(b.query(query, withColumns))
}

// result puts the root on a plan.
func (b *binder) result(rows rowset) Result {
	rows = b.settle(rows)
	b.q.Root = operators.NewNode(&operators.Output{Cols: rows.cols(), Ordering: rows.ordering}, rows.node)
	if b.hasRecursion {
		b.limitRecursions(b.q.Root)
	}
	b.prepareDeferred()
	b.q.Names = rows.names()
	for i, t := range b.params {
		if t == types.Unknown {
			b.params[i] = types.Text
		}
	}
	return Result{Plan: b.q, Params: b.params, Uses: b.uses, Sources: b.sources, NeedsValues: b.needsValues}
}

// descend counts levels of nesting. The caller takes them off b.depth.
func (b *binder) descend(at ast.Expr, levels int) {
	diagnose.CheckCanceled(b.ctx)
	b.depth += levels
	if b.depth > limits.Depth {
		panic(diagnose.PastLimit(at.Pos(), limits.Depth, "levels of nesting"))
	}
}

// expand counts tables and SELECTs.
func (b *binder) expand(pos, count int) {
	diagnose.CheckCanceled(b.ctx)
	b.expansion += count
	if b.expansion > limits.Expansion {
		panic(diagnose.PastLimit(pos, limits.Expansion, "tables and SELECTs, with views and WITH queries written out at each use"))
	}
}

// failAt places an error from another package.
func failAt(pos int, err error) diagnose.Failure {
	if typed, ok := errors.AsType[*types.Error](err); ok {
		return diagnose.Failure{Err: typed, Offset: pos}
	}
	return diagnose.At(pos, types.InvalidParameter, "%v", err)
}
