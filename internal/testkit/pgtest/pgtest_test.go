package pgtest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/internal/testkit/pgtest"
)

func TestServerListensOnNoAddress(t *testing.T) {
	addresses := "unread"
	require.NoError(t, pgtest.Start(t).DB.QueryRowContext(t.Context(), "SHOW listen_addresses").Scan(&addresses))
	require.Empty(t, addresses)
}
