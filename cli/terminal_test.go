package cli

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
)

func TestCompletionFollowsItsPlace(t *testing.T) {
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), "CREATE TABLE line (line_number integer)"))
	for line, want := range map[string][]string{
		"SELECT line":                   {"line", "line_number"},
		"SELECT * FROM li":              {"line"},
		"SELECT extract(day FROM line_": {"line_number"},
		"SET thr":                       {"threads"},
		"SET disabled_rules = 'outerj":  {"outerjoin"},
		`\ti`:                           {"timing"},
	} {
		_, words, _ := complete(db, line, len(line))
		assert.Equal(t, want, words, line)
	}
}

func TestHistoryKeepsWhatAStatementMeans(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	for _, entry := range []string{"SELECT 1\n  FROM t;\n", "SELECT 'a\nb' -- why\nFROM\nt;"} {
		require.NoError(t, appendHistory(path, historyLines(entry)))
	}
	assert.Equal(t, []string{"SELECT 1 FROM t;", "SELECT 'a", "b' -- why", "FROM t;"}, readHistory(path))
}

func TestVersionAndCompletionOfFlags(t *testing.T) {
	assert.Regexp(t, `^riffle \S+ go1`, riffleCommand(t, "", "version").out)
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		assert.Contains(t, riffleCommand(t, "", "completion", shell).out, "__complete")
	}
	assert.Contains(t, riffleCommand(t, "", "__complete", "sql", "--format", "").out, "table\ncsv\njson\n")
	assert.Contains(t, riffleCommand(t, "", "__complete", "tpch", "--set", "").out, "memory_limit=\n")
}
