package implementations_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer"
)

// openSpans has two tables of intervals from lo to hi in several types, with NULLs, ties and extreme values.
func openSpans(t *testing.T) *riffle.DB {
	db, err := riffle.Open()
	require.NoError(t, err)
	for name, rows := range map[string]int{"p": 70, "q": 150} {
		require.NoError(t, db.Exec(t.Context(), fmt.Sprintf(`CREATE TABLE %s AS
			SELECT id, nullif(id %% 3, 2 * (id %% 2)) AS k, lo AS lo_i, hi AS hi_i,
				CASE id WHEN 3 THEN 9223372036854775807 WHEN 5 THEN -9223372036854775807 - 1 ELSE lo END AS lo_b, hi::bigint AS hi_b,
				CASE id WHEN 4 THEN 'NaN' WHEN 6 THEN '-Infinity' ELSE lo / 4.0::float8 END AS lo_f, hi / 4.0::float8 AS hi_f,
				'v' || lo AS lo_t, 'v' || hi AS hi_t, lo / 3.0 AS lo_n, hi / 3.0 AS hi_n,
				lo::decimal(38, 2) AS lo_d, CASE id WHEN 7 THEN 1e30 ELSE hi END::decimal(38, 2) AS hi_d
			FROM (SELECT i AS id, nullif(i * 37 %% 41, 7) AS lo, nullif(i * 37 %% 41 + i * i %% 13 - 1, 9) AS hi FROM generate_series(1, %d) g(i)) s`, name, rows)))
	}
	return db
}

func TestRandomRangeJoinsKeepTheirRows(t *testing.T) {
	db := openSpans(t)
	r, used := conjuncts{rand.New(rand.NewPCG(5, 6))}, map[string]int{}
	for seed := range uint64(400) {
		kind := r.of("_i", "_i", "_b", "_f", "_t", "_n", "_d")
		bound := func() string {
			return "q." + r.of("lo", "hi") + kind + r.of(" < ", " <= ", " > ", " >= ") + "p." + r.of("lo", "hi") + kind
		}
		on := bound() + r.of("", " AND "+bound(), " AND "+bound(), " AND "+bound()+" AND "+bound()) +
			r.of("", "", " AND p.k = q.k", " AND p.k IS NOT DISTINCT FROM q.k", " AND (p.id + q.id) % 3 > 0")
		first := " ORDER BY q." + r.of("lo", "hi") + kind + r.of("", " DESC") + ", q.id" + r.of(" LIMIT 1", " LIMIT 3", " LIMIT 2 OFFSET 2")
		query := strings.NewReplacer("ON_", on, "FIRST_", first, "KIND_", kind).Replace(r.of(
			"SELECT p.id, q.id FROM p JOIN q ON ON_",
			"SELECT p.id, q.id FROM p LEFT JOIN q ON ON_",
			"SELECT p.id, q.id FROM p FULL JOIN q ON ON_",
			"SELECT id FROM p WHERE EXISTS (SELECT * FROM q WHERE ON_)",
			"SELECT id FROM p WHERE NOT EXISTS (SELECT * FROM q WHERE ON_)",
			"SELECT id, p.hi_i IN (SELECT q.lo_i + 1 FROM q WHERE ON_) FROM p",
			"SELECT p.id, t.id FROM p LEFT JOIN LATERAL (SELECT q.id FROM q WHERE ON_ FIRST_) t ON t.id % 5 > 0",
			"SELECT p.id, t.id FROM p, LATERAL (SELECT q.id FROM q WHERE ON_ FIRST_) t",
			"SELECT id, p.k IN (SELECT q.k FROM q WHERE ON_ FIRST_) FROM p",
			"SELECT id, (SELECT max(q.loKIND_) FROM q WHERE ON_) FROM p",
		))
		plan := checkWithParameters(t, db, db.Optimizer(), query, optimizer.Settings{RandomPlan: seed % 2 * seed})
		shape := explain.Describe(plan, nil).Shape()
		for _, mark := range []string{"RangeJoin inner", "RangeJoin left", "RangeJoin full", "RangeJoin semi", "RangeJoin anti", "TopNJoin left", "TopNJoin mark"} {
			if strings.Contains(shape, mark) {
				used[mark]++
			}
		}
	}
	assert.Len(t, used, 7, used)
}

