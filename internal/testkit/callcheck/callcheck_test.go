package callcheck_test

import (
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/internal/testkit/callcheck"
	"github.com/riffle/riffle/internal/testkit/pgtest"
)

var (
	calls = flag.Int("calls", 40_000, "how many calls to make")
	seed  = flag.Uint64("seed", 1, "the seed that they are drawn from")
	only  = flag.String("only", "", "a part of the names of the functions and operators to call")
	show  = flag.String("show", "", "a verdict to log examples of, such as refused")
)

func TestCallsAgreeWithPostgreSQL(t *testing.T) {
	postgres, err := pgtest.Start(t).DB.Conn(t.Context())
	require.NoError(t, err)
	defer func() { assert.NoError(t, postgres.Close()) }()
	db, err := riffle.Open()
	require.NoError(t, err)

	report, err := callcheck.Run(t.Context(), db, postgres, *seed, *calls, *only)
	require.NoError(t, err)
	t.Log(report.Verdicts)
	for verdict, print := range map[callcheck.Verdict]func(...any){callcheck.Verdict(*show): t.Log, callcheck.Differs: t.Error} {
		for _, name := range slices.Sorted(maps.Keys(report.Examples[verdict])) {
			print(name + "\n" + strings.Join(report.Examples[verdict][name], "\n"))
		}
	}
	assert.Greater(t, report.Verdicts[callcheck.Same], *calls/2, "most calls should be comparable")
}
