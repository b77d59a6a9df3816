package riffle_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/tpch"
)

func TestTPCHAnswersWithEachTagOff(t *testing.T) {
	const scale = 0.01
	db := open(t, "SET statement_timeout = '1min'")
	require.NoError(t, db.Update(t.Context(), func(tx *storage.Tx) error { return tpch.Load(tx, scale, nil) }))
	for _, tag := range append([]string{""}, db.Optimizer().Tags()...) {
		t.Run("off="+tag, func(t *testing.T) {
			session := db.Session()
			require.NoError(t, session.Set("disabled_rules", tag))
			for number := 1; number <= tpch.Queries; number++ {
				query, err := tpch.Query(number, scale, 0)
				require.NoError(t, err)
				result, err := session.Query(t.Context(), query)
				if assert.NoError(t, err, "query %d", number) {
					checked, err := tpch.Check(number, scale, 0, result.Values())
					assert.NoError(t, err, "query %d", number)
					assert.True(t, checked)
				}
			}
		})
	}
}
