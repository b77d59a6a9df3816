package sql_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

func TestStatementsGoOnAfterAnError(t *testing.T) {
	script := "\uFEFF;; SELECT ';' /* ; */ ;\nSELEC $$;$$; -- ;\nSELECT 1x;\n\tSELECT nothing"
	var outcomes []string
	for statement, err := range sql.Statements(script) {
		if err == nil {
			outcomes = append(outcomes, statement.Text())
			_, err = sql.Bind(statement, newDatabase(t, "").store.Snapshot())
		}
		if typed, ok := errors.AsType[*types.Error](err); ok {
			outcomes = append(outcomes, fmt.Sprintf("%d:%d\n%s", typed.Line, typed.Column, typed.Excerpt))
		}
	}
	assert.Equal(t, []string{
		"SELECT ';'",
		"2:1\nSELEC $$;$$; -- ;\n^",
		"3:8\nSELECT 1x;\n       ^",
		"SELECT nothing",
		"4:9\n\tSELECT nothing\n\t       ^",
	}, outcomes)
}

func TestParseOneWantsOneStatement(t *testing.T) {
	for _, text := range []string{"", "-- nothing", "SELECT 1; SELECT 2"} {
		_, err := sql.ParseOne(text)
		assert.ErrorContains(t, err, "expected one statement")
	}
	_, err := sql.BindQuery("RESET ALL", newDatabase(t, "").store.Snapshot())
	assert.ErrorContains(t, err, "not a query")
}

func TestIncomplete(t *testing.T) {
	for text, want := range map[string]bool{
		"": false, " -- note": false, "SELECT 1;": false, "SELECT 1; -- note": false, "nonsense (;": false,
		"SELECT 1": true, "SELECT ';": true, `SELECT ";`: true, "SELECT $a$;": true, "SELECT 1; /* ;": true, `SELECT E'\';`: true,
	} {
		assert.Equal(t, want, sql.Incomplete(text), text)
	}
	assert.Contains(t, sql.Keywords(), "SELECT")
}

