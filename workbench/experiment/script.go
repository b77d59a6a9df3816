package experiment

import (
	"context"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/sql"
)

// eachQuery goes through a script. It runs what is no query, such as CREATE VIEW, and hands each query to visit.
func eachQuery(ctx context.Context, session *riffle.DB, script Query, visit func(session *riffle.DB, text string) error) error {
	for statement, err := range sql.Statements(script.Text) {
		if err != nil {
			return err
		}
		bound, err := sql.Bind(statement, session.Catalog())
		if _, isQuery := bound.(*sql.Query); isQuery {
			err = visit(session, statement.Text())
		} else if err == nil {
			err = session.Exec(ctx, statement.Text())
		}
		if err != nil {
			dropLeftovers(ctx, session, script)
			return err
		}
	}
	return nil
}

// dropLeftovers runs the DROP statements that end a script which was cut short, so that it can run again.
func dropLeftovers(ctx context.Context, session *riffle.DB, script Query) {
	var last []string
	for statement, err := range sql.Statements(script.Text) {
		if err != nil {
			return
		}
		bound, _ := sql.Bind(statement, session.Catalog())
		if _, drops := bound.(*sql.Drop); drops {
			last = append(last, statement.Text())
		} else {
			last = nil
		}
	}
	for _, text := range last {
		_ = session.Exec(ctx, text) // the script may not have come to make what it drops
	}
}
