package statistics_test

import (
	"flag"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/internal/testkit/suites"
)

var data = flag.String("data", "", "the folder that BenchmarkLoad loads, in place of STATS-CEB's")

// BenchmarkLoad reports by how much gathering lengthens a load. It loads a folder, statistics and
// all, and then times gathering them again.
func BenchmarkLoad(b *testing.B) {
	dir := *data
	if dir == "" {
		dir = suites.Path(b, "stats-ceb", "data")
	}
	var loading, gathering time.Duration
	for b.Loop() {
		db, err := riffle.Open()
		require.NoError(b, err)
		runtime.GC()
		began := time.Now()
		_, err = db.LoadFolder(b.Context(), dir, nil)
		require.NoError(b, err)
		loading += time.Since(began)

		runtime.GC()
		began = time.Now()
		var tables []statistics.Summarized
		for _, table := range db.Catalog().Tables() {
			var segments []*engine.MemorySegment
			for _, segment := range table.Segments() {
				segments = append(segments, segment.(*engine.MemorySegment))
			}
			summary, err := statistics.Summarize(b.Context(), table.Schema(), segments, 0)
			require.NoError(b, err)
			tables = append(tables, statistics.Summarized{Schema: table.Schema(), Summary: summary})
		}
		_, err = new(statistics.Linker).Link(b.Context(), tables, 0)
		require.NoError(b, err)
		gathering += time.Since(began)
	}
	b.ReportMetric(100*float64(gathering)/float64(loading-gathering), "%added")
}