func TestStatementsWithoutRows(t *testing.T) {
	db := newDatabase(t, readFile(t, "testdata/fixture.sql"))
	header := sql.Option{Name: "header", Value: "true"}
	for text, want := range map[string]sql.Bound{
		"SET threads = 4":                         &sql.Set{Name: "threads", Value: "4"},
		"SET SESSION memory_limit TO '1GB'":       &sql.Set{Name: "memory_limit", Value: "1GB"},
		"SET disabled_rules = PushIt, joinorder":  &sql.Set{Name: "disabled_rules", Value: "PushIt,joinorder"},
		"SET a.b = -1":                            &sql.Set{Name: "a.b", Value: "-1"},
		"SET threads TO DEFAULT":                  &sql.Reset{Name: "threads"},
		"RESET ALL":                               &sql.Reset{Name: "all"},
		"SHOW Threads":                            &sql.Show{Name: "threads"},
		"DROP TABLE IF EXISTS l, none, l CASCADE": &sql.Drop{Kind: sql.TableObject, Names: []string{"l"}, IfExists: true, Cascade: true},
		"DROP INDEX i":                            &sql.Drop{Kind: sql.IndexObject, Names: []string{"i"}},
		"CREATE UNIQUE INDEX ON l (a DESC, k)":    &sql.CreateIndex{Table: "l", Columns: []int{1, 0}, Unique: true},
		"COPY l (a) FROM 'f' CSV HEADER NULL AS ''": &sql.CopyFrom{
			Table: "l", Columns: []int{1}, Path: "f", Options: []sql.Option{{Name: "format", Value: "csv"}, header, {Name: "null"}},
		},
		"COPY l FROM 'f' WITH (DELIMITER '|', HEADER)": &sql.CopyFrom{Table: "l", Path: "f", Options: []sql.Option{{Name: "delimiter", Value: "|"}, header}},
		"CREATE OR REPLACE VIEW v (n) AS SELECT who FROM paid, l": &sql.CreateView{
			View: &catalog.View{Name: "v", Columns: []string{"n"}, SQL: "SELECT who FROM paid, l"}, Replace: true, Uses: []string{"paid", "l"},
		},
		"ALTER TABLE l ADD CONSTRAINT pk PRIMARY KEY (k), ADD FOREIGN KEY (k) REFERENCES dept NOT ENFORCED": &sql.AlterTable{Schema: &catalog.Schema{
			Name:        "l",
			Columns:     []catalog.Column{{Name: "k", Type: types.Int32, NotNull: true}, {Name: "a", Type: types.Text}},
			Keys:        []catalog.Key{{Columns: []int{0}, Primary: true}},
			ForeignKeys: []catalog.ForeignKey{{Columns: []int{0}, Parent: "dept", ParentColumns: []int{0}, NotEnforced: true}},
		}},
	} {
		got, err := db.bind(text)
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
}

func TestExplainAndCopyTo(t *testing.T) {
	db := newDatabase(t, readFile(t, "testdata/fixture.sql"))
	for text, want := range map[string]sql.Explain{
		"EXPLAIN (SELECT k FROM l)":                          {Format: "text"},
		"EXPLAIN ANALYZE SELECT k FROM l":                    {Analyze: true, Format: "text"},
		"EXPLAIN (ANALYZE off, FORMAT Json) SELECT k FROM l": {Format: "json"},
		"EXPLAIN (MEMO, WHY SomeRule) (SELECT k FROM l)":     {Memo: true, Why: []string{"SomeRule"}, Format: "text"},
	} {
		bound, err := db.bind(text)
		require.NoError(t, err)
		got := *bound.(*sql.Explain)
		assert.Equal(t, "k integer", describe(got.Query))
		got.Query = nil
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"COPY l (a) TO 'f'", "COPY (SELECT a FROM l) TO 'f'"} {
		bound, err := db.bind(text)
		require.NoError(t, err)
		assert.Equal(t, "a text", describe(bound.(*sql.CopyTo).Rows))
	}
}

func TestParameters(t *testing.T) {
	db := newDatabase(t, readFile(t, "testdata/fixture.sql"))
	const text = "SELECT id FROM emp WHERE id > $1 ORDER BY id LIMIT $2 OFFSET $3"
	one := types.NewInt(1)
	for want, params := range map[string][]types.Value{"(3)": {one, one, one}, "(2) (3) (4) (5)": {one, types.Null, types.Null}} {
		rows, err := db.run(text, params...)
		require.NoError(t, err)
		assert.Equal(t, want, rowsText(rows, true))
	}
	statement, err := sql.ParseOne(text)
	require.NoError(t, err)
	bound, err := sql.Bind(statement, db.store.Snapshot(), types.Float64, types.Unknown, types.Int16)
	require.NoError(t, err)
	assert.Equal(t, []types.Type{types.Float64, types.Int64, types.Int16}, bound.(*sql.Query).Params)
}

type panickingCatalog struct{ catalog.Catalog }

func (panickingCatalog) Table(string) (catalog.Table, bool) { panic("the host's fault") }

func TestPanicInCatalogBecomesError(t *testing.T) {
	_, err := sql.BindQuery("TABLE t", panickingCatalog{newDatabase(t, "").store.Snapshot()})
	assert.ErrorContains(t, err, "the host's fault")
}

func TestEveryFunctionIsDocumented(t *testing.T) {
	page := readFile(t, "../docs/sql.md")
	// The binder calls these for operators and for SQL's own forms.
	internal := []string{
		"bitand", "bitor", "bitxor", "bitnot", "shift_left", "shift_right", "like_escape", "similar_to_escape",
		"regexp_substring", "character_length", "time_of_day",
	}
	for _, name := range builtin.Functions().Names() {
		assert.True(t, slices.Contains(internal, name) || strings.Contains(strings.ToLower(page), "`"+name+"`"), name)
	}
}

func TestAHostsChangesAreKeyedByItsPrimaryKey(t *testing.T) {
	definitions, err := sql.ParseSchema("CREATE TABLE t (x text, k int PRIMARY KEY); CREATE TABLE loose (x int)")
	require.NoError(t, err)
	file := statistics.File{Tables: []*statistics.Table{statistics.Counted(definitions.Tables[0], 9), statistics.Counted(definitions.Tables[1], 9)}}
	bind := func(text string) (sql.Bound, error) {
		statement, err := sql.ParseOne(text)
		require.NoError(t, err)
		return sql.Bind(statement, file.Catalog(builtin.Functions()))
	}

	bound, err := bind("UPDATE t SET x = k + 1 WHERE x <> $1")
	require.NoError(t, err)
	update := bound.(*sql.Update)
	assert.Equal(t, [][]int{{1}, {0}}, [][]int{update.Key, update.Columns})
	assert.Len(t, update.Rows.Plan.Names, 2)
	assert.Equal(t, []types.Type{types.Text}, update.Rows.Params)
	_, err = bind("DELETE FROM loose")
	require.ErrorContains(t, err, "no primary key")
}
