package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/riffle/riffle/sqldriver"
)

const (
	manyTables = 3000
	keyedRows  = 3_000_000
	// repeats is how many times a run gives its statement.
	repeats = 100
)

// step is a statement in which # stands for a number that is new each time.
type step struct{ name, text string }

// repeated returns a run of a statement.
func repeated(ctx context.Context, conn *sql.Conn, text string) func() error {
	number := 0
	return func() (err error) {
		for i := 0; i < repeats && err == nil; i++ {
			number++
			err = execute(ctx, conn, strings.ReplaceAll(text, "#", strconv.Itoa(number)))
		}
		return err
	}
}

// withBoth gives work an empty database of each engine.
func withBoth(ctx context.Context, work func(ours, theirs *sql.Conn) error) error {
	db, err := openRiffle()
	if err != nil {
		return err
	}
	defer db.Close()
	ours, err := sqldriver.OpenDB(db).Conn(ctx)
	if err != nil {
		return err
	}
	theirs, err := openDuckDB(ctx)
	if err != nil {
		return err
	}
	return work(ours, theirs)
}

// raceSteps sets both engines up with one script, and times each statement.
func raceSteps(ctx context.Context, title, setup string, steps []step) error {
	return withBoth(ctx, func(ours, theirs *sql.Conn) error {
		if err := errors.Join(execute(ctx, ours, setup), execute(ctx, theirs, setup)); err != nil {
			return err
		}
		heading("µs, " + title)
		for _, s := range steps {
			if err := race(s.name, repeats*1000, repeated(ctx, ours, s.text), repeated(ctx, theirs, s.text)); err != nil {
				return err
			}
		}
		return nil
	})
}

// raceAmongTables times small writes in a database that has other tables, each of 200 rows.
func raceAmongTables(ctx context.Context, others int) error {
	var setup strings.Builder
	for i := range others {
		fmt.Fprintf(&setup, "CREATE TABLE other%d AS SELECT i AS id, i %% 7 AS n FROM generate_series(1, 200) s(i);", i)
	}
	setup.WriteString("CREATE TABLE t (id bigint PRIMARY KEY, n bigint); INSERT INTO t SELECT -i, i FROM generate_series(1, 1000) s(i)")
	return raceSteps(ctx, fmt.Sprint(others, " other tables"), setup.String(), []step{
		{"INSERT", "INSERT INTO t VALUES (#, #)"},
		{"UPDATE", "UPDATE t SET n = 0 WHERE id = #"},
		{"DELETE", "DELETE FROM t WHERE id = #"},
		{"CREATE and DROP", "CREATE TABLE u (id bigint PRIMARY KEY); DROP TABLE u"},
		{"CREATE AS and DROP", "CREATE TABLE u AS SELECT * FROM t WHERE id >= -200; DROP TABLE u"},
	})
}

// key is a primary key of a table whose rows are numbered i. Values has its columns for row @.
type key struct {
	name            string
	columns, values []string
}

var keys = []key{
	{"an ascending key", []string{"a"}, []string{"@"}},
	{"a text key", []string{"b"}, []string{"'k' || (@ * 7919 % 3000017)"}},
	{"a key of two columns", []string{"c", "d"}, []string{"@ * 7919 % 3000017 % 1000", "@ * 7919 % 3000017 - @ * 7919 % 3000017 % 1000"}},
}

// raceByKey times statements on single rows of a large table, which lie far apart.
func raceByKey(ctx context.Context, k key) error {
	row := func(number string) string {
		var values []string
		for _, each := range keys {
			values = append(values, each.values...)
		}
		return strings.ReplaceAll(strings.Join(values, ", "), "@", number) + ", 0"
	}
	const number = "(#::bigint * 9001)"
	var conditions []string
	for i, column := range k.columns {
		conditions = append(conditions, column+" = "+strings.ReplaceAll(k.values[i], "@", number))
	}
	where := " WHERE " + strings.Join(conditions, " AND ")
	setup := fmt.Sprintf(`CREATE TABLE t (a bigint, b text, c bigint, d bigint, n bigint, PRIMARY KEY (%s));
		INSERT INTO t SELECT %s FROM generate_series(1, %d) s(i)`, strings.Join(k.columns, ", "), row("i::bigint"), keyedRows)
	return raceSteps(ctx, k.name, setup, []step{
		{"SELECT", "SELECT n FROM t" + where},
		{"UPDATE", "UPDATE t SET n = n + 1" + where},
		{"DELETE", "DELETE FROM t" + where},
		{"INSERT", "INSERT INTO t VALUES (" + row(number) + ")"},
		{"UPDATE of the key", "UPDATE t SET a = -a, b = b || '!', d = d + 1" + where},
		{"SELECT, after those", "SELECT n FROM t" + strings.ReplaceAll(where, "9001", "9000")},
	})
}
