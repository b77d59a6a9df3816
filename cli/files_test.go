package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func csvOf(t *testing.T, data, query string, flags ...string) outcome {
	return riffleCommand(t, "", append([]string{"sql", "--data", data, "--format=csv", "-c", query}, flags...)...)
}

func TestAnOptionSettlesAnAmbiguousFile(t *testing.T) {
	dir := folder(t, map[string]string{"t.csv": "day\n01/02/2024\n"})
	refused := csvOf(t, dir, "TABLE t")
	assert.Equal(t, 1, refused.status)
	assert.Regexp(t, `t.csv, line 2, column day: .*ambiguous.*\n.*DATE_ORDER.*--csv`, refused.errOut)
	assert.Equal(t, outcome{out: "day\n2024-02-01\n"}, csvOf(t, dir, "SELECT * FROM t", "--csv", "date_order=dmy"))
	assert.Equal(t, outcome{out: "day\n2024-01-02\n"}, csvOf(t, dir, "SELECT * FROM t", "--csv", "DATE_ORDER=mdy"))
	assert.Contains(t, csvOf(t, dir, "", "--csv", "dateorder=dmy").errOut, "did you mean DATE_ORDER?")
}

func TestOneFileAndItsNamesAsWritten(t *testing.T) {
	dir := folder(t, map[string]string{"Sales.txt": "Order ID;Total\n1;2,5\n", "other.csv": `"`})
	assert.Equal(t, outcome{out: "a,b,c,d\n1,1,2.5,2.5\n"},
		csvOf(t, filepath.Join(dir, "Sales.txt"), `SELECT "Order ID" a, "order id" b, Total c, s."Total" d FROM Sales s`))
}

func TestFilesInTheFormsOfTheOfficialKits(t *testing.T) {
	data := folder(t, map[string]string{
		"schema.sql": `-- ` + "C\xf4te" + `
			CREATE TABLE VERSION (V_DATE DATE, V_TIME TIME, V_ARGS VARCHAR(200));
			CREATE TABLE BUYER (B_KEY INTEGER NOT NULL, B_COUNTRY CHAR(20));
			CREATE TABLE STORE_SALES (S_BUYER INTEGER, S_NET DECIMAL(7,2));
			CREATE TABLE title (id integer, name text);
			CONNECT TO TPCD;
			ALTER TABLE TPCD.BUYER ADD PRIMARY KEY (B_KEY);
			ALTER TABLE TPCD.STORE_SALES ADD FOREIGN KEY SALES_FK1 (S_BUYER) references TPCD.BUYER;
			COMMIT WORK;`,
		"version.dat":         "2024-01-02|10:11:12|-dir \"x\" |\n",
		"buyer.tbl.1":         "1|C\xd4TE D'IVOIRE|\n",
		"buyer.tbl.2":         "2||\n",
		"store_sales_1_4.dat": "1|-1.50|\n|2.00|\n",
		"store_sales_2_4.dat": "2|3.00|\n",
		"store_sales_3_4.dat": "",
		"store_sales_4_4.dat": "||\n",
		"title.csv":           `1,"say \"hi\", \\"` + "\n2,\n",
	})
	const ordered = "select s_net from store_sales order by 1;\r\n"
	queries := folder(t, map[string]string{
		"1.sql": "select v_date - interval '90' day (3), (v_date + 14 days), v_time from version;\nwhere rownum <= -1;\n",
		"2.sql": ordered + "set rowcount 1\ngo\n\n",
		"3.sql": ordered + "limit 2;",
		"4.sql": "create view v as select * from buyer;\nselect b_key from v where b_country like 'C\xd4TE%';\ndrop view v;\n--#SET ROWS_FETCH -1\n",
		"5.sql": "select count(*), count(s_net) from store_sales;\nselect name from title order by id;",
	})
	answers := folder(t, map[string]string{
		"1.csv": "a,b,c\n2023-10-04 00:00:00,2024-01-16,10:11:12\n", "2.csv": "a\n-1.5\n", "3.csv": "a\n-1.5\n2\n", "4.csv": "a\n1\n",
		"5.csv": "a,b\n4,3\n", "5.2.csv": "a\n" + `"say ""hi"", \"` + "\n\n",
	})
	got := riffleCommand(t, "", "bench", "--data", data, "--queries", queries, "--expect", answers, "--csv", "encoding=latin1")
	require.Zero(t, got.status, got.out+got.errOut)
	assert.Equal(t, 5, strings.Count(got.out, "| ok"), got.out)
	assert.Contains(t, riffleCommand(t, "", "sql", "--data", data, "--csv", "encoding=latin1", "-c", "INSERT INTO store_sales VALUES (3, 0)").errOut, "buyer")
}

func TestOnlyLoadLooksAtEveryFile(t *testing.T) {
	dir := folder(t, map[string]string{"good.csv": "a\n1\n", "bad.csv": "a,b\n1,\"2\n"})
	assert.Equal(t, outcome{out: "a\n1\n"}, csvOf(t, dir, "TABLE good"))
	for _, refused := range []outcome{csvOf(t, dir, "TABLE bad"), csvOf(t, dir, "TABLE good", "--load")} {
		assert.Equal(t, 1, refused.status)
		assert.Contains(t, refused.errOut, "bad.csv, line 2")
	}
	queries := folder(t, map[string]string{"q.sql": "TABLE good"})
	assert.Equal(t, 1, riffleCommand(t, "", "bench", "--data", dir, "--queries", queries).status)
	assert.Zero(t, riffleCommand(t, "", "bench", "--data", dir, "--queries", queries, "--load=false").status)
}
