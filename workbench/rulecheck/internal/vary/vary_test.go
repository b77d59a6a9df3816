package vary

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/workbench/fixture"
)

func newVarier() *Varier {
	columns := []Column{{"k", Number}, {"x", Number}, {"y", Number}, {"s", Text}}
	return New(rand.New(rand.NewPCG(1, 2)), map[string][]Column{"b": columns, "d": columns[:3]})
}

// A variation is varied again before anything checks it, so any text has to do.
func TestMostVariationsAreValidAndNoneBreaksTheVarier(t *testing.T) {
	db, err := fixture.Open(t.Context())
	require.NoError(t, err)
	v, valid, all := newVarier(), 0, 0
	for _, rule := range db.Optimizer().Rules() {
		if strings.HasPrefix(rule.Examples[0], "CREATE") {
			continue // a script that makes its own tables is not a query to vary
		}
		require.NotEmpty(t, v.Sweep(rule.Examples[0]), rule.Name)
		for range 4 {
			query := v.Vary(rule.Examples[0])
			all++
			if _, err := sql.BindQuery(query, db.Catalog()); err == nil {
				valid++
			}
			for range 6 {
				cut := v.random.IntN(len(query) + 1)
				require.NotPanics(t, func() { v.Simpler(v.Vary(query[:cut])); v.Simpler(v.Vary(query[cut:])); query = v.Vary(query) }, "%s cut at %d", query, cut)
			}
		}
	}
	assert.Greater(t, valid, all*6/10)
}

func TestSimplerDropsEachOptionalPart(t *testing.T) {
	assert.Subset(t, newVarier().Simpler("SELECT b.x FROM b JOIN d ON b.k = d.k WHERE b.x > 1 AND b.y > 2 LIMIT 1"), []string{
		"SELECT b.x FROM b WHERE b.x > 1 AND b.y > 2 LIMIT 1",
		"SELECT b.x FROM b JOIN d ON b.k = d.k LIMIT 1",
		"SELECT b.x FROM b JOIN d ON b.k = d.k WHERE b.y > 2 LIMIT 1",
		"SELECT b.x FROM b JOIN d ON true WHERE b.x > 1 AND b.y > 2 LIMIT 1",
		"SELECT b.x FROM b JOIN d ON b.k = d.k WHERE b.x > 1 AND b.y > 2",
	})
}
