package gms

import (
	"flag"
	"testing"

	sqle "github.com/dolthub/go-mysql-server"
	"github.com/dolthub/go-mysql-server/enginetest"
	"github.com/dolthub/go-mysql-server/enginetest/queries"
	"github.com/dolthub/go-mysql-server/enginetest/scriptgen/setup"
	"github.com/stretchr/testify/require"
)

var seed = flag.Uint64("seed", 1, "the seed of random plans and queries")

// harness is the host's own, with Riffle installed in each engine.
type harness struct {
	*enginetest.MemoryHarness
	options  []Option
	planners []*Planner
}

func (h *harness) NewEngine(t *testing.T) (enginetest.QueryEngine, error) {
	engine, err := h.MemoryHarness.NewEngine(t)
	if err != nil {
		return nil, err
	}
	planner, err := Install(engine.(*sqle.Engine), h.options...)
	h.planners = append(h.planners, planner)
	return engine, err
}

// randomly draws any valid plan. The suites' tables are too small for costs to pick many kinds.
func randomly(seed uint64) Option { return func(p *Planner) { p.settings.RandomPlan = seed } }

func runSuite(t *testing.T, suite func(*testing.T, enginetest.Harness), options ...Option) (planned, declined int) {
	h := &harness{MemoryHarness: enginetest.NewDefaultMemoryHarness(), options: options}
	suite(t, h)
	reasons, hints := map[Reason]int{}, 0
	for _, planner := range h.planners {
		counts := planner.Counts()
		if counts.LastFailure != nil {
			t.Error(counts.LastFailure)
		}
		planned += counts.Planned
		hints += counts.Hinted
		for reason, blocks := range counts.Declined {
			reasons[reason] += blocks
			declined += blocks
		}
	}
	t.Logf("planned %d blocks of %d, besides %d with hints; declined: %v", planned, planned+declined, hints, reasons)
	return planned, declined
}

var joinSuites = map[string]func(*testing.T, enginetest.Harness){
	"queries":   enginetest.TestQueries,
	"joins":     enginetest.TestJoinQueries,
	"operators": func(t *testing.T, h enginetest.Harness) { enginetest.TestJoinOps(t, h, enginetest.DefaultJoinOpTests) },
}

func TestHostSuites(t *testing.T) {
	for name, suite := range joinSuites {
		t.Run(name, func(t *testing.T) {
			planned, declined := runSuite(t, suite)
			require.Positive(t, planned)
			require.GreaterOrEqual(t, planned, 9*declined, "under 90% of the blocks were planned")
		})
	}
}

func TestHostSuitesWithRandomPlans(t *testing.T) {
	for name, suite := range joinSuites {
		t.Run(name, func(t *testing.T) { runSuite(t, suite, randomly(*seed)) })
	}
}

// resultsOf runs scripts without their assertions on the shapes of plans.
func resultsOf(scripts []queries.ScriptTest) func(*testing.T, enginetest.Harness) {
	return func(t *testing.T, h enginetest.Harness) {
		h.Setup(setup.MydbData)
		for _, script := range scripts {
			// The host's memory tables fail this one with its own planner too.
			script.Skip = script.Skip || script.Name == "FETCH captures state at OPEN"
			for i := range script.Assertions {
				assertion := &script.Assertions[i]
				assertion.ExpectedIndexes, assertion.JoinTypes, assertion.CheckIndexedAccess = nil, nil, false
			}
			enginetest.TestScript(t, h, script)
		}
	}
}

func TestHostSuitesOfOtherStatements(t *testing.T) {
	for name, suite := range map[string]func(*testing.T, enginetest.Harness){
		"lateral":    enginetest.TestLateralJoinQueries,
		"json table": enginetest.TestJSONTableQueries,
		"indexes":    enginetest.TestComplexIndexQueries,
		"prefixes":   resultsOf(queries.IndexPrefixQueries),
		"order":      enginetest.TestOrderByGroupBy,
		"insert":     enginetest.TestInsertInto,
		"update":     enginetest.TestUpdate,
		"delete":     enginetest.TestDelete,
		"triggers":   enginetest.TestTriggers,
		"procedures": resultsOf(queries.ProcedureLogicTests),
		"views":      enginetest.TestViews,
		"generated":  resultsOf(queries.GeneratedColumnTests),
		"full text":  enginetest.TestFulltextIndexes,
		"system":     enginetest.TestInfoSchema,
		"scripts":    enginetest.TestScripts,
	} {
		t.Run(name, func(t *testing.T) { runSuite(t, suite) })
	}
}
