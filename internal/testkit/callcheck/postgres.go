package callcheck

import (
	"context"
	"database/sql"
)

// outcome is what a query of one value gave.
type outcome struct {
	// state is the SQLSTATE of an error, whose message is then the text.
	state, text, typeName string
	null                  bool
}

func (o outcome) String() string {
	switch {
	case o.state != "":
		return "error " + o.state + ": " + o.text
	case o.null:
		return "NULL " + o.typeName
	}
	return "[" + o.text + "] " + o.typeName
}

// attemptFunction runs a query and catches its error, so that one statement can make many calls.
const attemptFunction = `CREATE OR REPLACE FUNCTION attempt(query text, OUT state text, OUT result text, OUT type_name text) AS $$
BEGIN
	EXECUTE 'SELECT '''', CAST(x AS text), CAST(pg_typeof(x) AS text) FROM (' || query || ') AS q (x)' INTO state, result, type_name;
EXCEPTION WHEN OTHERS THEN
	state := SQLSTATE;
	result := SQLERRM;
	type_name := '';
END $$ LANGUAGE plpgsql`

// askPostgres runs queries in a session with the time zone.
func askPostgres(ctx context.Context, conn *sql.Conn, zone string, queries []string) ([]outcome, error) {
	if _, err := conn.ExecContext(ctx, "SELECT set_config('timezone', $1, false)", zone); err != nil {
		return nil, err
	}
	rows, err := conn.QueryContext(ctx, "SELECT a.* FROM unnest($1::text[]) WITH ORDINALITY AS u (query, n), attempt(query) AS a ORDER BY n", queries)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var outcomes []outcome
	for rows.Next() {
		var o outcome
		var text sql.NullString
		if err := rows.Scan(&o.state, &text, &o.typeName); err != nil {
			return nil, err
		}
		o.text, o.null = text.String, !text.Valid
		outcomes = append(outcomes, o)
	}
	return outcomes, rows.Err()
}
