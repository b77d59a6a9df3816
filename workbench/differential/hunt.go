package differential

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
)

// QueriesPerSeed is how many queries Hunt runs on each generated database.
const QueriesPerSeed = 100

// Hunt runs seeds from the first, until it has that many queries or failures, or ctx ends. It
// writes each failure and then the counts, as one script, and returns the number of failures.
func (f *Fuzzer) Hunt(ctx context.Context, out io.Writer, first uint64, queries, mostFailures int) (failures int) {
	seed := first
	for ; f.Queries < queries && failures < mostFailures && ctx.Err() == nil; seed++ {
		if failure, _ := f.Run(ctx, seed, min(QueriesPerSeed, queries-f.Queries)); failure != nil {
			failures++
			fmt.Fprintln(out, failure)
		}
	}
	share := func(n int) float64 { return 100 * float64(n) / float64(max(f.Queries, 1)) }
	fmt.Fprintf(out, "-- queries: %d, from seeds %d to %d\n", f.Queries, first, seed-1)
	fmt.Fprintf(out, "-- with one right answer: %d (%.1f%%)\n", f.Compared, share(f.Compared))
	fmt.Fprintf(out, "-- returning rows: %d (%.1f%%)\n", f.WithRows, share(f.WithRows))
	fmt.Fprintf(out, "-- too slow for the reference evaluator: %d\n", f.StoodIn)
	fmt.Fprintf(out, "-- changes of plan during runs: %d\n", f.Reoptimizations)
	fmt.Fprintf(out, "-- results that agreed: %d; errors allowed: %d\n", f.Runs, f.Excused)
	if f.config.Peer == nil {
		fmt.Fprintf(out, "-- changes that agreed: %d, of %d rows; refused: %d\n", f.Changes, f.Written, f.Refused)
		fmt.Fprintf(out, "-- rules that never fired: %s\n", cmp.Or(strings.Join(f.NeverFired(), ", "), "none"))
	}
	fmt.Fprintf(out, "-- failures: %d\n", failures)
	return failures
}
