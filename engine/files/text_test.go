package files

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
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
		"UTF-16 without one": encode(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)),
		"Windows-1252":       encode(charmap.Windows1252),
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
			assert.Empty(t, warnings, name)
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
		{"name,2020\nx,1\n", "column1 text, column2 bigint", "name|2020 x|1"},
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
