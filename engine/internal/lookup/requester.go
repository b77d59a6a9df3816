// Package lookup has the operators that ask a table for its rows: those that read a
// catalog.Connector, and those that read indexes and partitions.
package lookup

import (
	"context"
	"sync/atomic"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/internal/offer"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

// requester makes one operator's requests of a connector.
type requester struct {
	reader
	connector catalog.Connector
	// request has all but the values of a request.
	request catalog.Request

	requests, keys, hits atomic.Int64
}

// newSource asks for the wanted columns, and for those that the key and conds need.
func newRequester(x *exec.Context, table *operators.TableRef, wanted operators.ColSet, key operators.ColList, sent, conds operators.Conds) *requester {
	s := &requester{reader: reader{x: x, name: table.Table.Schema().Name, conds: conds}, connector: table.Table.(catalog.Connector)}
	s.cols = wanted.Union(key.Set()).Union(conds.Cols()).List()
	s.request = catalog.Request{Columns: x.Query.Ordinals(s.cols), Key: x.Query.Ordinals(key), Filters: offer.Filters(x.Query, sent, x.Given)}
	s.request.Only = x.SourceReaders == 1 && len(key) == 0
	return s
}

// CountReaders returns how many of a plan's operators make requests.
func CountReaders(node *operators.PlanNode) (count int) {
	switch node.Op.(type) {
	case *physical.SourceScan, *physical.Lookup, *physical.LookupJoin:
		count++
	}
	for _, input := range node.Inputs {
		count += CountReaders(input)
	}
	return count
}

// report records what was asked, for EXPLAIN ANALYZE.
func (s *requester) report(node *operators.PlanNode) {
	if s.x.Analyze {
		s.x.Fetched[node] = physical.SourceCounts{Requests: s.requests.Load(), Keys: s.keys.Load(), CacheHits: s.hits.Load()}
	}
}

// fetch makes one request.
func (s *requester) fetch(ctx context.Context, values []*vector.Vector, take func(*vector.Batch) error) error {
	request := s.request
	request.Values = values
	s.requests.Add(1)
	return s.read(func(emit func(*vector.Batch) error) error { return s.connector.Fetch(ctx, &request, emit) }, take)
}
