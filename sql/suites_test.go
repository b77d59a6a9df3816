package sql_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/internal/testkit/sqllogictest"
	"github.com/riffle/riffle/internal/testkit/suites"
	"github.com/riffle/riffle/sql"
)

func suiteFiles(t testing.TB, folder, pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(suites.Path(t, folder), pattern))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

func TestLogicTestsAndTraps(t *testing.T) {
	for _, path := range append(suiteFiles(t, "sqllogictest", "*.test"), suiteFiles(t, "traps", "*.slt")...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			// These join too many tables to run without the optimizer.
			bindOnly := strings.HasSuffix(path, "select4.test") || strings.HasSuffix(path, "select5.test")
			records, err := sqllogictest.Parse(readFile(t, path))
			require.NoError(t, err)
			db := newDatabase(t, "")
			for _, record := range records {
				if bindOnly && !strings.HasPrefix(record.SQL, "CREATE") {
					_, err = db.bind(record.SQL)
				} else {
					err = record.Check(db.run(record.SQL))
				}
				assert.NoError(t, err, "line %d: %s", record.Line, record.SQL)
			}
		})
	}
}

func TestJoinOrderBenchmarkBinds(t *testing.T) {
	db := newDatabase(t, readFile(t, suites.Path(t, "job", "schema.sql")))
	paths := suiteFiles(t, "job", "queries/*.sql")
	assert.Len(t, paths, 113)
	for _, path := range paths {
		_, err := db.bind(readFile(t, path))
		assert.NoError(t, err, path)
	}
}

func BenchmarkParseAndBind(b *testing.B) {
	catalog := newDatabase(b, readFile(b, suites.Path(b, "job", "schema.sql"))).store.Snapshot()
	var queries []string
	for _, path := range suiteFiles(b, "job", "queries/*.sql") {
		queries = append(queries, readFile(b, path))
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		_, err := sql.BindQuery(queries[i%len(queries)], catalog)
		require.NoError(b, err)
	}
}
