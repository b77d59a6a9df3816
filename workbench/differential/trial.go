package differential

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/sqlgen"
)

const (
	// referenceSteps is as long as the reference evaluator may take over a query.
	referenceSteps = 100_000
	// generousTime turns a search or a run that never ends into a failure.
	generousTime = time.Minute
	// tightTime leaves out the plans that are slow on a query too big for the reference evaluator.
	tightTime   = 500 * time.Millisecond
	memoryLimit = 256 << 20
	// mostRows leaves out results that are slow to compare.
	mostRows = 80_000
)

// Peer is another system, whose answers are checked as the engine's are.
type Peer interface {
	// Load replaces the peer's tables with those of db, which the script made.
	Load(ctx context.Context, db *riffle.DB, script string) error
	// Rows runs a query as it is written, or as it was planned. It may return ErrNoOpinion.
	Rows(ctx context.Context, query string, plan *operators.Plan) ([][]types.Value, error)
}

// ErrNoOpinion says that a peer cannot run a query, for a known reason.
var ErrNoOpinion = errors.New("the peer has no answer")

// trial is a case with what it should give.
type trial struct {
	*sqlgen.Case
	parsed *sql.Statement
	// check is nil when there is no one right answer.
	check func(got [][]types.Value) error
	rows  int
	// stoodIn is set when the answer is only that of another plan.
	stoodIn bool
}

type outcome struct {
	fired   map[string]int
	excused bool
	fault   error
}

func parameters() []types.Value { return []types.Value{types.NewInt(sqlgen.ParameterValue)} }

// load keeps the latest case's database for the next.
func (f *Fuzzer) load(ctx context.Context, setup string) error {
	if f.db != nil && setup == f.setup {
		return nil
	}
	db, err := riffle.Open(append(slices.Clip(f.config.Options), riffle.WithOptimizer(f.optimizer))...)
	if err != nil {
		return err
	}
	if err := db.Exec(ctx, setup); err != nil {
		return err
	}
	f.db, f.setup, f.hosted = db, setup, map[string]string{}
	if f.config.Peer != nil {
		err = f.config.Peer.Load(ctx, db, setup)
	} else {
		err = f.attachHosted(ctx)
	}
	if err != nil {
		f.db = nil
	}
	return err
}

func (f *Fuzzer) prepare(ctx context.Context, c *sqlgen.Case) (t *trial, err error) {
	if err := f.load(ctx, c.Setup()); err != nil {
		return nil, err
	}
	t = &trial{Case: c}
	t.parsed, err = sql.ParseOne(c.Query())
	if err != nil {
		return nil, err
	}
	q, err := f.bind(t)
	if err != nil {
		return t, unless(err, types.FeatureNotSupported, types.NumericOutOfRange)
	}
	evaluator := f.db.Reference()
	evaluator.MaxSteps = referenceSteps
	switch want, err := evaluator.Evaluate(ctx, q, parameters()); {
	case stateOf(err) == types.LimitExceeded:
		t.stoodIn = true
	case err != nil && !causedByData(err):
		return nil, err
	case err == nil && !want.Undetermined:
		t.check, t.rows = want.Check, len(want.Rows)
		if f.config.Peer != nil && !c.Sorts() { // Only Riffle promises to keep a subquery's order.
			t.check = func(got [][]types.Value) error { return reference.Compare(want.Rows, got) }
		}
	}
	if t.stoodIn && f.config.Peer == nil {
		// An error is found again, and judged, when the default plan runs.
		if want, _, err := f.execute(ctx, t, configuration{threads: 1}); err == nil {
			t.check, t.rows = func(got [][]types.Value) error { return reference.CompareAnswer(q, want, got) }, len(want)
		}
	}
	return t, nil
}

func (f *Fuzzer) bind(t *trial) (*operators.Query, error) {
	bound, err := sql.Bind(t.parsed, f.db.Catalog())
	if err != nil {
		return nil, err
	}
	query, ok := bound.(*sql.Query)
	if !ok {
		return nil, types.Errorf(types.SyntaxError, "the statement is not a query")
	}
	return query.Plan, nil
}

