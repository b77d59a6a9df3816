package cli

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEquiv(t *testing.T) {
	const schema = "CREATE TABLE t (k int PRIMARY KEY, x int);"
	data := folder(t, map[string]string{"schema.sql": schema, "t.csv": "k,x\n1,2\n"})
	t.Chdir(folder(t, map[string]string{
		"schema.sql": schema,
		"broken.sql": "\nCREATE TABLE t (k nonsense);",
		"k.sql":      "SELECT count(k) FROM t;\n",
		"rows.sql":   "-- All of them.\nSELECT count(*) FROM t",
		"x.sql":      "SELECT count(x) FROM t",
		"typo.sql":   "SELECT 1,\n  y FROM t",
	}))
	equiv := func(args ...string) outcome {
		return riffleCommand(t, "", append([]string{"equiv", "--effort", "300"}, args...)...)
	}

	for _, tables := range []string{"--schema=schema.sql", "--data=" + data} {
		same := equiv(tables, "k.sql", "rows.sql")
		assert.Equal(t, 0, same.status, same.errOut)
		assert.Contains(t, same.out, "not a proof")

		differ := equiv(tables, "x.sql", "rows.sql")
		require.Equal(t, 1, differ.status)
		assert.Empty(t, differ.errOut)
		assert.Contains(t, differ.out, "INSERT INTO t VALUES (0, NULL);")
		assert.Contains(t, riffleCommand(t, "", "sql", "--format=csv", "-c", differ.out).out, "count\n0\n")
	}

	for want, args := range map[string][]string{
		`(?s)typo\.sql: .*line 2`:   {"--schema=schema.sql", "k.sql", "typo.sql"},
		`(?s)broken\.sql: .*line 2`: {"--schema=broken.sql", "k.sql", "x.sql"},
		`absent\.sql`:               {"--schema=schema.sql", "k.sql", "absent.sql"},
		`nowhere`:                   {"--data=" + filepath.Join(data, "nowhere"), "k.sql", "x.sql"},
		`two files`:                 {"--schema=schema.sql", "k.sql"},
		`either --schema`:           {"k.sql", "x.sql"},
		`unknown flag`:              {"--shema=schema.sql", "k.sql", "x.sql"},
		`--effort takes`:            {"--effort=0", "--schema=schema.sql", "k.sql", "x.sql"},
	} {
		got := equiv(args...)
		assert.Equal(t, 2, got.status, want)
		assert.Regexp(t, want, got.errOut)
	}
}
