package tpcds_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/internal/testkit/identity"
	"github.com/riffle/riffle/internal/testkit/suites"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/tpcds"
	"github.com/riffle/riffle/workbench/experiment"
	"github.com/riffle/riffle/workbench/redraw"
)

func load(t *testing.T) (*riffle.DB, map[string]string) {
	dir, err := tpcds.Folder(t.Context(), 0.1, nil)
	if errors.Is(err, tpcds.ErrCannotBuild) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	require.NoError(t, err)
	db, err := riffle.Open()
	require.NoError(t, err)
	t.Cleanup(db.Close)
	_, err = db.LoadFolder(t.Context(), dir, nil)
	require.NoError(t, err)

	folder, queries := experiment.Folder{Queries: filepath.Join(dir, tpcds.QueriesFolder)}, map[string]string{}
	files, err := folder.Files()
	require.NoError(t, err)
	require.Len(t, files, tpcds.Queries)
	for _, file := range files {
		query, err := folder.Read(file)
		require.NoError(t, err)
		queries[query.Name] = query.Text
	}
	return db, queries
}

func TestSchemaHasTheSpecificationsKeys(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(suites.Path(t, "tpcds"), "schema.sql"))
	require.NoError(t, err)
	want, err := sql.ParseSchema(string(text))
	require.NoError(t, err)
	got, err := sql.ParseSchema(tpcds.Schema)
	require.NoError(t, err)
	require.Len(t, got.Tables, len(want.Tables))
	for i, table := range want.Tables {
		assert.Len(t, got.Tables[i].Columns, len(table.Columns))
		assert.ElementsMatch(t, table.Keys, got.Tables[i].Keys)
		assert.ElementsMatch(t, table.ForeignKeys, got.Tables[i].ForeignKeys)
	}
}

func TestIdentityPlugIns(t *testing.T) {
	db, queries := load(t)
	identity.Check(t, db.Catalog(), queries)
}

func TestPins(t *testing.T) {
	db, queries := load(t)
	identity.CheckPins(t, db.Catalog(), queries)
}

func TestRedrawnQueriesChangeAndStillGiveRows(t *testing.T) {
	db, queries := load(t)
	redrawer, err := redraw.New(db)
	require.NoError(t, err)
	rows := func(text string) int {
		result, err := db.Query(t.Context(), text)
		require.NoError(t, err, text)
		return result.Len()
	}
	var same []string
	for name, text := range queries {
		redrawn, err := redrawer.Script(t.Context(), text, 1)
		require.NoError(t, err, name)
		if redrawn == text {
			same = append(same, name)
		}
		assert.True(t, rows(redrawn) > 0 || rows(text) == 0, name)
	}
	slices.Sort(same)
	assert.LessOrEqual(t, len(same), 9, same)
}

func TestWithoutGoNothingIsLeftInTheCache(t *testing.T) {
	cache := t.TempDir()
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData", "PATH"} {
		t.Setenv(variable, cache)
	}
	_, err := tpcds.Folder(t.Context(), 1, nil)
	require.ErrorIs(t, err, tpcds.ErrCannotBuild)
	user, err := os.UserCacheDir()
	require.NoError(t, err)
	left, err := filepath.Glob(filepath.Join(user, "riffle", "*", "*"))
	require.NoError(t, err)
	assert.Empty(t, left)
}