func TestIntersectionsKeepTheirRows(t *testing.T) {
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), `
		CREATE TABLE e AS SELECT nullif(i * i % 11, 9) AS src, nullif(i * 7 % 13, 12) AS dst, i % 3 AS w FROM generate_series(1, 60) g(i);
		CREATE TABLE t AS SELECT 'v' || src AS src, 'v' || dst AS dst, w FROM e`))
	for _, query := range []string{
		"SELECT * FROM e a JOIN e b ON a.dst = b.src JOIN e c ON b.dst = c.src AND c.dst = a.src",
		"SELECT * FROM t a JOIN t b ON a.dst = b.src JOIN t c ON b.dst = c.src AND c.dst = a.src AND a.w < c.w AND b.w = c.w",
		"SELECT count(*) FROM e a JOIN e b ON a.dst = b.src JOIN e c ON b.dst = c.src JOIN e d ON c.dst = d.src AND d.dst = a.src",
		"SELECT a.src, sum(d.w) FROM e a JOIN e b ON b.src = a.src JOIN e c ON c.src = a.dst AND c.dst = b.dst JOIN e d ON d.src = a.w AND d.dst = c.dst GROUP BY 1",
	} {
		used := 0
		for seed := range uint64(12) {
			plan := checkWithParameters(t, db, db.Optimizer(), query, optimizer.Settings{RandomPlan: seed, DisabledRules: []string{"nestloop"}})
			used += strings.Count(explain.Describe(plan, nil).Shape(), "IntersectJoin")
		}
		assert.Positive(t, used, query)
	}
}

func TestRangeJoinsAreSizedAndChosen(t *testing.T) {
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), `
		CREATE TABLE points AS SELECT i * 2654435761 % 20000000 AS at, i % 4 AS k FROM generate_series(1::bigint, 30000) g(i);
		CREATE TABLE blocks AS SELECT i * 4000 AS lo, i * 4000 + 2999 AS hi, i % 4 AS k FROM generate_series(1::bigint, 5000) g(i);
		CREATE TABLE graph AS SELECT i * i % 997 * (i % 89) / 89 AS src, i * 7919 % 1009 * (i % 83) / 83 AS dst FROM generate_series(1::bigint, 30000) g(i)`))
	for query, method := range map[string]string{
		"points p JOIN blocks b ON p.at BETWEEN b.lo AND b.hi":                           "RangeJoin",
		"points p JOIN points q ON abs(p.at - q.at) < 2000":                              "RangeJoin",
		"blocks a JOIN blocks b ON a.lo <= b.hi + 5000 AND a.hi >= b.lo":                 "RangeJoin",
		"points p JOIN blocks b ON p.k = b.k AND p.at BETWEEN b.lo AND b.hi":             "HashJoin",
		"points p JOIN blocks b ON p.at = b.lo + 1 OR p.at IS NULL AND b.lo + 1 IS NULL": "HashJoin",
	} {
		planned, err := db.Plan(t.Context(), "SELECT * FROM "+query)
		require.NoError(t, err)
		join := planned.Search.Plan.Root.Inputs[0]
		assert.Equal(t, method, join.Op.Def().Name, query)
		if result, err := db.Query(t.Context(), "SELECT count(*) FROM "+query); assert.NoError(t, err) && !strings.Contains(query, "NULL") {
			assert.InEpsilon(t, float64(result.Values()[0][0].Int()), join.Rows, 0.5, query)
		}
	}
	planned, err := db.Plan(t.Context(), "SELECT a.src, c.src, b.src FROM graph a, graph b, graph c WHERE a.dst = b.src AND b.dst = c.src AND c.dst = a.src")
	require.NoError(t, err)
	assert.Contains(t, explain.Describe(planned.Search.Plan, nil).Shape(), "IntersectJoin")
}
