package migrate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/riffle/riffle/internal/migrate"
)

func TestTypesAsText(t *testing.T) {
	for old, want := range map[string]string{
		`a < '9:00'::time AND b = $1 :: UUID`:                          `a < '9:00'::text AND b = $1 :: text`,
		`CAST(a AS time without time zone) > TIME '10:00'`:             `CAST(a AS text) > text '10:00'`,
		`SELECT a::timestamp AS time, 'it''s::time', "x::uuid" FROM t`: `SELECT a::timestamp AS time, 'it''s::time', "x::uuid" FROM t`,
	} {
		assert.Equal(t, want, migrate.TypesAsText(old))
	}
}
