package bundle_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/bundle"
)

// FuzzBundle checks that a file is refused by name, or else replays without an internal error.
func FuzzBundle(f *testing.F) {
	sample, err := os.ReadFile("testdata/version1.bundle")
	require.NoError(f, err)
	f.Add(sample)
	db, err := riffle.Open(riffle.WithoutFileAccess())
	require.NoError(f, err)
	path := filepath.Join(f.TempDir(), "fuzz.bundle")
	f.Fuzz(func(t *testing.T, data []byte) {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		b, err := bundle.Load(path)
		if err != nil {
			require.ErrorContains(t, err, "fuzz.bundle")
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := b.Replay(ctx, db); err != nil {
			var typed *riffle.Error
			require.ErrorAs(t, err, &typed)
			require.NotEqual(t, types.InternalError, typed.State, err)
		}
	})
}
