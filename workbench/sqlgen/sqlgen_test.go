package sqlgen

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASeedFixesTheOutput(t *testing.T) {
	a, b := New(7, Small), New(7, Small)
	for range 50 {
		x, y := a.Next(), b.Next()
		assert.Equal(t, x.Setup()+x.Query(), y.Setup()+y.Query())
	}
	assert.NotEqual(t, a.Next().Setup(), New(8, Small).Next().Setup())
}

func TestShrinkKeepsWhatFails(t *testing.T) {
	fails := func(c *Case) bool { return strings.Contains(c.Query(), "FULL JOIN") }
	g := New(1, Small)
	c := g.Next()
	for !fails(c) || len(c.Query()) < 500 {
		c = g.Next()
	}
	small := c.Shrink(fails)
	assert.True(t, fails(small))
	assert.Less(t, len(small.Query()), 150, small.Query())
	assert.Empty(t, small.Setup())
}
