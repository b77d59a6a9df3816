package sqldriver

import (
	"context"
	"database/sql/driver"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/types"
)

type conn struct{ db *riffle.DB }

// Package sql falls back silently on an optional interface that is not met.
var (
	_ driver.ExecerContext     = (*conn)(nil)
	_ driver.QueryerContext    = (*conn)(nil)
	_ driver.ConnBeginTx       = (*conn)(nil)
	_ driver.NamedValueChecker = (*conn)(nil)
	_ driver.SessionResetter   = (*conn)(nil)
	_ driver.Pinger            = (*conn)(nil)
	_ driver.StmtExecContext   = statement{}
	_ driver.StmtQueryContext  = statement{}
)

func (*conn) Close() error { return nil }

func (c *conn) Ping(ctx context.Context) error { return c.db.Exec(ctx, "SHOW threads") }

func (c *conn) Begin() (driver.Tx, error) { return c.BeginTx(context.Background(), driver.TxOptions{}) }

// BeginTx takes any isolation level, since a read-only transaction sees one snapshot.
func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if !options.ReadOnly {
		return nil, &types.Error{
			State: types.FeatureNotSupported, Message: "transactions that can write are not supported",
			Hint: "set ReadOnly in sql.TxOptions; each change takes effect whole by itself",
		}
	}
	return transaction{c.db}, c.db.Exec(ctx, "BEGIN READ ONLY")
}

// ResetSession ends a transaction that was begun in SQL, so that the connection's next user reads no old snapshot.
func (c *conn) ResetSession(ctx context.Context) error {
	return c.db.Exec(context.WithoutCancel(ctx), "ROLLBACK")
}

type transaction struct{ db *riffle.DB }

func (t transaction) Commit() error   { return t.db.Exec(context.Background(), "COMMIT") }
func (t transaction) Rollback() error { return t.Commit() }

// CheckNamedValue leaves conversion to Riffle, which takes more types than package sql does.
func (*conn) CheckNamedValue(arg *driver.NamedValue) error {
	if arg.Name != "" {
		return types.Errorf(types.FeatureNotSupported, "the named parameter %q is not supported: write $%d", arg.Name, arg.Ordinal)
	}
	return nil
}

func plain(named []driver.NamedValue) []any {
	args := make([]any, len(named))
	for i, arg := range named {
		args[i] = arg.Value
	}
	return args
}

// ExecContext takes several statements when there are no arguments.
func (c *conn) ExecContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	if len(args) > 0 {
		return written(c.db.Query(ctx, text, plain(args)...))
	}
	total := 0
	for result, err := range c.db.Run(ctx, text) {
		if err != nil {
			return nil, final(err)
		}
		total += result.Written
	}
	return driver.RowsAffected(total), nil
}

func written(result *riffle.Result, err error) (driver.Result, error) {
	if err != nil {
		return nil, final(err)
	}
	return driver.RowsAffected(result.Written), nil
}

func (c *conn) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	return newRows(c.db.Stream(ctx, text, plain(args)...))
}

func (c *conn) Prepare(text string) (driver.Stmt, error) {
	prepared, err := c.db.Prepare(text)
	if err != nil {
		return nil, err
	}
	return statement{prepared}, nil
}

type statement struct{ prepared *riffle.Statement }

func (statement) Close() error { return nil }

// NumInput leaves the counting to each run.
func (statement) NumInput() int { return -1 }

func (s statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return written(s.prepared.Query(ctx, plain(args)...))
}

func (s statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return newRows(s.prepared.Stream(ctx, plain(args)...))
}

func (s statement) Exec(args []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), numbered(args))
}

func (s statement) Query(args []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), numbered(args))
}

func numbered(args []driver.Value) []driver.NamedValue {
	named := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		named[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	return named
}
