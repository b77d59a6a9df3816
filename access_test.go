package riffle_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
)

func TestSQLNamesOnlyTheFilesThatItIsGranted(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"data/t.csv", "data/notes.txt", "out/old.csv", "outside/secret.csv"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte("a\n1\n"), 0o600))
	}
	require.NoError(t, os.Symlink(filepath.Join(root, "outside"), filepath.Join(root, "out", "link")))
	require.NoError(t, os.Symlink(filepath.Join(root, "outside", "new.csv"), filepath.Join(root, "out", "dangling.csv")))
	t.Chdir(root)
	const done, refused = "[]", "42501"
	granted := riffle.WithFileAccess("out")
	for _, c := range []struct {
		statement string
		// by default, with the grant, and with no writes beside it
		want [3]string
	}{
		{"COPY t FROM 'data/t.csv'", [3]string{done, done, done}},
		{"COPY t TO 'data/t.csv'", [3]string{refused, refused, refused}},
		{"COPY t FROM 'data/notes.txt'", [3]string{refused, refused, refused}},
		{"COPY t FROM 'out/old.csv'", [3]string{refused, done, done}},
		{"COPY t TO 'out/new.csv'", [3]string{refused, done, refused}},
		{"COPY t FROM 'outside/secret.csv'", [3]string{refused, refused, refused}},
		{"COPY t FROM 'outside/absent.csv'", [3]string{refused, refused, refused}},
		{"COPY t FROM 'out/../outside/secret.csv'", [3]string{refused, refused, refused}},
		{"COPY t FROM 'out/link/secret.csv'", [3]string{refused, refused, refused}},
		{"COPY t TO 'out/link/../new.csv'", [3]string{refused, refused, refused}},
		{"COPY t TO 'out/dangling.csv'", [3]string{refused, refused, refused}},
		{"SET cost_profile = 'outside/secret.csv'", [3]string{refused, refused, refused}},
		{"SET estimator = ' Process:true'", [3]string{refused, refused, refused}},
	} {
		for i, options := range [][]riffle.Option{nil, {granted}, {granted, riffle.WithoutFileWrites()}, {granted, riffle.WithoutFileAccess()}} {
			db := open(t, "", options...)
			_, err := db.LoadFolder(t.Context(), "data", nil)
			require.NoError(t, err)
			assert.Equal(t, append(c.want[:], refused)[i], outcome(t, db, c.statement), fmt.Sprint(c.statement, i))
		}
	}
	assert.ErrorContains(t, open(t, "").Set("cost_profile", "outside/absent.json"), "no such file", "Go calls need no grant")
}

func TestTemporaryTablesBelongToTheirSession(t *testing.T) {
	db := open(t, shop+"CREATE VIEW sales AS TABLE sale")
	mine, other := db.Session(), db.Session()
	for _, step := range []struct {
		db              *riffle.DB
		statement, want string
	}{
		{mine, "CREATE TEMP TABLE t AS SELECT 1 AS x", "[]"},
		{mine, "CREATE VIEW over_t AS TABLE t", "[]"},
		{other, "TABLE t", "42P01"},
		{db, "TABLE over_t", "42P01"},
		{other, "CREATE TEMPORARY TABLE t (y text)", "[]"},
		{other, "CREATE TEMP TABLE t (y text)", "42P07"},
		{mine, "INSERT INTO t VALUES (2)", "[]"},
		{other, "DROP TABLE t", "[]"},
		{mine, "SELECT sum(x) FROM over_t", "[[3]]"},
		{db, "CREATE TABLE u AS SELECT 5 AS x", "[]"},
		{mine, "CREATE TEMP TABLE u AS SELECT x + 1 AS x FROM u", "[]"},
		{db, "INSERT INTO u VALUES (7)", "[]"},
		{mine, "TABLE u", "[[6]]"},
		{mine, "DROP TABLE u", "[]"},
		{mine, "TABLE u", "[[5] [7]]"},
		{mine, "CREATE TEMP TABLE sale (x int)", "42P07"},
		{mine, "CREATE TEMP TABLE v (c int REFERENCES customer)", "42P16"},
	} {
		assert.Equal(t, step.want, outcome(t, step.db, step.statement), step.statement)
	}
}
