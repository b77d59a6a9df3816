package files

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/suites"
	"github.com/riffle/riffle/types"
)

func TestFormsOfTheOfficialKits(t *testing.T) {
	dir := folder(t,
		"lineitem.tbl.10", "3|c|\n", "lineitem.tbl.2", "1| a |\n2||\n", "lineitem.tbl.u1", "refresh",
		"store_sales_1_4.dat", "1|C\xd4TE|\n", "store_sales_2_4.dat", "|x|\n",
		"Parts/x/1.CSV", "b,a\nx,1\n", "Parts/x/2.csv.gz", gzipped("a,b\n2,y\n"), "Parts/_tmp/3.csv", "junk", "._parts.csv", "junk",
		"queries/1.sql", "SELECT 1")
	var schemas []*catalog.Schema
	for _, name := range []string{"lineitem", "parts", "store_sales"} {
		schemas = append(schemas, schemaOf(name, types.Int32, types.Text))
	}
	tables, warnings, err := loadFolder(dir, schemas...)
	require.NoError(t, err)
	assert.Empty(t, warnings)
	require.Len(t, tables, 3)
	assert.Equal(t, []string{"1| a ", "2|NULL", "3|c"}, rowsOf(tables[0]))
	assert.Equal(t, []string{"1|x", "2|y"}, rowsOf(tables[1]))
	assert.Equal(t, []string{"1|CÔTE", "NULL|x"}, rowsOf(tables[2]))

	_, _, err = loadFolder(folder(t, "lineitem.tbl", "1|a|\n2|b|\n3|cut sho"), schemas[0])
	assert.ErrorContains(t, err, "lineitem.tbl, line 3")
}

func TestFilesOfOneTableShareTheirTypes(t *testing.T) {
	tables, _, err := loadFolder(folder(t, "t/1.csv", "a,b,c\n1,,1\n", "t/2.csv", "a,b,c\n1.5,2,x\n"))
	require.NoError(t, err)
	assert.Equal(t, "a double precision, b bigint, c text", columnsOf(tables[0]))
	assert.Equal(t, []string{"1|NULL|1", "1.5|2|x"}, rowsOf(tables[0]))
}

func TestForeignKeysInAnyOrderAndInCycles(t *testing.T) {
	keyed := func(name, parent string) *catalog.Schema {
		schema := schemaOf(name, types.Int32, types.Int32)
		schema.Keys = []catalog.Key{{Columns: []int{0}, Primary: true}}
		schema.ForeignKeys = []catalog.ForeignKey{{Columns: []int{1}, Parent: parent, ParentColumns: []int{0}}}
		return schema
	}
	for _, last := range []string{"y", "x"} {
		schemas := []*catalog.Schema{keyed("x", "y"), keyed("y", last)}
		tables, _, err := loadFolder(folder(t, "x.csv", "1,1", "y.csv", "1,1"), schemas...)
		require.NoError(t, err)
		assert.Len(t, tables[0].Schema().ForeignKeys, 1)
		_, _, err = loadFolder(folder(t, "x.csv", "1,2", "y.csv", "1,1"), schemas...)
		assert.ErrorContains(t, err, "(b)=(2)")
	}
}

func TestFolderMistakes(t *testing.T) {
	_, _, err := loadFolder(folder(t, "t.csv", "a\n1", "T.tsv", "a\n1"))
	assert.ErrorContains(t, err, `T.tsv and t.csv would both be table "t"`)
	_, _, err = loadFolder(folder(t, "notes.txt", ""))
	assert.ErrorContains(t, err, "no data files")
	_, _, err = loadFolder("absent")
	assert.ErrorContains(t, err, "absent: ")
	_, warnings, err := loadFolder(folder(t, "empty.csv", ""), schemaOf("t", types.Text))
	require.NoError(t, err)
	assert.Len(t, warnings, 2)
}

func TestStackExchangeData(t *testing.T) {
	tables, warnings, err := loadFolder(suites.Path(t, "stats-ceb", "data"))
	require.NoError(t, err)
	assert.Empty(t, warnings)
	rows := map[string]int{}
	for _, table := range tables {
		rows[table.Schema().Name] = table.Rows()
	}
	assert.Equal(t, map[string]int{"badges": 79851, "postlinks": 11102, "posts": 91976, "tags": 1032, "users": 40325}, rows)
	assert.Equal(t, "id bigint, userid bigint, date timestamp", columnsOf(tables[0]))
}
