package gms

import (
	"testing"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/stats"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/adapters/gms/internal/workload"
	"github.com/riffle/riffle/optimizer"
)

func estimate(t *testing.T, engine *workload.Engine, planner *Planner, from string) (rows float64) {
	planner.observe = func(chosen *optimizer.Result) { rows = chosen.Plan.Root.Rows }
	_, err := engine.Explain("SELECT max(id) FROM " + from)
	require.NoError(t, err)
	return rows
}

func TestStatisticsFollowTheTable(t *testing.T) {
	engine, planner := installed(t, shop(t, false))
	const leaders = "users WHERE boss >= 1000"
	assert.Less(t, estimate(t, engine, planner, leaders), 2.0)
	mustRun(t, engine, "INSERT INTO users SELECT id + 1000, 'new', 0, 1000 FROM users WHERE id < 100")
	assert.InDelta(t, 100, estimate(t, engine, planner, leaders), 1, "after the table has grown")
	mustRun(t, engine, "UPDATE users SET boss = 1000 WHERE id < 200")
	assert.InDelta(t, 100, estimate(t, engine, planner, leaders), 1, "the size is the same")
	mustRun(t, engine, "ANALYZE TABLE users")
	assert.InDelta(t, 300, estimate(t, engine, planner, leaders), 1, "after ANALYZE")
	mustRun(t, engine, "ALTER TABLE users DROP COLUMN score")
	assert.InDelta(t, 100, estimate(t, engine, planner, "users WHERE name LIKE 'N%'"), 1, "after a change of columns")
}

func TestTheHostJudgesItsOwnFilterOnASample(t *testing.T) {
	engine, planner := installed(t, shop(t, true))
	assert.InEpsilon(t, 1110, estimate(t, engine, planner, "orders WHERE lower(signed) LIKE 'user2%'"), 0.2)
	planner.observe = func(chosen *optimizer.Result) { assert.InEpsilon(t, 1110, chosen.Plan.Root.Rows, 0.2) }
	mustRun(t, engine, "SELECT u.id FROM orders JOIN users u ON buyer = u.id WHERE lower(signed) LIKE 'user2%'")
}

func TestALargeTableIsSampledThroughout(t *testing.T) {
	const size, owners = 3 * sampleRows, sampleRows
	w := &workload.Workload{Rows: map[string][]sql.Row{}, Definitions: []string{"CREATE TABLE events (id int PRIMARY KEY, day int, owner int)"}}
	for id := range size {
		w.Rows["events"] = append(w.Rows["events"], sql.Row{id, id / 1000, id * id / 7 % 131071})
	}
	store, err := w.Load(true)
	require.NoError(t, err)
	engine, planner := installed(t, store)
	assert.InEpsilon(t, size-350_000, estimate(t, engine, planner, "events WHERE day >= 350"), 0.1)
	columns := planner.statistics.tables[tableName{database: "db", table: "events"}].stats.Columns
	assert.InEpsilon(t, size, columns[0].Distinct, 0.05)
	assert.InEpsilon(t, size/1000, columns[1].Distinct, 0.05)
	assert.InEpsilon(t, owners, columns[2].Distinct, 0.25)
}

func TestTheHostsCountsServeATableThatWasNotRead(t *testing.T) {
	w := &workload.Workload{Counts: map[string]uint64{"events": 1e6}, Definitions: []string{"CREATE TABLE events (id int PRIMARY KEY, kind int, KEY (kind))"}}
	store, err := w.Load(true)
	require.NoError(t, err)
	engine, planner := installed(t, store)
	known := stats.NewStatistic(1e6, 4, 0, 8, time.Now(), sql.NewStatQualifier("db", "", "events", "kind"), []string{"kind"}, nil, nil, sql.IndexClassDefault, nil)
	require.NoError(t, engine.Analyzer.Catalog.SetStats(engine.NewContext(t.Context()), known))
	assert.InEpsilon(t, 250_000, estimate(t, engine, planner, "events WHERE kind = 1"), 0.01)
}
