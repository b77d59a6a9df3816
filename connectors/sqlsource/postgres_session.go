package sqlsource

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/vector"
)

// session is the transaction in which one query reads a PostgreSQL database, so that all its requests
// see one snapshot. They take turns on its connection.
type session struct {
	db *sql.DB
	// ctx is the query's. Canceling a request's own context would abort the transaction of all.
	ctx    context.Context
	cancel context.CancelFunc
	// turn is a lock that a request can stop waiting for. It guards the fields below.
	turn chan struct{}
	tx   *sql.Tx
	// failure is what aborted the transaction.
	failure error
}

func newSession(ctx context.Context, db *sql.DB) *session {
	s := &session{db: db, turn: make(chan struct{}, 1)}
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s
}

// Values arrive in these styles whatever the pool's connections are set to. The settings end with
// the transaction, as a pooler such as PgBouncer needs.
const localSettings = `SELECT set_config('DateStyle', 'ISO', true), set_config('IntervalStyle', 'postgres', true),
	set_config('extra_float_digits', '3', true), set_config('bytea_output', 'hex', true),
	set_config('client_encoding', 'UTF8', true), set_config('cursor_tuple_fraction', '1', true)`

func (s *session) begin() (err error) {
	s.tx, err = s.db.BeginTx(s.ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	_, err = s.tx.ExecContext(s.ctx, localSettings)
	if err != nil {
		return err
	}
	deadline, ok := s.ctx.Deadline()
	if !ok {
		return nil
	}
	// Not every driver or pooler passes a cancellation on, so the server gets the limit too, unless its own is
	// shorter. The margin lets the query's own error come first.
	const margin, longest = 250 * time.Millisecond, 1<<31 - 1
	limit := min(max(time.Until(deadline)+margin, margin).Milliseconds(), longest)
	_, err = s.tx.ExecContext(s.ctx, `SELECT set_config(name, least(nullif(setting::bigint, 0), $1::bigint)::text, true)
		FROM pg_settings WHERE name = 'statement_timeout'`, limit)
	return err
}

// do runs work in its turn. If the request ends first, the work goes on until the query does.
func (s *session) do(request context.Context, work func() error) error {
	select {
	case s.turn <- struct{}{}:
	case <-request.Done():
		return request.Err()
	}
	done := make(chan error, 1)
	go func() {
		if s.tx == nil && s.failure == nil {
			s.failure = parallel.Catch(s.begin)
		}
		if s.failure == nil {
			s.failure = parallel.Catch(work)
		}
		failure := s.failure
		<-s.turn
		done <- failure
	}()
	select {
	case err := <-done:
		return err
	case <-request.Done():
		return request.Err()
	}
}

// Close cancels a statement that is still running, and ends the transaction.
func (s *session) Close() {
	defer s.cancel()
	select {
	case s.turn <- struct{}{}:
	default:
		s.cancel()
		s.turn <- struct{}{}
	}
	if s.tx != nil {
		_ = s.tx.Rollback() // nothing was written, and a broken connection leaves the pool
	}
}

// read returns all the rows of a statement.
func (s *session) read(request context.Context, text string, args []any, columns []catalog.Column) ([]*vector.Batch, error) {
	var batches []*vector.Batch
	err := s.do(request, func() error {
		rows, err := s.tx.QueryContext(s.ctx, text, args...)
		if err != nil {
			return err
		}
		defer func() { _ = rows.Close() }()
		return readRows(rows, columns, func(batch *vector.Batch) error { batches = append(batches, batch); return nil })
	})
	if err != nil {
		return nil, err
	}
	return batches, nil
}

func (s *session) exec(request context.Context, text string, args ...any) error {
	return s.do(request, func() error { _, err := s.tx.ExecContext(s.ctx, text, args...); return err })
}

// cursors numbers the cursors of the whole process, since drivers remember a result's columns by the statement's text.
var cursors atomic.Int64

// stream reads through a cursor, so that other requests can go out between its parts. The first part is
// small, for the sake of a LIMIT.
func (s *session) stream(request context.Context, text string, args []any, columns []catalog.Column, emit func(*vector.Batch) error) error {
	const mostRows = 8 * vector.BatchRows
	name := "riffle_" + strconv.FormatInt(cursors.Add(1), 10)
	if err := s.exec(request, "DECLARE "+name+" NO SCROLL CURSOR FOR "+text, args...); err != nil {
		return err
	}
	for asked := vector.BatchRows; ; asked = mostRows {
		batches, err := s.read(request, fmt.Sprintf("FETCH %d FROM %s", asked, name), nil, columns)
		if err != nil {
			return err
		}
		for _, batch := range batches {
			if err := emit(batch); err != nil {
				return err
			}
			asked -= batch.Len()
		}
		if asked > 0 {
			return s.exec(request, "CLOSE "+name)
		}
	}
}
