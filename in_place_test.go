package riffle_test

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// write has a query's rows written to a file below dir, and returns its path.
func write(t *testing.T, dir, name, query string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, open(t, "", riffle.WithFileAccess(dir)).Exec(t.Context(), fmt.Sprintf("COPY (%s) TO '%s'", query, strings.ReplaceAll(path, "'", "''"))))
	return path
}

func writeText(t *testing.T, dir, name, text string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

func attach(t *testing.T, dir string, options files.Options) *riffle.DB {
	t.Helper()
	db := open(t, "")
	require.NoError(t, db.AttachFiles(t.Context(), dir, options, nil))
	return db
}

// countingFS counts the bytes that are read. Its files can seek, but cannot be read at an offset.
type countingFS struct {
	fs.FS
	bytes *atomic.Int64
}

type countedFile struct {
	fs.File
	io.Seeker
	bytes *atomic.Int64
}

func (c countingFS) Open(name string) (fs.File, error) {
	file, err := c.FS.Open(name)
	if err != nil || name == "." {
		return file, err
	}
	return countedFile{file, file.(io.Seeker), c.bytes}, nil
}

func (f countedFile) Read(buffer []byte) (int, error) {
	n, err := f.File.Read(buffer)
	f.bytes.Add(int64(n))
	return n, err
}

const events = `SELECT i AS id, i * 7919::bigint % 5003 AS who, 'kind ' || i % 7 AS kind, md5(i::text) AS note,
	CASE WHEN i % 9 > 0 THEN i % 100 END AS score, date '2020-01-01' + i / 2000 AS day FROM generate_series(1, 800000) AS n(i)`

func TestAQueryReadsOnlyWhatItNeeds(t *testing.T) {
	dir := t.TempDir()
	info, err := os.Stat(write(t, dir, "events.parquet", events))
	require.NoError(t, err)
	write(t, dir, "wanted.parquet", "SELECT i AS id, i % 2 AS odd FROM generate_series(700000, 700009) AS n(i)")
	var bytes atomic.Int64
	db := attach(t, ".", files.Options{FS: countingFS{os.DirFS(dir), &bytes}})
	assert.Zero(t, bytes.Load())

	for _, test := range []struct {
		query, want string
		share       float64
	}{
		{"SELECT count(*) FROM events", "[[800000]]", 0.002},
		{"SELECT who FROM events WHERE id = 2", "[[829]]", 0.03},
		{"SELECT length(note) FROM events WHERE kind = 'kind 1x'", "[]", 0.02},
		{"SELECT count(note) FROM events JOIN wanted USING (id)", "[[10]]", 0.25},
	} {
		assert.Equal(t, test.want, outcome(t, db, test.query))
		assert.Less(t, float64(bytes.Swap(0)), test.share*float64(info.Size()), test.query)
		assert.Equal(t, test.want, outcome(t, db, test.query))
		assert.Zero(t, bytes.Load(), "a second run reads nothing: %s", test.query)
	}
}

func TestInPlaceGivesWhatALoadDoes(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "events.parquet", events)
	write(t, dir, "people.csv", "SELECT i AS who, i % 40 AS town FROM generate_series(0, 5002) AS n(i)")
	write(t, dir, "sales/year=2023/part-0.parquet", "SELECT 1 AS n, 'a' AS word")
	write(t, dir, "sales/year=2024/part-0.parquet", "SELECT 2.5::float8 AS n UNION ALL SELECT 'NaN'")
	write(t, dir, "padded.parquet", "SELECT 'a  ' AS code UNION ALL SELECT 'b '")
	writeText(t, dir, "schema.sql", "CREATE TABLE padded (code char(3)); CREATE VIEW late AS SELECT * FROM sales WHERE year > 2023")
	loaded, inPlace := open(t, ""), attach(t, dir, files.Options{})
	_, err := loaded.LoadFolder(t.Context(), dir, nil)
	require.NoError(t, err)

	const joined = "SELECT town, kind, sum(score) FROM events JOIN people USING (who) WHERE day BETWEEN '2020-01-10' AND '2020-02-10' GROUP BY 1, 2"
	before := streamed(t, inPlace, "EXPLAIN "+joined)
	for _, query := range []string{
		joined, "SELECT count(score), max(note) FROM events WHERE id > 799000", "SELECT * FROM sales", "SELECT * FROM late WHERE n > 9",
		"SELECT * FROM padded WHERE code = 'a'",
	} {
		want := streamed(t, loaded, query)
		assert.NotEmpty(t, want, query)
		assert.Equal(t, want, streamed(t, inPlace, query), query)
	}
	assert.Equal(t, before, streamed(t, inPlace, "EXPLAIN "+joined), "a plan does not depend on what ran before")

	// Most row groups are not sampled, and the table is sorted by its days.
	for _, query := range []string{joined, "SELECT DISTINCT who FROM events", "SELECT DISTINCT day FROM events", "SELECT DISTINCT note FROM events",
		"SELECT id FROM events JOIN people USING (who) WHERE day < '2020-01-20'"} {
		plan, err := inPlace.Plan(t.Context(), query)
		require.NoError(t, err)
		result, err := plan.Run(t.Context())
		require.NoError(t, err)
		assert.InEpsilon(t, result.Len(), plan.Search.Plan.Root.Rows, 0.25, query)
	}
}

