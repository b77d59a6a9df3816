package sql_test

import (
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/sql/outline"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/sqlgen"
)

// FuzzBind checks that any text gives either a valid plan or a placed error.
func FuzzBind(f *testing.F) {
	paths, err := filepath.Glob("testdata/cases/*")
	require.NoError(f, err)
	for _, path := range paths {
		for directive := range strings.SplitSeq(readFile(f, path), "\n\n") {
			f.Add(strings.Split(directive, "\n")[1])
		}
	}
	store := newDatabase(f, readFile(f, "testdata/fixture.sql")).store
	f.Fuzz(func(t *testing.T, text string) { checkBinding(&database{t, store}, text) })
}

func checkBinding(db *database, text string) {
	_, err := db.bind(text)
	if err != nil {
		typed, ok := errors.AsType[*types.Error](err)
		require.True(db.t, ok, text)
		require.NotEqual(db.t, types.InternalError, typed.State, "%s\n%v", text, err)
	}
}

// TestSplicedStatements swaps runs of words between the cases, which reaches further into the
// binder than changing bytes does.
func TestSplicedStatements(t *testing.T) {
	paths, err := filepath.Glob("testdata/cases/*")
	require.NoError(t, err)
	var statements [][]string
	spaced := strings.NewReplacer("(", " ( ", ")", " ) ", ",", " , ")
	for _, path := range paths {
		for directive := range strings.SplitSeq(readFile(t, path), "\n\n") {
			statements = append(statements, strings.Fields(spaced.Replace(strings.Split(directive, "\n")[1])))
		}
	}
	db := newDatabase(t, readFile(t, "testdata/fixture.sql"))
	random := rand.New(rand.NewPCG(1, 2))
	run := func(words []string) (from, to int) {
		from = random.IntN(len(words))
		return from, from + random.IntN(min(len(words)-from, 12)+1)
	}
	for range 30_000 {
		host, donor := statements[random.IntN(len(statements))], statements[random.IntN(len(statements))]
		hostFrom, hostTo := run(host)
		from, to := run(donor)
		checkBinding(db, strings.Join(slices.Concat(host[:hostFrom], donor[from:to], host[hostTo:]), " "))
	}
}

func TestGeneratedQueriesBind(t *testing.T) {
	for seed := range uint64(20) {
		generator := sqlgen.New(seed, sqlgen.Small)
		db := newDatabase(t, generator.Next().Setup())
		for range 100 {
			text := generator.Next().Query()
			_, err := db.bind(text)
			require.NoError(t, err, text)
		}
	}
}

func TestOutlineCoversEachTokenOnce(t *testing.T) {
	var leaves func(text string, parts []outline.Part) string
	leaves = func(text string, parts []outline.Part) (all string) {
		for _, part := range parts {
			if part.Parts == nil {
				all += text[part.Start:part.End]
				continue
			}
			require.Equal(t, []int{part.Parts[0].Start, part.Last().End}, []int{part.Start, part.End})
			all += leaves(text, part.Parts)
		}
		return all
	}
	generator := sqlgen.New(1, sqlgen.Small)
	for range 300 {
		text := generator.Next().Query()
		parts, err := sql.Outline(text)
		require.NoError(t, err, text)
		require.Len(t, parts, 1, text)
		require.Equal(t, strings.Join(strings.Fields(text), ""), strings.Join(strings.Fields(leaves(text, parts)), ""))
	}
}
