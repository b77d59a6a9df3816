package ruledsl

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

// Packs match and build operators by position, so a released operator can gain only last fields that have defaults.
func TestReleasedOperatorsKeepTheirFields(t *testing.T) {
	var declared []string
	for _, folder := range []string{"operators", "operators/physical"} {
		paths, err := filepath.Glob(filepath.Join("..", folder, "*.rules"))
		require.NoError(t, err)
		for _, path := range paths {
			source, err := os.ReadFile(path)
			require.NoError(t, err)
			file, err := Parse(path, source)
			require.NoError(t, err)
			for _, op := range file.Operators {
				for n := len(op.Fields); n >= 0; n-- {
					declared = append(declared, filepath.Base(folder)+"."+signature(op.Name, op.Fields[:n]))
					if n > 0 && op.Fields[n-1].Default == nil {
						break
					}
				}
			}
		}
	}
	text, err := os.ReadFile("testdata/released-operators.txt")
	require.NoError(t, err)
	released := strings.Split(strings.TrimSpace(string(text)), "\n")
	for _, op := range released {
		assert.True(t, slices.Contains(declared, op), "a released operator has changed: %s", op)
	}
}

func signature(name string, declared []*Field) string {
	var fields []string
	for _, field := range declared {
		prefix := ""
		if field.Variadic {
			prefix = "..."
		}
		if field.TypeName.Pointer {
			prefix += "*"
		}
		fields = append(fields, field.Name+" "+prefix+field.TypeName.String())
	}
	return fmt.Sprintf("%s(%s)", name, strings.Join(fields, ", "))
}
