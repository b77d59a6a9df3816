package lookup_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
)

func TestSourceIsOrderedAfterItsKeys(t *testing.T) {
	w := open(t, tables, byKeys([]int{0}))
	for _, query := range []string{
		"SELECT * FROM l, s WHERE l.k = s.k",
		"SELECT * FROM l RIGHT JOIN s ON l.k = s.k + 1",
		"SELECT * FROM l p, l q, s WHERE p.k = q.y - 3 AND q.k = s.k",
		"SELECT * FROM l p JOIN l q ON p.k = q.k JOIN s ON q.k = s.k",
		"SELECT * FROM l p LEFT JOIN s t ON p.y = t.x + 5 JOIN s ON p.k = s.k",
		"SELECT * FROM l WHERE k IN (SELECT k FROM s)",
		"SELECT * FROM l WHERE k = 2 OR k = 3",
		"SELECT * FROM (SELECT k AS j, y + 1 AS z FROM l) v WHERE j = 2",
		"SELECT * FROM s JOIN (SELECT k AS j, y + 1 AS z FROM l WHERE y > 5) v ON j = s.k",
		"SELECT * FROM s LEFT JOIN (SELECT k, sum(y) AS y FROM l GROUP BY k) v ON v.k = s.k",
		"SELECT x, (SELECT max(y) FROM l WHERE l.k = s.k) FROM s",
		"SELECT x, (SELECT count(*) FROM l WHERE l.k = s.k AND y > x) FROM s",
		"SELECT x, (SELECT y FROM l WHERE l.k = s.k AND y > 6) FROM s WHERE k < 3",
		"SELECT x, x > 30 OR EXISTS (SELECT FROM l WHERE l.k = s.k) FROM s",
		"SELECT x FROM s WHERE x + 5 NOT IN (SELECT y FROM l WHERE l.k = s.k)",
		"SELECT x, v.y FROM s, LATERAL (SELECT y FROM l WHERE l.k = s.k ORDER BY y LIMIT 1) v",
		"SELECT s.k, sum(y) FROM s JOIN l ON s.k = l.k GROUP BY s.k",
		"SELECT * FROM (SELECT k, sum(x) AS x FROM s GROUP BY k ORDER BY k LIMIT 2) v JOIN l ON v.k = l.k",
		"WITH v AS (SELECT k, y FROM l) SELECT * FROM s JOIN v p ON p.k = s.k JOIN v q ON q.k = s.x / 10",
		"SELECT * FROM s JOIN (SELECT k, y FROM l UNION ALL SELECT k, x FROM s) v ON v.k = s.k",
		"SELECT * FROM s JOIN l ON l.k = s.x::bigint * 1000000000",
	} {
		t.Run(query, func(t *testing.T) {
			for _, tags := range [][]string{nil, {"pushdown"}, {"outerjoin"}} {
				w.check(t, query, optimizer.Settings{DisabledRules: tags})
			}
			for seed := range uint64(4) {
				w.check(t, query, optimizer.Settings{RandomPlan: seed + 1})
			}
		})
	}
}

func TestKeyMayComeFromUnrelatedTables(t *testing.T) {
	w := open(t, tables, byKeys([]int{0, 1}))
	w.check(t, "SELECT * FROM l, s p, s q WHERE l.k = p.k AND l.y = q.x + 5", optimizer.Settings{})
	w.check(t, "SELECT * FROM l WHERE (k, y) IN ((3, 7), (2, 25), (1, 35))", optimizer.Settings{})
}

func TestMissingKeyIsNamed(t *testing.T) {
	w := open(t, tables, byKeys([]int{0, 1}))
	for query, missing := range map[string]string{
		"SELECT * FROM l":                                         "columns k, y",
		"SELECT * FROM l WHERE k = 1 AND y > 1":                   "column y",
		"SELECT * FROM s JOIN l ON s.x = l.y":                     "column k",
		"SELECT * FROM s FULL JOIN l ON s.k = l.k AND s.x = l.y":  "columns k, y",
		"SELECT * FROM s RIGHT JOIN l ON s.k = l.k AND s.x = l.y": "columns k, y",
	} {
		_, err := w.Query(t.Context(), query)
		var failure *types.Error
		require.ErrorAs(t, err, &failure, query)
		assert.Equal(t, `source "l" cannot be scanned, and the query gives no value for its key `+missing, failure.Message, query)
	}
}

