package storage

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/types"
)

func TestSetRefusesAChangeOfNoColumns(t *testing.T) {
	s := storeOf(t, schemaOf("t", types.Int64))
	require.NoError(t, insert(s, "t", ints(1, 2)))
	err := update(s, func(tx *Tx) error { return tx.Set("t", []int64{0}, nil, nil) })
	require.ErrorContains(t, err, `a change of table "t" needs one value of each column`)
}
