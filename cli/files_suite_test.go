package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/internal/testkit/pgtest"
	"github.com/riffle/riffle/internal/testkit/suites"
)

func TestFilesSuite(t *testing.T) {
	cases, err := filepath.Glob(filepath.Join(suites.Path(t, "files"), "*", "query.sql"))
	require.NoError(t, err)
	require.NotEmpty(t, cases)
	for _, query := range cases {
		t.Run(filepath.Base(filepath.Dir(query)), func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Dir(query))))
			take := func(name string) string {
				text, _ := os.ReadFile(filepath.Join(dir, name))
				_ = os.Remove(filepath.Join(dir, name))
				return strings.TrimSpace(string(text))
			}
			text, expected, refusal := take("query.sql"), take("expected.json"), take("refusal.txt")
			var got struct {
				Rows  json.RawMessage
				Error string
			}
			require.NoError(t, json.Unmarshal([]byte(riffleCommand(t, "", "sql", "--data", dir, "--format=json", "-c", text).out), &got))
			if got.Error != "" && refusal != "" {
				// The folder is named after the test, and so may hold the word.
				assert.Regexp(t, "(?i)"+refusal, strings.ReplaceAll(got.Error, dir, ""))
			} else {
				assert.JSONEq(t, expected, string(got.Rows), got.Error)
			}
		})
	}
}

func TestPostgresAndRiffleReadEachOthersDumps(t *testing.T) {
	const create = "CREATE TABLE wide (n int, s text, b bytea, ok boolean); CREATE TABLE narrow (s text);"
	const fill = `INSERT INTO narrow VALUES (NULL), (''), (' '), ('\N'), ('\.'), ('a\b'), ('"q"'), ('x,y'), ('NULL'), ('#'), (E'tab\tline\nend\r'), ('é'), (NULL);
		INSERT INTO wide SELECT length(s), s, CASE WHEN s = '' THEN '\x5c00'::bytea END, s < 'a' FROM narrow;`
	server := pgtest.Start(t)
	server.Exec(t, create+fill)
	for _, table := range []string{"wide", "narrow"} {
		want := riffleCommand(t, "", "sql", "--format=csv", "-c", create+fill+"TABLE "+table)
		for i, c := range []struct{ name, theirs, ours string }{
			{"csv", "(FORMAT csv, HEADER)", ""}, {"csv", "(FORMAT csv)", "(FORMAT csv, HEADER false)"}, {"txt", "", "(FORMAT text)"}, {"tsv", "", ""},
		} {
			path := filepath.Join(server.Dir(), fmt.Sprint(table, i, ".", c.name))
			server.Exec(t, fmt.Sprintf("COPY %s TO '%s' %s", table, path, c.theirs))
			load := fmt.Sprintf("COPY %s FROM '%s' %s; TABLE %[1]s", table, path, c.ours)
			assert.Equal(t, want, riffleCommand(t, "", "sql", "--format=csv", "-c", create+load), load)
			if c.name == "tsv" {
				continue
			}
			require.Zero(t, riffleCommand(t, "", "sql", "-c", create+fill+fmt.Sprintf("COPY %s TO '%s' %s", table, path, c.ours)).status)
			server.Exec(t, fmt.Sprintf("DROP TABLE IF EXISTS back; CREATE TABLE back (LIKE %s); COPY back FROM '%s' %s", table, path, c.theirs))
			var differ int
			require.NoError(t, server.DB.QueryRow(fmt.Sprintf(
				"SELECT count(*) FROM ((TABLE back EXCEPT ALL TABLE %s) UNION ALL (TABLE %[1]s EXCEPT ALL TABLE back)) t", table)).Scan(&differ))
			assert.Zero(t, differ, path)
		}
	}
}
