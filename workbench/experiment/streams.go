package experiment

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/riffle/riffle"
)

// Throughput is the outcome of concurrent streams of queries. Its times include planning.
type Throughput struct {
	Streams int `json:"streams"`
	// Finished counts the runs without an error, which all took Seconds.
	Finished         int     `json:"finished"`
	Seconds          float64 `json:"seconds"`
	QueriesPerSecond float64 `json:"queries_per_second"`
	Latency          Latency `json:"latency"`
	// Queries has the latency of each.
	Queries []Latency `json:"queries"`
	// Faults describes each failure and each wrong result.
	Faults []string `json:"faults,omitempty"`
}

// Latency sums up the times of some runs.
type Latency struct {
	Query      string  `json:"query,omitempty"`
	Runs       int     `json:"runs"`
	P50Millis  float64 `json:"p50_ms"`
	P95Millis  float64 `json:"p95_ms"`
	P99Millis  float64 `json:"p99_ms"`
	MostMillis float64 `json:"max_ms"`
}

// streamRun is one run of a query in a stream.
type streamRun struct {
	query   int
	took    time.Duration
	results []*riffle.Result
	err     error
}

// RunStreams runs all the queries in each of several sessions at once, Repeats times, each stream in an
// order of its own. One stream warms up first. Answers are checked once the clock has stopped.
func RunStreams(ctx context.Context, db *riffle.DB, queries []Query, streams int, options Options) *Throughput {
	// Two streams cannot make the same view, so scripts that define anything take turns.
	turns := make([]*sync.Mutex, len(queries))
	for i, query := range queries {
		if !onlyQueries(query) {
			turns[i] = new(sync.Mutex)
		}
	}
	stream := func(number, rounds int) (runs []streamRun) {
		random := rand.New(rand.NewPCG(uint64(number), 0))
		for round := 0; round < rounds && ctx.Err() == nil; round++ {
			for _, i := range random.Perm(len(queries)) {
				run := runInStream(ctx, db, queries[i], turns[i])
				run.query = i
				// One result of each query in each stream is enough to check.
				if round > 0 {
					run.results = nil
				}
				runs = append(runs, run)
			}
		}
		return runs
	}
	stream(0, options.Warmup)

	runs := make([][]streamRun, streams)
	began := time.Now()
	var running sync.WaitGroup
	for i := range runs {
		running.Go(func() { runs[i] = stream(i+1, options.Repeats) })
	}
	running.Wait()
	t := &Throughput{Streams: streams, Seconds: time.Since(began).Seconds()}
	t.sumUp(queries, slices.Concat(runs...))
	return t
}

func runInStream(ctx context.Context, db *riffle.DB, query Query, turn *sync.Mutex) (run streamRun) {
	began := time.Now()
	if turn != nil {
		turn.Lock()
		defer turn.Unlock()
	}
	var outcome scriptRun
	outcome, run.err = runScript(ctx, db.Session(), query)
	run.results, run.took = outcome.answers, time.Since(began)
	return run
}

func (t *Throughput) sumUp(queries []Query, runs []streamRun) {
	times := make([][]time.Duration, len(queries))
	for _, run := range runs {
		query := queries[run.query]
		if run.err == nil {
			times[run.query] = append(times[run.query], run.took)
		}
		if run.err == nil && run.results != nil && query.Check != nil {
			_, run.err = query.Check(run.results)
		}
		if run.err != nil {
			t.Faults = append(t.Faults, fmt.Sprintf("%s: %v", query.Name, run.err))
		}
	}
	for i, query := range queries {
		t.Queries = append(t.Queries, latencyOf(query.Name, times[i]))
	}
	t.Latency = latencyOf("", slices.Concat(times...))
	t.Finished = t.Latency.Runs
	t.QueriesPerSecond = float64(t.Finished) / t.Seconds
}

func latencyOf(query string, times []time.Duration) Latency {
	if len(times) == 0 {
		return Latency{Query: query}
	}
	slices.Sort(times)
	percentile := func(percent int) float64 { return millis(times[(len(times)*percent+99)/100-1]) }
	return Latency{query, len(times), percentile(50), percentile(95), percentile(99), percentile(100)}
}
