package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/testkit/suites"
	"github.com/riffle/riffle/types"
)

func TestFormsOfTheOfficialKits(t *testing.T) {
	dir := folder(t,
		"lineitem.tbl.10", "3|c|\n", "lineitem.tbl.2", "1| a |\n2||\n", "lineitem.tbl.u1", "refresh",
		"store_sales_1_4.dat", "1|CÔTE|\n", "store_sales_2_4.dat", "|x|\n",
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

func TestFoldersAsWritersLeaveThem(t *testing.T) {
	// bzip2 of "a\n3\n"
	const packed = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\xbf\x8b\x77\x91\x00\x00\x01\xc9\x00\x00\x10\x08\x00\x20\x00\x20\x00\x30\xcc\x0c\x7a\x82\x71\x77\x24\x53\x85\x09\x0b\xf8\xb7\x79\x10"
	for _, c := range []struct {
		files         []string
		columns, rows string
	}{
		{
			[]string{
				"t/Year=2024/day=2024-01-31/k=a%2Fb/part-0.csv", "a\n1\n", "t/_SUCCESS", "", "t/_temporary/0/part-9.csv", "a\n9\n",
				"t/Year=9/day=__HIVE_DEFAULT_PARTITION__/k=NA/part-0.csv", "a\n2\n",
			},
			"a bigint, year bigint, day date, k text", "2|9|NULL|NA 1|2024|2024-01-31|a/b",
		},
		{[]string{"t/000000_0", "1\x01x\n", "t/000001_0", "2\x01\\N\n"}, "column1 bigint, column2 text", "1|x 2|NULL"},
		{[]string{"t/1.csv", "a,b\n1,2\n", "t/2.csv", "c,a\n3,4\n", "t/3.csv.bz2", packed}, "a bigint, b bigint, c bigint", "1|2|NULL 4|NULL|3 3|NULL|NULL"},
		{[]string{"t/1.csv", "a\n9007199254740993\n", "t/2.csv", "a\n1.5\n", "t/3.csv", "a\nNA\n"}, "a numeric", "9007199254740993 1.5 NULL"},
		{[]string{"t/part-0.json", `{"a":1}`, "t/part-1.json", `{"b":{"c":[1]},"a":2}`, "t/part-2.json", ""}, "a bigint, b text", `1|NULL 2|{"c":[1]}`},
	} {
		dir := folder(t, c.files...)
		tables, _, err := loadFolder(dir)
		require.NoError(t, err, c.files)
		assert.Equal(t, c.columns, columnsOf(tables[0]))
		assert.Equal(t, c.rows, strings.Join(rowsOf(tables[0]), " "))
		declared, _, err := loadFolder(dir, tables[0].Schema())
		require.NoError(t, err, c.files)
		assert.Equal(t, rowsOf(tables[0]), rowsOf(declared[0]))
	}
}

func TestAnOutputFolderIsOneTable(t *testing.T) {
	for _, files := range [][]string{
		{"Trips/part-00000-ab.csv", "a\n1\n", "Trips/part-00001-cd.csv", "a\n2\n", "Trips/_SUCCESS", ""},
		{"Trips/k=1/x.csv", "a\n1\n", "Trips/k=2/x.csv", "a\n2\n"},
	} {
		tables, _, err := loadFolder(filepath.Join(folder(t, files...), "Trips"))
		require.NoError(t, err)
		require.Len(t, tables, 1)
		assert.Equal(t, "trips", tables[0].Schema().Name)
		assert.Equal(t, 2, tables[0].Rows())
	}
}

func TestLinkedSubfoldersAreReadOnce(t *testing.T) {
	dir := folder(t, "t/1.csv", "a\n1\n")
	require.NoError(t, os.Symlink(folder(t, "2.csv", "a\n2\n"), filepath.Join(dir, "t", "more")))
	// What is not a table may have any links.
	require.NoError(t, os.Symlink("absent", filepath.Join(dir, "latest")))
	require.NoError(t, os.Mkdir(filepath.Join(dir, "tools"), 0o777))
	require.NoError(t, os.Symlink(".", filepath.Join(dir, "tools", "self")))
	tables, _, err := loadFolder(dir)
	require.NoError(t, err)
	assert.Equal(t, []string{"1", "2"}, rowsOf(tables[0]))
	require.NoError(t, os.Symlink(".", filepath.Join(dir, "t", "self")))
	_, _, err = loadFolder(dir)
	assert.ErrorContains(t, err, "self leads to a folder that is part of the table already")
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for want, files := range map[string][]string{
		"Delta Lake":                  {"t/_delta_log/0.json", "{}"},
		"Hudi":                        {"t/.hoodie/hoodie.properties", ""},
		"Iceberg":                     {"t/metadata/v1.metadata.json", "{}"},
		"2.csv.xz is in a table's":    {"t/2.csv.xz", ""},
		"README is in a table's":      {"t/README", "words"},
		".orc is for ORC":             {"t/part-2.orc", "ORC"},
		"does not have the columns":   {"t/2.csv", "3,4\n5,6\n"},
		"line 1: the line is not one": {"u.jsonl", "[\n{}\n]"},
		`"a" is there twice`:          {"u.jsonl", `{"a":1,"a":2}`},
	} {
		_, _, err := loadFolder(folder(t, append(files, "t/1.csv", "a,b\n1,2\n")...))
		assert.ErrorContains(t, err, want)
	}
	_, err := Write(t.Context(), filepath.Join(t.TempDir(), "o.xlsx"), nil, storage.SourceOf(), Options{}, 1)
	assert.ErrorContains(t, err, "Excel")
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
