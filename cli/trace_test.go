package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTraceHasTimesUnlessPlanOnly(t *testing.T) {
	const query = twoTables + "SELECT s FROM t JOIN u USING (k)"
	assert.Contains(t, riffleCommand(t, "", "trace", "--out=-", "-c", query).out, `"time_ms":`)
	assert.NotContains(t, riffleCommand(t, "", "trace", "--out=-", "--plan-only", "-c", query).out, `"time_ms":`)
}