// run judges one run of the case that was last prepared.
func (f *Fuzzer) run(ctx context.Context, t *trial, config configuration) outcome {
	if t.check == nil && f.config.Peer != nil {
		return outcome{}
	}
	got, fired, err := f.execute(ctx, t, config)
	switch {
	case err != nil && excusable(t, err):
		return outcome{fired: fired, excused: true}
	case err == nil && t.check != nil:
		err = t.check(got)
	}
	return outcome{fired: fired, fault: err}
}

func (f *Fuzzer) execute(ctx context.Context, t *trial, config configuration) (rows [][]types.Value, fired map[string]int, err error) {
	q, err := f.bind(t)
	if err != nil {
		return nil, nil, err
	}
	limit := generousTime
	if t.stoodIn {
		limit = tightTime
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	planner, settings := f.optimizer, optimizer.Settings{RandomPlan: config.randomPlan, SearchBudget: config.budget, DisabledRules: config.disabled}
	if config.noise != 0 {
		planner, settings.Estimator = f.restless, cardinality.Noisy{Seed: config.noise}
	}
	planned, err := planner.Optimize(ctx, q, settings)
	if err != nil {
		return nil, nil, err
	}
	if outer := planned.Root.Props().Outer; !outer.Empty() {
		return nil, nil, types.Errorf(types.InternalError, "the query is taken to read the column %s from outside", q.ColumnName(outer.First()))
	}
	if f.config.Peer != nil {
		rows, err = f.config.Peer.Rows(ctx, t.Query(), planned.Plan)
		return rows, planned.Rules, err
	}
	options := f.db.EngineOptions()
	options.Threads, options.VectorSize, options.MemoryLimit, options.Params = config.threads, config.vectorSize, memoryLimit, parameters()
	options.Reoptimizer = planned.Reoptimizer
	planned.Release()
	run := engine.Run
	if config.spills {
		run = runSpilling
	}
	result, err := run(ctx, planned.Plan, options)
	if err != nil {
		return nil, planned.Rules, err
	}
	f.Reoptimizations += len(result.Reoptimizations)
	if t.stoodIn && result.Len() > mostRows && t.check == nil {
		return nil, planned.Rules, types.Errorf(types.OutOfMemory, "too many rows to compare")
	}
	return result.Values(), planned.Rules, nil
}

// runSpilling runs a plan in less memory than any rows take. Its result, which must therefore stream, has the usual limit.
func runSpilling(ctx context.Context, plan *operators.Plan, options engine.Options) (*engine.Result, error) {
	result, room := &engine.Result{}, options.MemoryLimit
	options.MemoryLimit = 1 << 10
	return result, engine.Stream(ctx, plan, options, func(chunk engine.Chunk) error {
		result.Chunks = append(result.Chunks, chunk)
		room -= int64(chunk.Rows)
		for _, column := range chunk.Columns {
			room -= int64(column.Size())
		}
		if room < 0 {
			return types.Errorf(types.OutOfMemory, "too many rows to compare")
		}
		return nil
	})
}

// excusable reports whether a plan may fail in that way. Where the reference evaluator succeeds,
// only arithmetic that was moved and a join key may, or a source that lacks its keys be refused.
func excusable(t *trial, err error) bool {
	switch state := stateOf(err); {
	case errors.Is(err, ErrNoOpinion), errors.Is(err, access.ErrMissingKey):
		return true
	case t.stoodIn:
		return causedByData(err) || state == types.OutOfMemory || state == types.QueryCanceled || errors.Is(err, context.DeadlineExceeded)
	case t.check == nil:
		return causedByData(err) || state == types.FeatureNotSupported
	default:
		return mayFail(t.Case, state)
	}
}

// mayFail reports whether a rewrite may cause an error that the reference evaluator does not meet.
func mayFail(c *sqlgen.Case, state types.State) bool {
	return state == types.NumericOutOfRange && c.HasArithmetic() || state == types.DivisionByZero && c.HasFallibleKey()
}

// stateOf returns an error's SQLSTATE, or "" for a difference in rows.
func stateOf(err error) types.State {
	if typed, ok := errors.AsType[*types.Error](err); ok {
		return typed.State
	}
	return ""
}

// causedByData reports whether an error is of the classes of cardinality violations and data exceptions.
func causedByData(err error) bool {
	state := stateOf(err)
	return state == types.CardinalityViolation || len(state) > 2 && state[:2] == "22"
}

func unless(err error, states ...types.State) error {
	if slices.Contains(states, stateOf(err)) {
		return nil
	}
	return err
}
