package abridge

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"x IN (1, 2, 3, 4, 5, 6) AND y":           "x IN (1, 2, 3, 4, 5, 6) AND y",
		"x IN (1, f(2, 2), 3, 4, 5, 6, 7) AND y":  "x IN (1, f(2, 2), 3, … 4 more) AND y",
		"x IN (',', ',', ')', '''', 'a,b') AND y": "x IN (',', ',', ')', '''', 'a,b') AND y",
		"ééééééééééé1.k = 'a long literal'":       "ééééé…éé1.k = 'a lo…al'",
		"x IN (1, 2, 3, 4, 5, 6, 7 … AND f(a, b)": "x IN (1, 2, 3, … AND f(a, b)",
		"a), b": "a), b",
	} {
		assert.Equal(t, want, Text(text, 9))
	}
}

func TestSplit(t *testing.T) {
	got := Split("s = ' AND ' AND (a AND b OR c) AND CASE WHEN a AND b THEN c END AND f(1 … AND BRAND", "AND")
	assert.Equal(t, []string{"s = ' AND '", "(a AND b OR c)", "CASE WHEN a AND b THEN c END", "f(1 …", "BRAND"}, got)
}
