package files

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

const clean = "a,b,c,d,e\n1,Zoë,1234.5,2024-01-31,007\n2,\"x, \"\"y\"\"\",-0.25,2024-02-01,12\n3,,,,\n"

func gzipped(text string) string {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, _ = zipper.Write([]byte(text))
	_ = zipper.Close()
	return packed.String()
}

func TestSavedFormsReadAsTheCleanFile(t *testing.T) {
	encode := func(e encoding.Encoding) string { text, _ := e.NewEncoder().String(clean); return text }
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean":              clean,
		"byte order mark":    "\ufeff" + clean,
		"UTF-16":             encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"zstd":               string(zstd.EncodeTo(nil, []byte(clean))),
		"gzip":               gzipped(clean),
		"CRLF":               replace("\n", "\r\n"),
		"CR":                 replace("\n", "\r"),
		"no last line end":   strings.TrimSpace(clean),
		"title":              "Sales, 2024\n\n" + clean,
		"padded title":       "Sales,,,,\n,,,,\n" + clean,
		"sep line":           "sep=;\n" + replace(", ", ", ", ",", ";"),
		"empty rows":         replace("007\n", "007\n\n  \n,,,,\n") + "\n,,,,\n",
		"trailing separator": replace("\n", ",\n"),
		"tabs":               replace(", ", ", ", ",", "\t"),
		"spaces":             replace(", ", ", ", ",", ", "),
		"header case":        replace("a,b", "A ,B"),
		"decimal commas":     replace(", ", ", ", ",", ";", "1234.5", "1.234,5", ".", ","),
		"thousands":          replace("1234.5", `"1,234.50"`, "-0.25", "(0.25)"),
		"day first":          replace("2024-01-31", "31/01/2024", "2024-02-01", "01/02/2024"),
		"month first":        replace("2024-01-31", "1/31/2024", "2024-02-01", "2/1/2024"),
		"month names":        replace("2024-01-31", "31-Jan-24", "2024-02-01", `"February 1, 2024"`),
		"backslashes":        replace(`""y""`, `\"y\"`),
		"all quoted": `"a","b","c","d","e"` + "\n" + `"1","Zoë","1234.5","2024-01-31","007"` + "\n" +
			`"2","x, ""y""","-0.25","2024-02-01","12"` + "\n" + `"3","","","",""`,
	} {
		for _, schemas := range [][]*catalog.Schema{nil, {schemaOf("t", types.Int64, types.Text, types.Float64, types.Date, types.Text)}} {
			tables, warnings, err := loadFolder(folder(t, "t.csv", text), schemas...)
			require.NoError(t, err, name)
			if !strings.Contains(name, "title") {
				assert.Empty(t, warnings, name)
			}
			assert.Equal(t, "a bigint, b text, c double precision, d date, e text", columnsOf(tables[0]), name)
			assert.Equal(t, []string{"1|Zoë|1234.5|2024-01-31|007", `2|x, "y"|-0.25|2024-02-01|12`, "3|NULL|NULL|NULL|NULL"},
				rowsOf(tables[0]), name)
		}
	}
}

func TestInference(t *testing.T) {
	for _, c := range []struct{ text, columns, rows string }{
		{"1,x\n2,y\n", "column1 bigint, column2 text", "1|x 2|y"},
		{",a,A\n0,TRUE,x\n", "column1 bigint, a boolean, a_2 text", "0|true|x"},
		{"x,2020\ny,2021\n", "column1 text, column2 bigint", "x|2020 y|2021"},
		{"ID,id,id_2\n1,2,3\n", "id_3 bigint, id bigint, id_2 bigint", "1|2|3"},
		{"n\n9007199254740993\n1.5\n", "n decimal(38,1)", "9007199254740993.0 1.5"},
		{"n\n9007199254740993\n1e3\n", "n numeric", "9007199254740993 1000"},
		{"n\n0.30000000000000004\n1.000000000000000056e-01\n", "n double precision", "0.30000000000000004 0.1"},
		{"Harvest\ncrop,2022,kg\nrye,1,2\n", "crop text, 2022 bigint, kg bigint", "rye|1|2"},
		{"ann,\\N\nbob,x\n", "column1 text, column2 text", "ann|NULL bob|x"},
		{"#id,tag\n1,#a\n", "#id bigint, tag text", "1|#a"},
		{"a,b\n\\N,\n\\N,1\nx,\n", "a text, b bigint", `NULL|NULL \N|1 x|NULL`},
		{"a,b\n\\N,1\nx,\\N\n", "a text, b bigint", "NULL|1 x|NULL"},
		{"a,b\n1,\n,\n,x\n", "a bigint, b text", "1|NULL NULL|NULL NULL|x"},
		{"n\n1,5\n2,25\n", "n double precision", "1.5 2.25"},
		{"n\n99999999999999999999\n1\n", "n decimal(38,0)", "99999999999999999999 1"},
		{"n\n0.1234567890123456789\n", "n decimal(38,19)", "0.1234567890123456789"},
		{"n,s\nNA,NA\n1e3,NA\n", "n double precision, s text", "NULL|NA 1000|NA"},
		{"n\n+4915112345678\n", "n text", "+4915112345678"},
		{"a;b\n1.234;0,5\n", "a bigint, b double precision", "1234|0.5"},
		{"a\tb\n1.234\t2\n", "a double precision, b bigint", "1.234|2"},
		{"at\n2024-01-31T23:00:00-02:00\n1/31/2024 1:05 PM\n", "at timestamp with time zone", "2024-02-01 01:00:00+00 2024-01-31 13:05:00+00"},
		{"a,b\n01/02/2024,13/02/2024\n", "a date, b date", "2024-02-01|2024-02-13"},
		{"version\n1.2.10\n", "version text", "1.2.10"},
		{"a,b\n\"two\nlines\",1\n", "a text, b bigint", "two\nlines|1"},
		{"a\tb\n\"Heroes\" live\t1\n", "a text, b bigint", `"Heroes" live|1`},
		{"a,b\n\"C:\\\",1\n", "a text, b bigint", `C:\|1`},
	} {
		tables, _, err := loadFolder(folder(t, "t.csv", c.text))
		require.NoError(t, err, c.text)
		assert.Equal(t, c.columns, columnsOf(tables[0]), c.text)
		assert.Equal(t, c.rows, strings.Join(rowsOf(tables[0]), " "), c.text)
	}
}

