package lookup_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/fixture"
	"github.com/riffle/riffle/workbench/fixture/memsource"
)

// The stream s repeats a key, has a NULL one, and has one that the source lacks.
const tables = `
CREATE TABLE s (k int, x int);
INSERT INTO s VALUES (1, 10), (2, 20), (3, 30), (3, 31), (NULL, 40), (5, 50);
CREATE TABLE held (k int, y int, f float);
INSERT INTO held VALUES (1, 5, 0.5), (2, 25, 1.5), (2, NULL, 1.5), (3, 35, NULL), (3, 7, 0.5), (4, 45, 2), (NULL, 1, 1);
`

func isOdd() *catalog.Function {
	return &catalog.Function{
		Name: "is_odd",
		Resolve: func([]types.Type) (catalog.Signature, bool) {
			return catalog.Signature{Params: []types.Type{types.Int32}, Result: types.Bool}, true
		},
		Eval: func(args []types.Value, _ types.Type) (types.Value, error) {
			return types.NewBool(args[0].Int()%2 == 1), nil
		},
	}
}

type world struct {
	*riffle.DB
	source *memsource.Source
}

// open runs a script, and attaches its table held as the source l.
func open(t testing.TB, script string, access catalog.Access) world {
	t.Helper()
	db, err := riffle.Open(riffle.WithFunction(isOdd()))
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), script))
	held, _ := db.Catalog().Table("held")
	source := memsource.New("l", held.(engine.Table), access)
	require.NoError(t, db.Attach(t.Context(), source))
	return world{db, source}
}

func byKeys(keys ...[]int) catalog.Access { return catalog.Access{Keys: keys} }

// check runs a query, whose rows must be the reference evaluator's.
func (w world) check(t *testing.T, query string, settings optimizer.Settings) *optimizer.Result {
	t.Helper()
	c := &fixture.Case{DB: w.DB, Query: query}
	want, err := c.Expect(t.Context())
	require.NoError(t, err)
	planned, err := c.Check(t.Context(), settings, want)
	require.NoError(t, err, query)
	return planned
}

// asked returns all the keys and the distinct filters that the source has had since the last call.
func (w world) asked() (keys, filters string) {
	var all []string
	seen := map[string]bool{}
	for _, request := range w.source.Requests() {
		all = append(all, request.Keys...)
		if len(request.Keys) == 0 {
			all = append(all, "scan")
		}
		for _, filter := range request.Filters {
			seen[filter] = true
		}
	}
	slices.Sort(all)
	return strings.Join(all, " "), strings.Join(slices.Sorted(maps.Keys(seen)), " AND ")
}

func (w world) text(t testing.TB, query string, args ...any) string {
	t.Helper()
	result, err := w.Query(t.Context(), query, args...)
	require.NoError(t, err, query)
	var lines []string
	for row := range result.Rows() {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = value.String()
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return strings.Join(lines, "\n")
}
