package differential

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/sqlgen"
)

// firstFailure runs seeds from 1, and returns nil if none fails.
func firstFailure(t *testing.T, config Config, seeds uint64, queries int) (*Fuzzer, *Failure) {
	f, err := New(config)
	require.NoError(t, err)
	for seed := range seeds {
		failure, err := f.Run(t.Context(), seed+1, queries)
		require.NoError(t, err)
		if failure != nil {
			return f, failure
		}
	}
	return f, nil
}

func TestEveryPlanAgreesWithTheReference(t *testing.T) {
	f, failure := firstFailure(t, Config{}, 100, 50)
	require.Nil(t, failure, "%s", failure)
	assert.Greater(t, f.WithRows, f.Queries/2, "most queries should return rows")
	assert.Greater(t, f.Written, f.Changes, "changes should find rows")
	assert.Positive(t, f.Refused)
	assert.Less(t, len(f.NeverFired()), 12, "%v", f.NeverFired())
}

func TestPlansAgreeOnLargeTables(t *testing.T) {
	f, failure := firstFailure(t, Config{Size: sqlgen.Large}, 1, 20)
	require.Nil(t, failure, "%s", failure)
	assert.Positive(t, f.StoodIn)
}

func withRule(rule *memo.Rule) Config {
	return Config{Options: []riffle.Option{riffle.WithPack(riffle.Pack{Optimizer: optimizer.Pack{Rules: []*memo.Rule{rule}}})}}
}

func TestAWrongRuleIsShrunkToAScriptThatShowsIt(t *testing.T) {
	config := withRule(&memo.Rule{Name: "DropLimit", Roots: []*operators.Def{operators.LimitDef},
		Normalize: func(_ *memo.Context, e *memo.Expr) *memo.Group { return e.Inputs[0] }})
	_, failure := firstFailure(t, config, 5, 50)
	require.NotNil(t, failure)
	assert.Less(t, len(failure.Script), 500, failure.Script)
	lastRows := func(options ...riffle.Option) (rows [][]types.Value) {
		db, err := riffle.Open(options...)
		require.NoError(t, err)
		for result, err := range db.Run(t.Context(), failure.String()) {
			require.NoError(t, err)
			rows = result.Values()
		}
		return rows
	}
	assert.NotEqual(t, lastRows(), lastRows(config.Options...))
}

func TestAWrongChangeIsShrunk(t *testing.T) {
	// Only the query of a change has the rows' positions.
	config := withRule(&memo.Rule{Name: "DropFilter", Roots: []*operators.Def{operators.FilterDef}, Normalize: func(_ *memo.Context, e *memo.Expr) *memo.Group {
		if scan, ok := e.Inputs[0].Normal().Op.(*operators.Scan); ok {
			if _, changed := scan.Table.Table.Schema().Ordinal("row position"); changed {
				return e.Inputs[0]
			}
		}
		return nil
	}})
	_, failure := firstFailure(t, config, 10, 24)
	require.NotNil(t, failure)
	assert.Regexp(t, `\n(UPDATE|DELETE) .* WHERE .*;\n$`, failure.Script)
	assert.Less(t, len(failure.Script), 500, failure.Script)
}

func TestARuleThatNeverFiresIsListed(t *testing.T) {
	f, failure := firstFailure(t, withRule(&memo.Rule{Name: "Idle", Roots: []*operators.Def{operators.LimitDef},
		Normalize: func(*memo.Context, *memo.Expr) *memo.Group { return nil }}), 1, 20)
	require.Nil(t, failure)
	assert.Contains(t, f.NeverFired(), "Idle")
	assert.NotContains(t, f.NeverFired(), "ImplementOutput")
}

func TestAPacksFunctionsAreCalled(t *testing.T) {
	calls := 0
	shout := &catalog.Function{
		Name: "shout",
		Resolve: func(args []types.Type) (catalog.Signature, bool) {
			return catalog.Signature{Params: []types.Type{types.Text}, Result: types.Text}, len(args) == 1 && (args[0] == types.Text || args[0] == types.Unknown)
		},
		Eval: func(args []types.Value, _ types.Type) (types.Value, error) {
			return types.NewText(strings.ToUpper(args[0].Text())), nil
		},
	}
	f, err := New(Config{Options: []riffle.Option{riffle.WithFunction(shout)}})
	require.NoError(t, err)
	generator := sqlgen.New(1, sqlgen.Small, f.functions...)
	for range 300 {
		if c := generator.Next(); strings.Contains(c.Query(), `"shout"(`) {
			calls++
			require.Nil(t, f.try(t.Context(), c, []configuration{{}}))
		}
	}
	assert.Positive(t, calls)
}

func TestOnlyTheDesignsExceptionsExcuseAnError(t *testing.T) {
	generator := sqlgen.New(1, sqlgen.Small)
	c := generator.Next()
	for c.HasFallibleKey() {
		c = generator.Next()
	}
	answered := &trial{Case: c, check: func([][]types.Value) error { return nil }}
	for _, state := range []types.State{types.DivisionByZero, types.CardinalityViolation, types.InvalidText} {
		assert.False(t, excusable(answered, types.Errorf(state, "")), state)
		assert.True(t, excusable(&trial{Case: c}, types.Errorf(state, "")), state)
	}
	assert.False(t, excusable(&trial{Case: c}, types.Errorf(types.InternalError, "")))
}
