package rulelang

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Packs match and build operators by position, so a change that Go allows, such as a new field, breaks them.
func TestReleasedOperatorsKeepTheirFields(t *testing.T) {
	var declared []string
	for _, folder := range []string{"operators", "operators/physical"} {
		paths, err := filepath.Glob(filepath.Join("../..", folder, "*.rules"))
		require.NoError(t, err)
		for _, path := range paths {
			source, err := os.ReadFile(path)
			require.NoError(t, err)
			file, err := Parse(path, source)
			require.NoError(t, err)
			for _, op := range file.Operators {
				declared = append(declared, filepath.Base(folder)+"."+signature(op))
			}
		}
	}
	text, err := os.ReadFile("testdata/released-operators.txt")
	require.NoError(t, err)
	released := strings.Split(strings.TrimSpace(string(text)), "\n")
	for _, op := range released {
		assert.True(t, slices.Contains(declared, op), "a released operator has changed: %s", op)
	}
	for _, op := range declared {
		assert.True(t, slices.Contains(released, op), "testdata/released-operators.txt lacks: %s", op)
	}
}

func signature(op *Operator) string {
	var fields []string
	for _, field := range op.Fields {
		prefix := ""
		if field.Variadic {
			prefix = "..."
		}
		if field.TypeName.Pointer {
			prefix += "*"
		}
		fields = append(fields, field.Name+" "+prefix+field.TypeName.String())
	}
	return fmt.Sprintf("%s(%s)", op.Name, strings.Join(fields, ", "))
}