func TestCostChoosesBetweenLookupAndScan(t *testing.T) {
	const script = `CREATE TABLE s AS SELECT i AS k, i AS x FROM generate_series(1, 2000) g(i); CREATE TABLE held AS SELECT k, x AS y FROM s`
	costs := catalog.SourceCosts{Request: 100_000, Key: 5000, Row: 500, ScannedRow: 100}
	w := open(t, script, catalog.Access{Keys: [][]int{{0}}, Scan: catalog.SourceScan, Costs: costs})
	for query, wanted := range map[string][2]string{
		"SELECT sum(y) FROM s JOIN l ON s.k = l.k WHERE x < 3":                {"3", "1 2"},
		"SELECT sum(y) FROM s JOIN l ON s.k = l.k":                            {"2001000", "scan"},
		"SELECT sum(y) FROM l WHERE k IN (SELECT k FROM s WHERE x < 3)":       {"3", "1 2"},
		"SELECT (SELECT max(y) FROM l WHERE l.k = s.k) FROM s WHERE x = 7":    {"7", "7"},
		"SELECT y FROM l WHERE k = 9":                                         {"9", "9"},
		"SELECT count(*) FROM l":                                              {"2000", "scan"},
		"SELECT count(*) FROM s FULL JOIN l ON s.k = l.k AND x < 3 AND y < 3": {"3998", "scan"},
	} {
		assert.Equal(t, wanted[0], w.text(t, query), query)
		keys, _ := w.asked()
		assert.Equal(t, wanted[1], keys, query)
	}
}

func TestSupplyingKeysComesToAnEnd(t *testing.T) {
	w := open(t, tables, catalog.Access{Keys: [][]int{{0}}, Scan: catalog.SourceScan})
	for _, query := range []string{
		"SELECT * FROM l WHERE k IN (SELECT k FROM s WHERE x < 25)",
		"SELECT * FROM l p WHERE y > 30 AND EXISTS (SELECT FROM l q WHERE q.k = p.k AND y < 6)",
		"SELECT x, (SELECT sum(y) FROM l WHERE l.k = s.k) FROM s",
	} {
		planned := w.check(t, query, optimizer.Settings{SearchBudget: 5000})
		assert.True(t, planned.Exhausted, "%s: %v", query, planned.Rules)
	}
}

func TestIndexOfAStoredTable(t *testing.T) {
	w := open(t, tables+`CREATE TABLE big AS SELECT i % 50000 AS k, i / 50000 AS part, i * 7919 % 200000 AS v FROM generate_series(0, 199999) g(i);
		CREATE INDEX ON big (k); CREATE UNIQUE INDEX pair ON big (v, part)`, byKeys([]int{0}))
	const byOne, byTwo = "SELECT count(*) FROM s JOIN big ON big.k = s.k", "SELECT big.k FROM s JOIN big ON v = s.k * 7919 AND part = x / 100 ORDER BY 1"
	assert.Contains(t, w.text(t, "EXPLAIN "+byOne), "LookupJoin inner big")
	assert.Equal(t, "20", w.text(t, byOne))
	assert.Contains(t, w.text(t, "EXPLAIN "+byTwo), "key: v, part")
	assert.Equal(t, "1\n2\n3\n3\n5", w.text(t, byTwo))
	assert.NotContains(t, w.text(t, "EXPLAIN SELECT count(*) FROM big p JOIN big q ON p.v = q.k"), "Lookup")

	require.NoError(t, w.Exec(t.Context(), "INSERT INTO big VALUES (5, 9, 0), (NULL, 9, 1)"))
	assert.Equal(t, "21", w.text(t, byOne))
	require.ErrorContains(t, w.Exec(t.Context(), "INSERT INTO big VALUES (6, 9, 0)"), "duplicate")
	require.NoError(t, w.Exec(t.Context(), "DROP INDEX big_k_idx"))
	assert.NotContains(t, w.text(t, "EXPLAIN "+byOne), "Lookup")
	assert.Equal(t, "21", w.text(t, byOne))
}

func TestIndexOnEveryTypeFindsWhatAScanDoes(t *testing.T) {
	for _, values := range []string{
		"(true), (false)", "(1::smallint), (-1::smallint)", "(1.50), (-2.25)", "(12345678901234567890123.5), (1.0)", "('a'), (''), ('é')",
		`('\x00'::bytea), ('\x0000')`, "(date '2020-01-01'), (date '1960-01-01')", "(timestamp '2020-01-01 01:00')",
		"(interval '1 month'), (interval '30 days'), (interval '1 day')",
	} {
		w := open(t, "CREATE TABLE held AS SELECT * FROM (VALUES "+values+", (NULL)) v(k); INSERT INTO held SELECT * FROM held; CREATE INDEX ON held (k)", byKeys([]int{0}))
		planned := w.check(t, "SELECT * FROM held p LEFT JOIN held q ON p.k = q.k", optimizer.Settings{})
		assert.Positive(t, planned.Rules["ImplementLookupJoin"], values)
		for seed := range uint64(8) {
			w.check(t, "SELECT * FROM held p LEFT JOIN held q ON p.k = q.k", optimizer.Settings{RandomPlan: seed + 1})
		}
	}
}
