package sql_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/testkit/suites"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

func TestParseSchema(t *testing.T) {
	definitions, err := sql.ParseSchema(`
		DROP TABLE IF EXISTS child;
		CREATE TABLE child (p int8 NULL REFERENCES parent ON DELETE SET NULL, code character varying(3) NOT NULL UNIQUE, n numeric, c char);
		CREATE TABLE gone (a int);
		CREATE INDEX ON gone (a);
		CREATE TABLE parent (id integer);
		CREATE TABLE IF NOT EXISTS parent (other text);
		ALTER TABLE ONLY public.parent ADD PRIMARY KEY (id);
		CREATE INDEX by_code ON child USING btree (code);
		CREATE VIEW v AS SELECT 1;
		CREATE OR REPLACE VIEW v AS SELECT 2;
		DROP TABLE gone`)
	require.NoError(t, err)
	assert.Equal(t, &sql.Definitions{
		Tables: []*catalog.Schema{
			{
				Name: "child",
				Columns: []catalog.Column{
					{Name: "p", Type: types.Int64},
					{Name: "code", Type: types.Text, NotNull: true, MaxLength: 3, TextKind: catalog.Varchar},
					{Name: "n", Type: types.Numeric},
					{Name: "c", Type: types.Text, MaxLength: 1, TextKind: catalog.Char},
				},
				Keys:        []catalog.Key{{Columns: []int{1}}},
				ForeignKeys: []catalog.ForeignKey{{Columns: []int{0}, Parent: "parent", ParentColumns: []int{0}, OnDelete: catalog.SetNull}},
			},
			{Name: "parent", Columns: []catalog.Column{{Name: "id", Type: types.Int32, NotNull: true}}, Keys: []catalog.Key{{Columns: []int{0}, Primary: true}}},
		},
		Views:   []*catalog.View{{Name: "v", SQL: "SELECT 2"}},
		Indexes: []*sql.CreateIndex{{Name: "by_code", Table: "child", Columns: []int{1}}},
	}, definitions)
}

func TestParseSchemaErrors(t *testing.T) {
	for script, want := range map[string]string{
		"CREATE TABLE a (x int);\nCREATE TABLE a (y int)":       `"a" is declared more than once (line 2, column 14)`,
		"CREATE TABLE item (x int PRIMARY KEY REFERENCES itme)": `did you mean "item"?`,
		"SELECT 1":              "can hold only CREATE",
		"CREATE TABLE a (x int": `expected ")"`,
	} {
		_, err := sql.ParseSchema(script)
		assert.ErrorContains(t, err, want)
	}
}

func TestSuiteSchemas(t *testing.T) {
	for suite, tables := range map[string]int{"tpch": 8, "tpcds": 24, "job": 21} {
		definitions, err := sql.ParseSchema(readFile(t, suites.Path(t, suite, "schema.sql")))
		require.NoError(t, err)
		assert.Len(t, definitions.Tables, tables)
	}
}
