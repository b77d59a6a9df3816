package builtin

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAutomataAgreeWithPackageRegexp(t *testing.T) {
	r, built := rand.New(rand.NewPCG(1, 2)), 0
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	var expression func(depth int) string
	expression = func(depth int) string {
		if depth == 0 {
			return pick("a", "b", "B", ".", "[^a]", `\d`, "^", "$", "", "é", "k", `\b`)
		}
		return "(" + expression(depth-1) + pick("", "", "|") + expression(r.IntN(depth)) + ")" + pick("", "", "*", "+", "?", "{2}", "*?")
	}
	for range 1000 {
		source := pick("(?s)", "(?is)", "(?m)") + expression(1+r.IntN(3))
		want, a := regexp.MustCompile(source), newAutomaton(source)
		for i := 0; i < 40 && a != nil; i++ {
			text := ""
			for range r.IntN(7) {
				text += pick("a", "a", "b", "B", "1", "\n", "K", pick("a", "é"))
			}
			if matched, known := a.matches(text); known {
				require.Equal(t, want.MatchString(text), matched, "%q on %q", source, text)
				built++
			}
		}
	}
	assert.Greater(t, built, 10_000)
}

func TestPlaceRankAgreesWithSorting(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for n := 1; n < 300; n++ {
		numbers, rank := make([]int64, n), r.IntN(n)
		for i := range numbers {
			numbers[i] = []int64{math.MaxInt64, math.MinInt64, r.Int64N(3), r.Int64()}[r.IntN(1+n%4)]
		}
		want := slices.Sorted(slices.Values(numbers))
		placeRank(numbers, rank)
		require.Equal(t, want[rank], numbers[rank])
		require.Equal(t, want, slices.Sorted(slices.Values(numbers)))
	}
}
