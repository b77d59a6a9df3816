package ruledsl

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzCheck checks that any text passes the parser and the type checker, or is refused at a place.
func FuzzCheck(f *testing.F) {
	paths, err := filepath.Glob("../*/*.rules")
	require.NoError(f, err)
	for _, path := range paths {
		source, err := os.ReadFile(path)
		require.NoError(f, err)
		for i, declaration := range strings.Split(string(source), "\n\n") {
			if i%3 == 1 {
				f.Add(head + declaration)
			}
		}
	}
	f.Add(head + filter + "let moved, kept = split(conds)\nwhen !moved.Empty()\nyield Filter(Filter(input, moved), kept)" + example)
	check := newChecker(f)
	f.Fuzz(func(t *testing.T, source string) {
		if err := check(source); err != nil {
			var mistake *Error
			require.ErrorAs(t, err, &mistake)
			require.Contains(t, err.Error(), "test.rules:")
		}
		if formatted, err := Format("test.rules", []byte(source)); err == nil {
			require.Equal(t, meaning(t, []byte(source)), meaning(t, formatted))
		}
	})
}