func TestDoubtsNameTheOptionThatSettlesThem(t *testing.T) {
	for _, c := range []struct {
		text, named string
		options     []string
		rows        string
	}{
		{"ann,,\nbob,3,x\n", "HEADER", []string{"header", "false"}, "ann|NULL|NULL bob|3|x"},
		{"ann,,\nbob,x,y\ncy,p,q\n", "HEADER", []string{"header", "false"}, "ann|NULL|NULL bob|x|y cy|p|q"},
		{"ann,NA\nbob,3\n", "HEADER", []string{"header", "false"}, "ann|NULL bob|3"},
		{"ann,uk\nbob,uk\n", "HEADER", []string{"header", "false"}, "ann|uk bob|uk"},
		{"region,2022,2023\nnorth,1,5\n", "HEADER", []string{"header", "true"}, "north|1|5"},
		{"region,1/22/2020\nnorth,1\n", "HEADER", []string{"header", "true"}, "north|1"},
		{"0,1,2\n7,3,9\n", "HEADER", []string{"header", "true"}, "7|3|9"},
		{"Sales, 2024\nid,n\n1,2\n", "SKIP", []string{"skip", "1"}, "1|2"},
		{"# a = \"1\nx,y\n# b, c\n1,2\n3,4\n", "COMMENT", []string{"comment", "#"}, "1|2 3|4"},
		{"x,y\n1,2\n# done\n", "COMMENT", []string{"comment", "#"}, "1|2"},
		{"# seed\nx\n1\n", "COMMENT", []string{"comment", "#"}, "1"},
		{"\"Export of May\nx,y\n1,2\n3,4\n", "SKIP", []string{"skip", "1"}, "1|2 3|4"},
		{"a\tb\n1\t\"x\n2\ty\"\n", "QUOTE", []string{"quote", ""}, `1|"x 2|y"`},
		{"a,b\n1,x\n,\n3,z\n", "KEEP_EMPTY_ROWS", []string{"keep_empty_rows", "true"}, "1|x NULL|NULL 3|z"},
		{"a\n1\n\n3\n", "KEEP_EMPTY_ROWS", []string{"keep_empty_rows", "false"}, "1 3"},
		{"a,b,c\n1,2,3\n4\n", "NULL_PADDING", []string{"null_padding", "true"}, "1|2|3 4|NULL|NULL"},
		{"a\n\xca\xe8\xe5\xe2\n", "ENCODING", []string{"encoding", "win1251"}, "Киев"},
		{"a\n\x93\x8c\x8b\x9e\n", "ENCODING", []string{"encoding", "shift_jis"}, "東京"},
		{"a\x00\n\x001\x00", "ENCODING", []string{"encoding", "utf-16le"}, "1"},
		{"ann\tx\nbob\t\\N\n", "HEADER", []string{"header", "false"}, "ann|x bob|NULL"},
		{"1\tC:\\new\n", "FORMAT", []string{"format", "tsv"}, `1|C:\new`},
		{"1\ta\\\\b\n", "FORMAT", []string{"format", "text"}, `1|a\b`},
	} {
		name := map[bool]string{true: "t.tsv", false: "t.csv"}[strings.Contains(c.text, "\t")]
		dir := folder(t, name, c.text)
		_, _, err := loadFolder(dir)
		assert.ErrorContains(t, err, c.named, c.text)
		assert.ErrorContains(t, err, name+", line ", c.text)
		tables, _, err := loadWith(dir, optionsOf(t, c.options...))
		require.NoError(t, err, c.text)
		assert.Equal(t, c.rows, strings.Join(rowsOf(tables[0]), " "), c.text)
	}
}

