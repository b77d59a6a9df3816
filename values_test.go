package riffle_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func TestNumericsFromAndToGo(t *testing.T) {
	db := open(t, "CREATE TABLE t (x numeric, d decimal(9,2)); INSERT INTO t VALUES (0, 1.00), (1e-12, 1.01), (1.23e-12, NULL)")
	assert.Equal(t, "[[0.000000000001]]", outcome(t, db, "SELECT x FROM t WHERE x = $1", "0.000000000001"))
	assert.Equal(t, "[]", outcome(t, db, "SELECT x FROM t WHERE d = $1", "1.000000000001"))

	result, err := db.Query(t.Context(), "SELECT avg(d) FROM t")
	require.NoError(t, err)
	row := result.Values()[0]
	var mean float64
	var digits string
	require.NoError(t, riffle.Scan(append(row, row...), &mean, &digits))
	assert.Equal(t, []float64{1.005, 1.005}, []float64{mean, row[0].Float()})
	assert.Equal(t, "1.00500000000000000000", digits)
}

func TestGoTimesKeepTheirInstant(t *testing.T) {
	west := time.FixedZone("", -5*3600)
	for _, zone := range []string{"UTC", "Asia/Tokyo"} {
		db := open(t, "SET timezone = '"+zone+"'; CREATE TABLE t (at timestamptz, clock timestamp, day date)")
		now, midnight := time.Now().In(west).Truncate(time.Microsecond), time.Date(2024, 1, 31, 0, 0, 0, 0, time.FixedZone("", 13*3600))
		_, err := db.Query(t.Context(), "INSERT INTO t VALUES ($1, $1, $2)", now, midnight)
		require.NoError(t, err)
		appender, err := db.Appender("t")
		require.NoError(t, err)
		require.NoError(t, appender.Append(now, now, midnight))
		require.NoError(t, appender.Flush(t.Context()))

		assert.Equal(t, "[[2 2024-01-31]]", outcome(t, db, `SELECT count(*), max(day) FROM t
			WHERE at > now() - interval '1 hour' AND clock BETWEEN now() - interval '1 hour' AND now() AND at = $1 AND day = $2`, now, midnight))
		result, err := db.Query(t.Context(), "SELECT at FROM t")
		require.NoError(t, err)
		var back time.Time
		require.NoError(t, riffle.Scan(result.Values()[0], &back))
		assert.True(t, back.Equal(now))
	}
}

func TestEachSessionHasItsZone(t *testing.T) {
	db := open(t, "CREATE TABLE t AS SELECT timestamptz '2024-07-01 00:30Z' AS at; CREATE VIEW v AS SELECT at, at::date AS day FROM t")
	session := db.Session()
	require.NoError(t, session.Exec(t.Context(), "SET TIME ZONE 'America/New_York'"))
	assert.Equal(t, "[[2024-06-30 20:30:00-04 2024-06-30]]", outcome(t, session, "TABLE v"))
	assert.Equal(t, "[[2024-07-01 00:30:00+00 2024-07-01]]", outcome(t, db, "TABLE v"))
	assert.Equal(t, "22023", outcome(t, session, "SET timezone = 'Mars/Base'"))
	require.NoError(t, session.Exec(t.Context(), "RESET timezone"))
	assert.Equal(t, "[[UTC]]", outcome(t, session, "SHOW timezone"))
}

func TestAKeptPlanHasEachRunsTime(t *testing.T) {
	db := open(t, "CREATE TABLE t AS SELECT * FROM generate_series(1, 10000) AS g (n)")
	planned, err := db.Query(t.Context(), "SELECT DISTINCT now() + (n - n) * interval '1 second' FROM t WHERE current_date > '2020-01-01'")
	require.NoError(t, err)
	require.Equal(t, 1, planned.Len())
	later := time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
	again, err := engine.Run(t.Context(), planned.Plan, engine.Options{Now: later})
	require.NoError(t, err)
	assert.Equal(t, "[[2100-01-01 00:00:00+00]]", fmt.Sprint(again.Values()))
}

