package statistics_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/statistics"
)

// library declares no foreign key. Loans favour the first readers.
const library = `
	CREATE TABLE digits AS SELECT * FROM (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) v (d);
	CREATE VIEW numbers AS SELECT a.d + 10*b.d + 100*c.d + 1000*e.d AS n FROM digits a, digits b, digits c, digits e;
	CREATE TABLE branches (id int PRIMARY KEY, name text);
	CREATE TABLE readers (id int PRIMARY KEY, branch_id int, age int);
	CREATE TABLE loans (id int PRIMARY KEY, who int, fine decimal(6,2));
	INSERT INTO branches SELECT d, 'branch ' || d FROM digits;
	INSERT INTO readers SELECT n, n % 10, n / 125 FROM numbers ORDER BY 1;
	INSERT INTO loans SELECT n*2 + d, CASE d WHEN 0 THEN n ELSE n*n/2000000 END, n % 7 FROM numbers, digits WHERE d < 2 ORDER BY 1;
	INSERT INTO loans VALUES (-1, 5, NULL);
	CREATE INDEX ON loans (who);
	CREATE TABLE kinds (b boolean, r real, f double precision, t text, y bytea, d date, s timestamp, i interval, w decimal(38,4));
	INSERT INTO kinds VALUES (true, 0.1, 'NaN', 'NULL', '\x00ff', '0001-01-01', '2020-01-31 12:00:00.25', '1 mon -2 days 3 s', 1234567890123456789012345678901234.5678),
		(NULL, '-Infinity', 1e-300, '', '', NULL, NULL, NULL, NULL)`

func open(t *testing.T, script string) *riffle.DB {
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), script))
	return db
}

func describe(t *testing.T, db *riffle.DB) *statistics.File {
	file, err := statistics.Describe(db.Catalog())
	require.NoError(t, err)
	return file
}

func written(t *testing.T, file *statistics.File) string {
	var text bytes.Buffer
	require.NoError(t, file.Write(&text))
	return text.String()
}

func imported(t *testing.T, text string) *riffle.DB {
	file, err := statistics.Read(strings.NewReader(text))
	require.NoError(t, err)
	db := open(t, "")
	require.NoError(t, db.ImportStatistics(t.Context(), file))
	return db
}

func explain(t *testing.T, db *riffle.DB, query string) (text string, rows float64) {
	result, err := db.Query(t.Context(), "EXPLAIN "+query)
	require.NoError(t, err)
	for row := range result.Rows() {
		text += row[0].Text() + "\n"
	}
	return text, result.Plan.Root.Rows
}

func rowsOf(t *testing.T, db *riffle.DB, query string) float64 {
	_, rows := explain(t, db, query)
	return rows
}

func statisticsOf(db *riffle.DB, name string) *catalog.Statistics {
	table, _ := db.Catalog().Table(name)
	return table.Statistics()
}

const loansOfTheYoung = "SELECT name, fine FROM loans, readers r, branches b WHERE who = r.id AND branch_id = b.id AND age < 1"

func TestLibrary(t *testing.T) {
	db := open(t, library)
	file := describe(t, db)
	text := written(t, file)

	t.Run("keys are found by name and by values", func(t *testing.T) {
		assert.Equal(t, catalog.ColumnName{Table: "branches", Column: "id"}, statisticsOf(db, "readers").Columns[1].Parent)
		loans := statisticsOf(db, "loans")
		assert.Equal(t, catalog.ColumnName{Table: "readers", Column: "id"}, loans.Columns[1].Parent)
		assert.LessOrEqual(t, loans.SampleRows()+loans.Recent[0].Len(), 8192)
		// The join stays, though no row would be lost without it.
		plan, _ := explain(t, db, "SELECT fine FROM loans, readers r WHERE who = r.id")
		assert.Contains(t, plan, "readers")
	})
	t.Run("threads make no difference", func(t *testing.T) {
		assert.True(t, text == written(t, describe(t, open(t, "SET threads = 5;"+library))))
	})
	t.Run("an import plans the same and does not run", func(t *testing.T) {
		other := imported(t, text)
		assert.True(t, text == written(t, describe(t, other)))
		for _, query := range []string{loansOfTheYoung, "SELECT * FROM loans WHERE who = 77", "SELECT * FROM readers ORDER BY id", "SELECT * FROM numbers"} {
			want, _ := explain(t, db, query)
			got, _ := explain(t, other, query)
			assert.Equal(t, want, got)
			assert.ErrorContains(t, other.Exec(t.Context(), query), "no rows")
		}
	})
	t.Run("without samples", func(t *testing.T) {
		bare := written(t, file.WithoutSamples())
		assert.NotContains(t, bare, `"sample"`)
		const join = "SELECT * FROM loans a, loans b WHERE a.who = b.who"
		assert.InEpsilon(t, rowsOf(t, db, join), rowsOf(t, imported(t, bare), join), 1e-6)
		assert.True(t, text == written(t, file), "the original is unchanged")
	})
	t.Run("scaled", func(t *testing.T) {
		scaled, err := file.Scale(1000, map[string]float64{"kinds": 50})
		require.NoError(t, err)
		large := imported(t, written(t, scaled))
		for query, factor := range map[string]float64{
			loansOfTheYoung: 1000, "SELECT DISTINCT who FROM loans": 1000, "SELECT DISTINCT age FROM readers": 1,
			"SELECT * FROM branches": 1, "SELECT * FROM kinds": 25, "SELECT * FROM loans a, loans b WHERE a.who = b.who": 1000,
		} {
			assert.InEpsilon(t, factor*rowsOf(t, db, query), rowsOf(t, large, query), 0.25, query)
		}
		_, err = file.Scale(0, nil)
		assert.ErrorContains(t, err, "must be positive")
		_, err = file.Scale(1e30, nil)
		assert.ErrorContains(t, err, "more than")
		_, err = file.Scale(2, map[string]float64{"lones": 5})
		assert.ErrorContains(t, err, `"lones" does not exist`)

		// A table with rows is planned by what is imported, until it changes.
		require.NoError(t, db.ImportStatistics(t.Context(), scaled))
		assert.EqualValues(t, 10_000_000, rowsOf(t, db, "SELECT * FROM readers"))
		require.NoError(t, db.Exec(t.Context(), loansOfTheYoung+"; INSERT INTO readers VALUES (-1, 1, 1)"))
		assert.EqualValues(t, 10_001, rowsOf(t, db, "SELECT * FROM readers"))
		assert.ErrorContains(t, open(t, "CREATE TABLE loans (id text)").ImportStatistics(t.Context(), file), `"loans" has other columns`)
	})
}

