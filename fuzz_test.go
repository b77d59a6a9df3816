package riffle_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
)

// FuzzStatistics checks that a file of statistics is refused, or else can be planned with and written again.
func FuzzStatistics(f *testing.F) {
	db := open(f, shop+"CREATE INDEX ON sale (customer); CREATE VIEW v AS TABLE sale")
	file, err := statistics.Describe(db.Catalog())
	require.NoError(f, err)
	for _, file := range []*statistics.File{file, file.WithoutSamples()} {
		var text bytes.Buffer
		require.NoError(f, file.Write(&text))
		f.Add(text.Bytes())
	}
	functions := builtin.Functions()
	f.Fuzz(func(t *testing.T, text []byte) {
		file, err := statistics.Read(bytes.NewReader(text))
		if err != nil {
			require.IsType(t, &riffle.Error{}, err)
			return
		}
		require.NoError(t, file.Write(new(bytes.Buffer)))
		for _, text := range []string{
			"SELECT name, sum(amount) FROM customer JOIN sale ON id = customer WHERE amount > 3 AND name <> 'b' GROUP BY name",
			"SELECT DISTINCT customer FROM v WHERE customer NOT IN (SELECT id FROM customer WHERE id BETWEEN 1 AND 2) ORDER BY 1",
		} {
			// The file may no longer have these tables.
			if query, err := sql.BindQuery(text, file.Catalog(functions)); err == nil {
				if _, err := db.Optimizer().Optimize(t.Context(), query.Plan, optimizer.Settings{}); err != nil {
					require.NotEqual(t, "XX000", err.(*riffle.Error).SQLState(), err) //nolint:errorlint // it must have this type
				}
			}
		}
	})
}