func TestSkippedLinesAreNamed(t *testing.T) {
	_, warnings, err := loadFolder(folder(t, "t.csv", "Sales\nby region\n\na,b,c\n1,2,3\n"))
	require.NoError(t, err)
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "t.csv: lines 1 to 2 were skipped as a title")
}

func TestAStrayWordIsPointedOut(t *testing.T) {
	_, warnings, err := loadFolder(folder(t, "t.csv", "id,n\n1,5\n2,6\nTotal,11\n"))
	require.NoError(t, err)
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], `t.csv, line 4, column id: the column is text because of "Total"`)
}

func TestErrorsNameTheirPlace(t *testing.T) {
	schema := schemaOf("t", types.Int16, types.Date, types.Decimal(5, 3))
	schema.Keys = []catalog.Key{{Columns: []int{0}, Primary: true}}
	for text, want := range map[string]string{
		"a,b,c\n1,,\nx,,\n":                 "t.csv, line 3, column a: invalid input",
		"a,b,c\n40000,,\n":                  "t.csv, line 2, column a: ",
		"a,b,c\n1.5,,\n":                    "t.csv, line 2, column a: ",
		"a,b,c\n1,,100\n":                   "t.csv, line 2, column c: ",
		"a,b,c\n1,2023-02-29,\n":            "t.csv, line 2, column b: ",
		"a,b,c\n,,1\n":                      "t.csv, line 2, column a: NULL",
		"a,b,c,d\n1,,,\"\n\"\n\n1,,,\n":     "t.csv, line 5, column a: duplicate key",
		"a,b,c\n1,\n":                       "t.csv, line 2, column 3: the row should have 3 fields, but has 2",
		"a,b,c\n1,,,4\n":                    "t.csv, line 2, column 4: the row should have 3 fields, but has 4",
		"a,b,c\n1,\"x,\n":                   "t.csv, line 2, column 2: a quote is opened and never closed",
		"a,b,x\n1,,\n":                      `t.csv, line 1: the file has no column "c"`,
		"a,b,c\n1,01/02/2024,\n":            "DATE_ORDER",
		"a,b,c\n1,13/1/2024,\n2,1/13/2024,": "t.csv, line 3, column b: ",
		"a;b;c\n1;;1,234\n":                 "DECIMAL_SEPARATOR",
		"a;b;c\n1;;1.234\n":                 "DECIMAL_SEPARATOR",
		"a,b,c\nééé,\xff,\n":                "t.csv, line 2: the byte 0xff",
		gzipped(clean)[:30]:                 "t.csv cannot be read",
		"PK\x03\x04":                        "Excel",
	} {
		tables, _, err := loadFolder(folder(t, "t.csv", text), schema)
		assert.ErrorContains(t, err, want, text)
		assert.IsType(t, &types.Error{}, err)
		assert.Empty(t, tables)
	}
}

func TestOptionsSettleDoubts(t *testing.T) {
	for _, c := range []struct {
		text, row string
		options   []string
	}{
		{"01/02/2024;1,234", "2024-01-02|1.234", []string{"date_order", "MDY", "decimal_separator", ","}},
		{"01/02/24;1,234", "2024-02-01|1234", []string{"date_order", "dmy", "decimal_separator", "."}},
		{"\"junk\nx:y\n-:'2'", "NULL|2", []string{"skip", "1", "header", "true", "delimiter", ":", "null", "-", "quote", "'"}},
		{"a,b\n,\n", "NULL|NULL", []string{"keep_empty_rows", "true"}},
	} {
		path := filepath.Join(folder(t, "data.txt", c.text), "data.txt")
		table, err := copyFile(schemaOf("t", types.Date, types.Float64), path, optionsOf(t, c.options...))
		require.NoError(t, err, c.text)
		assert.Equal(t, []string{c.row}, rowsOf(table))
	}
	assert.ErrorContains(t, new(Options).Set("delimeter", ","), "did you mean DELIMITER?")
	assert.ErrorContains(t, new(Options).Set("encoding", "klingon"), "not known")
}

func TestEvidenceLongAfterTheStart(t *testing.T) {
	const rows = 30_000
	var text strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, "%d,01/02/2024,\"x,y\"\n", i)
	}
	text.WriteString(`-1,01/13/2024,"a \"b\" \\"` + "\n")
	tables, _, err := loadFolder(folder(t, "t.csv", text.String()), schemaOf("t", types.Int32, types.Date, types.Text))
	require.NoError(t, err)
	got := rowsOf(tables[0])
	assert.Equal(t, []string{"0|2024-01-02|x,y", `-1|2024-01-13|a "b" \`}, []string{got[0], got[rows]})
}
