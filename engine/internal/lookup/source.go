// Package lookup has the operators that read a catalog.Connector.
package lookup

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/internal/offer"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// source makes one operator's requests of a connector.
type source struct {
	x         *exec.Context
	connector catalog.Connector
	// request has all but the values of a request. Cols names the columns that it asks for.
	request catalog.Request
	cols    operators.ColList
	conds   operators.Conds

	requests, keys, hits atomic.Int64
}

// newSource asks for the wanted columns, and for those that the key and conds need.
func newSource(x *exec.Context, table *operators.TableRef, wanted operators.ColSet, key operators.ColList, sent, conds operators.Conds) *source {
	s := &source{x: x, connector: table.Table.(catalog.Connector), conds: conds}
	s.cols = wanted.Union(key.Set()).Union(conds.Cols()).List()
	s.request = catalog.Request{Columns: x.Query.Ordinals(s.cols), Key: x.Query.Ordinals(key), Filters: offer.Filters(x.Query, sent, x.Params)}
	return s
}

// report records what was asked, for EXPLAIN ANALYZE.
func (s *source) report(node *operators.PlanNode) {
	if s.x.Analyze {
		s.x.Fetched[node] = physical.SourceCounts{Requests: s.requests.Load(), Keys: s.keys.Load(), CacheHits: s.hits.Load()}
	}
}

// fetch makes one request, and gives take the rows that pass conds, in batches valid during the call.
func (s *source) fetch(ctx context.Context, values []*vector.Vector, take func(*vector.Batch) error) error {
	request := s.request
	request.Values = values
	s.requests.Add(1)
	filter := eval.NewFilter(s.x.Input(s.cols), s.conds)
	var part, passed vector.Batch
	receive := func(batch *vector.Batch) error {
		if err := s.check(batch); err != nil {
			return s.blame(err)
		}
		for start := 0; start < batch.Len(); start += vector.BatchRows {
			part.Cut(batch, start, min(start+vector.BatchRows, batch.Len()))
			rows, err := filter.Select(&part)
			if err == nil && len(rows) > 0 {
				passed.Pick(&part, rows)
				err = take(&passed)
			}
			if err != nil {
				return err
			}
		}
		return s.x.Check()
	}
	// What stops a request on this side is not the source's failure, however the source reports it.
	var stopped error
	err := exec.Guard(func() error {
		return s.connector.Fetch(ctx, &request, func(batch *vector.Batch) error {
			if stopped == nil {
				stopped = exec.Guard(func() error { return receive(batch) })
			}
			return stopped
		})
	})
	if stopped == nil {
		stopped = s.x.Check()
	}
	if stopped != nil || err == nil {
		return stopped
	}
	return s.blame(err)
}

func (s *source) check(batch *vector.Batch) error {
	if batch == nil || batch.Width() != len(s.cols) {
		return fmt.Errorf("a batch does not have the %d columns that were asked for", len(s.cols))
	}
	for slot, col := range s.cols {
		info := s.x.Query.Column(col)
		if v := batch.Column(slot); v == nil || v.Type() != info.Type || v.Len() != batch.Len() {
			return fmt.Errorf("column %q of a batch is not %d values of type %s", info.Name, batch.Len(), info.Type)
		}
	}
	return nil
}

// blame returns an error that names the source.
func (s *source) blame(err error) error {
	state := types.IOError
	if stated, ok := errors.AsType[*types.Error](err); ok {
		state = stated.State
	}
	return &types.Error{State: state, Message: fmt.Sprintf("source %q failed: %v", s.connector.Schema().Name, err), Cause: err}
}
