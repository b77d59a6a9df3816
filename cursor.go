package riffle

import (
	"context"
	"iter"
	"runtime"
	"time"

	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/internal/govalue"
	"github.com/riffle/riffle/internal/pool"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// Cursor reads the rows of a statement while it runs, as rows or as vectors. The statement keeps
// only a little ahead of the reader, so the result need not fit in memory. A Cursor is for one goroutine.
type Cursor struct {
	// Columns and Types describe the rows.
	Columns []string
	Types   []types.Type

	feed *feed
	// chunk is being read, and next is the first of its rows that has not been.
	chunk engine.Chunk
	next  int
	// onRow is set while there is a row that Next moved to. Its values are put in row when they are asked for.
	onRow bool
	row   []types.Value
	// ended is set once the feed's goroutine is done, and closed when that was the reader's wish.
	ended, closed bool
}

// feed is what the running statement sees of a Cursor. The other fields are set before a send on
// chunks or its closing.
type feed struct {
	chunks  chan engine.Chunk
	cancel  context.CancelFunc
	columns []string
	types   []types.Type
	zone    *types.Zone
	summary *Result
	err     error
	// waited is the time for which the reader has held up the statement.
	waited time.Duration
}

// chunksAhead lets the statement run while the reader works.
const chunksAhead = 4

// Stream is Query with a Cursor for the rows. It returns once there is a first row, or none.
// The statement runs, within ctx and its timeout, until the last row is read or the Cursor is closed.
func (db *DB) Stream(ctx context.Context, text string, args ...any) (*Cursor, error) {
	return db.stream(ctx, preparing(parseOne(text)), args)
}

func (db *DB) stream(ctx context.Context, prepare prepareFunc, args []any) (*Cursor, error) {
	began := time.Now()
	return newCursor(ctx, func(ctx context.Context, into *feed) error {
		return db.execute(ctx, db.Settings(), args, func(e *execution) error {
			if err := e.feedStatement(prepare, into); err != nil {
				return err
			}
			e.finish(into.summary, began)
			into.summary.ExecTime -= into.waited
			return nil
		})
	})
}

// StreamScript is Run with a Cursor for each statement, which is closed before the next begins.
func (db *DB) StreamScript(ctx context.Context, script string) iter.Seq2[*Cursor, error] {
	return func(yield func(*Cursor, error) bool) {
		for statements := sql.NewScript(script); statements.More(); {
			cursor, err := db.stream(ctx, preparing(func(ctx context.Context) (*sql.Statement, error) {
				statement, err := statements.Next(ctx)
				if !statements.More() {
					pool.EndsScript(ctx)
				}
				return statement, err
			}), nil)
			more := yield(cursor, err)
			if cursor != nil {
				err = cursor.Err()
				cursor.Close()
			}
			if !more || err != nil && ctx.Err() != nil {
				return
			}
		}
	}
}

// newCursor calls run on a goroutine of its own, and waits for the first rows that it gives.
func newCursor(ctx context.Context, run func(ctx context.Context, into *feed) error) (*Cursor, error) {
	ctx, cancel := context.WithCancel(ctx)
	f := &feed{chunks: make(chan engine.Chunk, chunksAhead), cancel: cancel}
	go func() {
		defer close(f.chunks)
		defer cancel()
		f.err = run(ctx, f)
	}()
	c := &Cursor{feed: f}
	if !c.fill() && f.err != nil {
		return nil, f.err
	}
	c.Columns, c.Types = f.columns, f.types
	runtime.AddCleanup(c, func(cancel context.CancelFunc) { cancel() }, cancel)
	return c, nil
}

func (f *feed) send(ctx context.Context, chunk engine.Chunk) error {
	if len(f.chunks) == cap(f.chunks) {
		defer func(since time.Time) { f.waited += time.Since(since) }(time.Now())
	}
	select {
	case f.chunks <- chunk:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// stop ends the statement, and waits for it.
func (f *feed) stop() {
	f.cancel()
	for range f.chunks {
	}
}

// feedStatement runs a statement of any kind into a feed.
func (e *execution) feedStatement(prepare prepareFunc, f *feed) error {
	bound, plan, err := prepare(e)
	if err != nil {
		return err
	}
	if plan != nil {
		return e.feedPlan(plan, f)
	}

	result, err := e.runBound(bound)
	if err != nil {
		return err
	}
	f.columns = result.Columns
	f.types = result.Types
	f.zone = e.settings.TimeZone
	for i := 0; i < len(result.chunks) && err == nil; i++ {
		err = f.send(e.ctx, result.chunks[i])
	}
	result.chunks, f.summary = nil, result
	return err
}

func (e *execution) feedPlan(p *Plan, f *feed) error {
	f.columns, f.types, f.zone = p.Columns, p.Types, e.settings.TimeZone
	f.summary = &Result{Command: "SELECT", Columns: p.Columns, Types: p.Types, Plan: p.Search.Plan}
	return e.stream(p, func(chunk engine.Chunk) error { return f.send(e.ctx, chunk) })
}

// fill reports whether the present chunk, or else a new one, has a row left.
func (c *Cursor) fill() bool {
	for c.next == c.chunk.Rows && !c.ended {
		chunk, more := <-c.feed.chunks
		c.chunk, c.next, c.ended = chunk, 0, !more
	}
	return c.next < c.chunk.Rows
}

// Next moves to the next row, and reports whether there is one. When there is not, check Err.
func (c *Cursor) Next() bool {
	c.row = c.row[:0]
	c.onRow = c.fill()
	if c.onRow {
		c.next++
	}
	return c.onRow
}

// Row returns the row that Next moved to. The slice is reused.
func (c *Cursor) Row() []types.Value {
	for c.onRow && len(c.row) < len(c.chunk.Columns) {
		c.row = append(c.row, c.value(len(c.row)))
	}
	return c.row
}

func (c *Cursor) value(column int) types.Value {
	return c.feed.zone.Localize(c.feed.types[column].Printable(c.chunk.Columns[column].Value(c.next - 1)))
}

// Scan stores the row that Next moved to in variables, as the function Scan does.
func (c *Cursor) Scan(targets ...any) (err error) {
	if !c.onRow || len(targets) != len(c.chunk.Columns) {
		return Scan(c.Row(), targets...)
	}
	for i := 0; i < len(targets) && err == nil; i++ {
		if !govalue.ScanCommon(targets[i], c.chunk.Columns[i], c.next-1) {
			err = scanValue(i, c.value(i), targets[i])
		}
	}
	return err
}

// NextChunk returns the next rows as column vectors, which stay valid. When there are none, check Err.
func (c *Cursor) NextChunk() (engine.Chunk, bool) {
	c.row, c.onRow = c.row[:0], false
	if !c.fill() {
		return engine.Chunk{}, false
	}
	rest := engine.Chunk{Rows: c.chunk.Rows - c.next, Columns: c.chunk.Columns}
	for i := 0; i < len(rest.Columns) && c.next > 0; i++ {
		rest.Columns[i] = rest.Columns[i].Slice(c.next, c.chunk.Rows)
	}
	c.next = c.chunk.Rows
	return rest, true
}

// Err returns the error that ended the rows early, if any.
func (c *Cursor) Err() error {
	if !c.ended || c.closed {
		return nil
	}
	return c.feed.err
}

// Summary returns what Query would have, less the rows and the changes of plan. It is nil until the last row
// has been read, and after an error. Its ExecTime leaves out the time that the statement waited for its reader.
func (c *Cursor) Summary() *Result {
	if !c.ended || c.closed || c.feed.err != nil {
		return nil
	}
	return c.feed.summary
}

// TimeZone returns the zone in which the session shows instants.
func (c *Cursor) TimeZone() *types.Zone { return c.feed.zone }

// Close stops the statement and waits for it. It may be called at any time, and again.
func (c *Cursor) Close() {
	c.closed = c.closed || !c.ended
	c.feed.stop()
	c.next, c.ended = c.chunk.Rows, true
	c.row, c.onRow = nil, false
}