func TestFileOfVersion1(t *testing.T) {
	kept, err := os.ReadFile("testdata/version1.json")
	require.NoError(t, err)
	db := imported(t, string(kept))
	assert.InDelta(t, 900, rowsOf(t, db, "SELECT * FROM visits, big WHERE town = id"), 1)
	var again, want any
	require.NoError(t, json.Unmarshal(bytes.Replace(kept, []byte(`"version": 1`), []byte(`"version": 2`), 1), &want))
	require.NoError(t, json.Unmarshal([]byte(written(t, describe(t, db))), &again))
	assert.Equal(t, want, again)

	for _, c := range [][3]string{
		{`"version": 1`, `"version": 3`, "of version 3, and this release reads up to version 2"},
		{`riffle-statistics`, `other`, "not a statistics file"},
		{`"tables": [`, `"tables": [[`, "at byte"},
		{`"rows": 1000`, `"rows": "many"`, "rows"},
		{`"rows": 1000`, `"rows": -1`, `table "visits": its number of rows is negative`},
		{`"type": "text"`, `"type": "txt"`, `column "name" has the unknown type "txt"`},
		{`"columns": [0]`, `"columns": [2]`, `[2] is not a list of the columns of "towns"`},
		{`"name": "visits"`, `"name": "towns"`, "used twice"},
		{`"Small", null]`, `"Small"]`, "not as long"},
		{`["1", "2", "3"]`, `["1", "2", "x"]`, `table "towns", column "id": invalid`},
		{`"domain": 0`, `"domain": 1`, "there is no domain 1"},
		{`"cells": [2, 1, 1]`, `"cells": [2, 1, 3]`, "needs a cell"},
		{`"rows": [0, 2, 1]`, `"rows": [0, 2]`, "each of the 3 cells"},
		{`[[0, 2, 1]]`, `[[0, 0, 1]]`, "must have keys"},
		{`"weights": [450`, `"weights": [0`, "positive weight"},
	} {
		require.Contains(t, string(kept), c[0])
		_, err := statistics.Read(strings.NewReader(strings.Replace(string(kept), c[0], c[1], 1)))
		assert.ErrorContains(t, err, c[2])
	}
}

func TestFileOfVersion2(t *testing.T) {
	kept, err := os.ReadFile("testdata/version2.json")
	require.NoError(t, err)
	db := imported(t, string(kept))
	assert.InDelta(t, 1, rowsOf(t, db, "SELECT * FROM shifts WHERE starts < '9:30' AND code = 'a '"), 0.5)
	assert.JSONEq(t, string(kept), written(t, describe(t, db)))
}

func TestVersion1HadOtherTypesStandIn(t *testing.T) {
	kept, err := os.ReadFile("testdata/version1-imitated.json")
	require.NoError(t, err)
	assert.Positive(t, rowsOf(t, imported(t, string(kept)), "TABLE early"))

	file, err := statistics.Read(bytes.NewReader(kept))
	require.NoError(t, err)
	db := open(t, "CREATE TABLE shifts (id uuid, starts time, logged timestamptz, rate numeric)")
	require.NoError(t, db.ImportStatistics(t.Context(), file))
	assert.InDelta(t, 2, rowsOf(t, db, "SELECT * FROM shifts WHERE starts > '9:30' AND logged < now() AND rate > 0 AND id IS NOT NULL"), 0.5)
}
