package sqllogictest

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/types"
)

const sample = `# a comment
onlyif mysql
statement ok
left out

statement error by zero
SELECT 1/0

skipif mysql
query IT rowsort
SELECT a, b
FROM t
----
10	NULL
2	(empty)

query IT nosort
SELECT a, b FROM t
----
4 values hashing to 00000000000000000000000000000000
`

func TestRecords(t *testing.T) {
	records, err := Parse(sample)
	require.NoError(t, err)
	require.Len(t, records, 3)

	assert.NoError(t, records[0].Check(nil, errors.New("division by zero")))
	assert.Error(t, records[0].Check(nil, errors.New("another failure")))
	assert.Error(t, records[0].Check(nil, nil))

	rows := [][]types.Value{{types.NewFloat64(2.9), types.NewText("")}, {types.NewInt(10), types.Null}}
	assert.Equal(t, "SELECT a, b\nFROM t", records[1].SQL)
	assert.Equal(t, 10, records[1].Line)
	assert.NoError(t, records[1].Check(rows, nil))
	assert.Error(t, records[1].Check(rows[:1], nil))
	assert.ErrorContains(t, records[2].Check(rows, nil), "4 values hashing to")

	_, err = Parse("\nquery\n")
	assert.ErrorContains(t, err, "line 2")
}