func TestNewTypesGoThroughFiles(t *testing.T) {
	const want = "[[0.125000000000000000 09:30:00.5 2024-07-01 02:00:00+02 a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11]]"
	const columns = "(n numeric, c time, at timestamptz, id uuid)"
	dir := t.TempDir()
	db := open(t, "SET timezone = 'Europe/Oslo'; CREATE TABLE t "+columns+
		"; INSERT INTO t VALUES (0.125000000000000000, '9:30:00.5', '2024-07-01Z', 'A0EEBC999C0B4EF8BB6D6BB9BD380A11')", riffle.WithFileAccess(dir))
	for _, format := range []string{"csv", "parquet", "jsonl"} {
		path := filepath.Join(dir, "t."+format)
		require.NoError(t, db.Exec(t.Context(), fmt.Sprintf("COPY t TO '%s'; CREATE TABLE %s %s; COPY %[2]s FROM '%[1]s'", path, format, columns)))
		assert.Equal(t, want, outcome(t, db, "TABLE "+format))
	}

	for value, cast := range map[string]string{"1e-15 / 3": "decimal(38,", "1e30::numeric": "decimal(38,0)"} {
		err := db.Exec(t.Context(), fmt.Sprintf("COPY (SELECT %s AS x) TO '%s'", value, filepath.Join(dir, "x.parquet")))
		assert.ErrorContains(t, err, "write CAST(... AS "+cast)
	}

	// A time with no offset is in the session's zone.
	path := filepath.Join(dir, "mixed.csv")
	require.NoError(t, os.WriteFile(path, []byte("at\n2024-07-01T00:00:00Z\n2024-07-01 02:00\n"), 0o600))
	_, err := db.LoadFolder(t.Context(), path, nil)
	require.NoError(t, err)
	assert.Equal(t, "[[2024-07-01 02:00:00+02]]", outcome(t, db, "SELECT DISTINCT at FROM mixed"))
}

func TestColumnsDropWhatTheyDoNotKeep(t *testing.T) {
	db := open(t, "CREATE TABLE t (c char(3), v varchar(3), at timestamp(1))")
	appender, err := db.Appender("t")
	require.NoError(t, err)
	require.NoError(t, appender.Append("a     ", "é     ", "2024-01-01 00:00:00.96"))
	require.NoError(t, appender.Flush(t.Context()))
	assert.Equal(t, "[[a| é  | 2024-01-01 00:00:01]]", outcome(t, db, "SELECT c || '|', v || '|', at FROM t WHERE c = 'a '"))
}

// tally is a kernel for an aggregate that counts its rows.
type tally struct{ rows []int64 }

func (g *tally) Resize(n int) { g.rows = vector.Extend(g.rows, n) }
func (g *tally) Size() int    { return 8 * len(g.rows) }

func (g *tally) Add(ids []int32, _ []*vector.Vector) error {
	for _, id := range ids {
		g.rows[id]++
	}
	return nil
}

func (g *tally) Merge(other catalog.Groups, from, to []int32) error {
	for i, id := range to {
		g.rows[id] += other.(*tally).rows[from[i]]
	}
	return nil
}

func (g *tally) Result(_ *vector.Buffer, start, end int, empty []bool) (*vector.Vector, error) {
	return vector.FromInts(types.Int64, g.rows[start:end], empty), nil
}

func TestAPackBringsKernelsCostsAndSpellings(t *testing.T) {
	var batches, rows, groups atomic.Int64
	bigint := builtin.Overloads(catalog.Signature{Params: []types.Type{types.Int64}, Result: types.Int64})
	same := func(cost float64) *catalog.Function {
		return &catalog.Function{
			Name: "same", Resolve: bigint, Cost: cost,
			Eval: func(args []types.Value, _ types.Type) (types.Value, error) { rows.Add(1); return args[0], nil },
			Kernel: func(catalog.Call) catalog.Kernel {
				return func(args []*vector.Vector) *vector.Vector { batches.Add(1); return args[0] }
			},
			Spell: func(catalog.Call) types.Spellings { return types.Spellings{PostgreSQL: `my.same({0}, {"it's"})`} },
		}
	}
	count := &catalog.Aggregate{
		Name: "tally", Resolve: bigint, New: builtin.Count.New, Spellings: types.Spellings{PostgreSQL: "my.tally"},
		Kernel: func(catalog.Signature) catalog.Groups { groups.Add(1); return &tally{} },
	}
	run := func(cost float64) *riffle.Result {
		db := open(t, "CREATE TABLE t AS SELECT n::bigint FROM generate_series(1, 10000) AS g (n)", riffle.WithFunction(same(cost)), riffle.WithAggregate(count))
		result, err := db.Query(t.Context(), "SELECT sum(same(n)), tally(n) FROM t")
		require.NoError(t, err)
		return result
	}
	cheap, costly := run(1), run(100)
	assert.Equal(t, "[[50005000 10000]]", fmt.Sprint(cheap.Values()))
	assert.Zero(t, rows.Load())
	assert.Positive(t, min(batches.Load(), groups.Load()))
	assert.Greater(t, costly.Plan.Root.Cost, 10*cheap.Plan.Root.Cost)

	text, err := sql.PostgreSQL.FormatPlan(cheap.Plan)
	require.NoError(t, err)
	assert.Contains(t, text, "sum(my.same(t.n, 'it''s'))")
	assert.Contains(t, text, "my.tally(t.n)")
	_, err = sql.DuckDB.FormatPlan(cheap.Plan)
	assert.ErrorContains(t, err, "cannot be written in SQL for DuckDB")
}