func TestADeclaredKeyIsCheckedBeforeItIsReliedOn(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "parent.parquet", "SELECT * FROM (VALUES (2, 'a'), (1, NULL), (2, 'c')) AS v(id, name)")
	write(t, dir, "child.parquet", "SELECT * FROM (VALUES (1), (7)) AS v(parent)")
	writeText(t, dir, "schema.sql", `CREATE TABLE parent (id integer PRIMARY KEY, name text NOT NULL);
		CREATE TABLE child (parent integer NOT NULL REFERENCES parent)`)
	db := attach(t, dir, files.Options{})
	assert.Equal(t, "[[3]]", outcome(t, db, "SELECT count(*) FROM parent"))
	for range 2 {
		_, err := db.Query(t.Context(), "SELECT DISTINCT id FROM parent")
		assertState(t, err, types.UniqueViolation, "parent.parquet, row 3: duplicate key (id)=(2)")
	}
	_, err := db.Query(t.Context(), "SELECT count(*) FROM parent WHERE name IS NULL")
	assertState(t, err, types.NotNullViolation, "parent.parquet, row 2")

	write(t, dir, "parent.parquet", "SELECT * FROM (VALUES (2, 'a'), (1, 'b')) AS v(id, name)")
	const joined = "SELECT count(*) FROM child JOIN parent ON parent = id"
	_, err = db.Query(t.Context(), joined)
	assertState(t, err, types.ForeignKeyViolation, "child.parquet, row 2: key (parent)=(7)")
	write(t, dir, "parent.parquet", "SELECT * FROM (VALUES (7, 'a'), (1, 'b')) AS v(id, name)")
	assert.Equal(t, "[[2]]", outcome(t, db, joined))
	assert.NotContains(t, outcome(t, db, "EXPLAIN "+joined), "Join")
}

func TestAFileThatChangesIsNoticed(t *testing.T) {
	dir := t.TempDir()
	path := write(t, dir, "t.parquet", "SELECT 1 AS a, 2 AS b")
	writeText(t, dir, "u.csv", "x\n1\n")
	db := attach(t, dir, files.Options{})
	prepared, err := db.Prepare("SELECT a + x FROM t, u")
	require.NoError(t, err)
	sum := func() string {
		result, err := prepared.Query(t.Context())
		require.NoError(t, err)
		return fmt.Sprint(result.Values())
	}
	assert.Equal(t, "[[2]]", sum())
	planned, err := db.Plan(t.Context(), "SELECT a, b FROM t")
	require.NoError(t, err)

	write(t, dir, "t.parquet", "SELECT 3 AS a, 4 AS b")
	writeText(t, dir, "u.csv", "x\n20\n")
	_, err = planned.Run(t.Context())
	assertState(t, err, types.IOError, "changed while it was being read")
	assert.Equal(t, "[[23]]", sum())
	require.NoError(t, os.Remove(path))
	assert.Equal(t, "58030", outcome(t, db, "SELECT * FROM t"))
}

func TestABadFileStopsOnlyItsOwnTable(t *testing.T) {
	db := attach(t, "data", files.Options{FS: fstest.MapFS{
		"data/good.csv":      {Data: []byte("x\n1\n2\n")},
		"data/ragged.csv":    {Data: []byte("x,y\n1,2\n3,4\n5,6,7\n")},
		"data/cut.parquet":   {Data: []byte("PAR1")},
		"data/twice.csv":     {Data: []byte("x\n1\n")},
		"data/twice.parquet": {Data: []byte("PAR1")},
	}})
	assert.Equal(t, "[[3]]", outcome(t, db, "SELECT sum(x) FROM good"))
	for table, cause := range map[string]string{"ragged": "ragged.csv, line 4", "cut": "cut.parquet", "twice": "would both be"} {
		_, err := db.Query(t.Context(), "SELECT * FROM "+table)
		require.ErrorContains(t, err, cause)
	}
}

func TestATableIsLoadedToBeChanged(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "parent.parquet", "SELECT 1 AS id")
	writeText(t, dir, "child.csv", "parent\n1\n")
	writeText(t, dir, "other.csv", "x\n1\n2\n")
	writeText(t, dir, "schema.sql", "CREATE TABLE parent (id integer PRIMARY KEY); CREATE TABLE child (parent integer REFERENCES parent)")
	db := attach(t, dir, files.Options{})
	assert.Equal(t, "23503", outcome(t, db, "DELETE FROM parent"))
	require.NoError(t, db.Exec(t.Context(), "INSERT INTO parent VALUES (2); INSERT INTO child VALUES (2); UPDATE other SET x = x * 10"))
	assert.Equal(t, "[[2 30]]", outcome(t, db, "SELECT (SELECT count(*) FROM child), sum(x) FROM other"))
}

func TestFromAPath(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	write(t, dir, "sales/year=2023/a.parquet", "SELECT 1 AS n")
	write(t, dir, "sales/year=2024/a.parquet", "SELECT 2 AS n")
	write(t, dir, "it's.csv", "SELECT 4 AS n")
	require.NoError(t, os.Symlink(write(t, outside, "secret.csv", "SELECT 8 AS n"), filepath.Join(dir, "link.csv")))
	db := open(t, "", riffle.WithFileAccess(dir))
	for from, want := range map[string]string{
		"sales/year=2023/a.parquet' WHERE a.n > 0": "[[1]]",
		"sales' WHERE sales.year = 2024":           "[[2]]",
		"sales/*/*.parquet' AS s WHERE year > 0":   "[[3]]",
		"**/*.parquet'":                            "[[3]]",
		"it''s.csv'":                               "[[4]]",
		"*.csv'":                                   "42501",
		"../*/*.csv'":                              "42501",
		"*.jsonl'":                                 "58030",
		"missing.csv'":                             "58030",
	} {
		assert.Equal(t, want, outcome(t, db, "SELECT sum(n) FROM '"+dir+"/"+from), from)
	}
	assert.Equal(t, "42501", outcome(t, open(t, ""), "SELECT * FROM '"+dir+"/sales'"))
}
