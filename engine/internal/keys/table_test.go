package keys

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func TestALargeArrayMustBeWellFilled(t *testing.T) {
	for _, test := range []struct {
		span, groups int64
		direct       bool
	}{
		{span: 1 << 20, groups: 1 << 16, direct: true},
		{span: 1 << 23, groups: 1 << 19, direct: false},
		{span: 1 << 23, groups: 1 << 21, direct: true},
	} {
		column := vector.NewBuilder(types.Int64)
		for _, key := range []int64{0, test.span - 1, 0} {
			column.Append(types.NewInt(key))
		}
		table := NewTable([]types.Type{types.Int64}, Forecast{Rows: float64(test.span), Groups: float64(test.groups)})
		assert.Equal(t, []int32{0, 1, 0}, table.Insert([]*vector.Vector{column.View()}, 3))
		assert.Equal(t, test.direct, table.Direct(), "%+v", test)
	}
}
