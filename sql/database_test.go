package sql_test

import (
	"context"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// database runs statements on the reference evaluator, so that results test the binder alone.
type database struct {
	t     testing.TB
	store *storage.Store
}

func newDatabase(t testing.TB, script string) *database {
	db := &database{t, storage.NewStore(builtin.Functions())}
	statements, err := sql.Parse(script)
	require.NoError(t, err)
	for _, statement := range statements {
		_, err := db.run(statement.Text())
		require.NoError(t, err)
	}
	return db
}

func readFile(t testing.TB, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// bind also checks that a plan keeps the rules of its operators.
func (db *database) bind(text string) (sql.Bound, error) {
	statement, err := sql.ParseOne(text)
	if err != nil {
		return nil, err
	}
	bound, err := sql.Bind(statement, db.store.Snapshot())
	if query := queryOf(bound); query != nil {
		require.Empty(db.t, planFaults(query.Plan), text)
	}
	return bound, err
}

func queryOf(bound sql.Bound) *sql.Query {
	switch bound := bound.(type) {
	case *sql.Query:
		return bound
	case *sql.Insert:
		return bound.Rows
	case *sql.CreateTable:
		return bound.Rows
	}
	return nil
}

func (db *database) run(text string, params ...types.Value) ([][]types.Value, error) {
	bound, err := db.bind(text)
	if err != nil {
		return nil, err
	}
	var rows [][]types.Value
	if query := queryOf(bound); query != nil {
		rows, err = reference.Run(context.Background(), query.Plan, params)
		if err != nil || query == bound {
			return rows, err
		}
	}
	return nil, db.store.Update(context.Background(), 1, func(tx *storage.Tx) error {
		switch bound := bound.(type) {
		case *sql.CreateTable:
			if err := tx.CreateTable(bound.Schema); err != nil || rows == nil {
				return err
			}
			return tx.Insert(bound.Schema.Name, columnsOf(bound.Rows.Plan, rows))
		case *sql.Insert:
			return tx.Insert(bound.Table, columnsOf(bound.Rows.Plan, rows))
		case *sql.CreateView:
			return tx.CreateView(bound.View, bound.Replace)
		}
		return nil
	})
}

func columnsOf(q *operators.Query, rows [][]types.Value) []*vector.Vector {
	var columns []*vector.Vector
	for i, col := range q.Root.Op.(*operators.Output).Cols {
		builder := vector.NewBuilder(q.Column(col).Type)
		for _, row := range rows {
			builder.Append(row[i])
		}
		columns = append(columns, builder.Finish())
	}
	return columns
}
