package pin

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/search"
)

var sample = &Pin{
	Statement: 1, Plan: 2, DisabledRules: []string{"hashjoin", "cte"}, CrossProducts: true,
	Tape:   Tape{Figures: []float64{1.5, 7, 1.5}, Orders: []int{0, 0, 1, 2}},
	Replay: search.Replay{Steps: []search.Step{{Kind: search.ExploreStep, Group: 300, Member: 1, Work: 9}}, Choices: []int{5, 70000}},
}

func TestVersion1Opens(t *testing.T) {
	text, err := os.ReadFile("testdata/version1.pin")
	require.NoError(t, err)
	opened, err := Parse(strings.TrimSpace(string(text)))
	require.NoError(t, err)
	assert.Equal(t, sample, opened)
}

// FuzzParse checks that any bytes are refused, or give a pin that reads back from its text.
func FuzzParse(f *testing.F) {
	f.Add([]byte(sample.encode()))
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, err := Parse(pack(data))
		if err != nil {
			return
		}
		again, err := Parse(parsed.String())
		require.NoError(t, err)
		require.Equal(t, parsed.String(), again.String())
	})
}
