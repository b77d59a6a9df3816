package riffle_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/riffle/riffle"

// layers lists the top-level packages. Each, with its sub-packages, imports only from earlier rows.
var layers = [][]string{
	{"internal/tuning", "internal/invariants"},
	{"internal/simd", "internal/spelling", "internal/testkit/suites", "internal/testkit/pgtest"},
	{"types"},
	{"internal/parallel", "internal/pool"},
	{"internal/stoppable"},
	{"internal/wholefile"},
	{"ruledsl", "sql/outline", "workbench/measure", "workbench/chart", "workbench/sqlgen"},
	{"vector", "gen", "internal/jsontext", "internal/spreadsheet", "internal/blame", "internal/migrate"},
	{"internal/program", "internal/cells", "catalog", "internal/sift", "internal/testkit/vectortest", "internal/testkit/sqllogictest"},
	{"internal/casts"},
	{"catalog/builtin"},
	{"operators", "internal/govalue"},
	{"connectors"},
	{"eval", "joinorder"},
	{"internal/offer"},
	{"memo"},
	{"internal/access"},
	{"internal/keyrange"},
	{"cardinality", "cost"},
	{"search"},
	{"transforms", "implementations"},
	{"optimizer"},
	{"sql"},
	{"engine", "rewrite"},
	{"estimators"},
	{"tpch", "."},
	{"tpcds", "sqldriver", "internal/testkit/joinsuite"},
	{"workbench"},
	{"internal/testkit"},
	{"cli"},
	{"cmd", "examples/shardedkv"},
}

var optimizerParts = []string{"memo", "joinorder", "cardinality", "cost", "search", "transforms", "implementations", "optimizer"}

// forbidden lists what a package must not reach, even through others, though it comes earlier.
var forbidden = map[string][]string{
	"sql":                append([]string{"eval"}, optimizerParts...),
	"engine":             optimizerParts,
	"examples/shardedkv": {"engine"},
	"cmd/rulegen":        {"operators", "connectors"},
}

// place returns the longest entry of layers that holds an import path, and its row, or -1.
func place(path string) (found string, at int) {
	at = -1
	for row, entries := range layers {
		for _, entry := range entries {
			if within(path, entry) && len(entry) > len(found) {
				found, at = entry, row
			}
		}
	}
	return found, at
}

func within(path, entry string) bool {
	return entry == "." && path == module || strings.HasPrefix(path+"/", module+"/"+entry+"/")
}

func TestImportOrder(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}}|{{join .Imports " "}}|{{join .Deps " "}}`, "./...").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(listing)) {
		fields := strings.Split(line, "|")
		path, imports, reached := fields[0], strings.Fields(fields[1]), strings.Fields(fields[2])
		entry, row := place(path)
		if !assert.NotEqual(t, -1, row, "%s is in no layer", path) {
			continue
		}
		for _, imported := range imports {
			other, otherRow := place(imported)
			assert.True(t, other == entry || otherRow < row, "%s imports %s", path, imported)
			assert.False(t, within(path, "engine/reference") && (other == "eval" || within(imported, "engine/internal")),
				"the reference evaluator shares %s with the engine", imported)
		}
		for importer, entries := range forbidden {
			for _, banned := range entries {
				reaches := slices.ContainsFunc(reached, func(dependency string) bool { return within(dependency, banned) })
				assert.False(t, within(path, importer) && reaches, "%s depends on %s", path, banned)
			}
		}
	}
}
