package systems

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/testkit/pgtest"
	"github.com/riffle/riffle/types"
)

// The locales of a PostgreSQL database. Queries as written mean what they do in Riffle only in the
// first. Rewritten ones must in the second too.
const (
	ByteOrder       = "LC_CTYPE 'C.UTF-8'"
	DictionaryOrder = "LOCALE_PROVIDER icu ICU_LOCALE 'en-US' LC_CTYPE 'C.UTF-8'"
)

// Postgres is a server of the benchmark's own.
type Postgres struct {
	server *pgtest.Server
	conn   *pgconn.PgConn
}

// StartPostgres takes the options of CREATE DATABASE that choose a locale.
func StartPostgres(ctx context.Context, threads int, locale string) (_ *Postgres, err error) {
	// Compiling a query would take longer than running it, at the scales that fit a benchmark.
	server, err := pgtest.Launch(ctx, "shared_buffers=512MB", "work_mem=64MB", "jit=off", "autovacuum=off", "wal_level=minimal", "max_wal_senders=0",
		"log_min_messages=fatal", fmt.Sprint("max_parallel_workers_per_gather=", threads-1))
	if err != nil {
		return nil, err
	}
	p := &Postgres{server: server}
	_, err = server.DB.ExecContext(ctx, "CREATE DATABASE bench TEMPLATE template0 "+locale)
	if err == nil {
		p.conn, err = pgconn.Connect(ctx, strings.Replace(server.URL, "/postgres?", "/bench?", 1))
	}
	if err != nil {
		server.Stop()
		return nil, err
	}
	return p, nil
}

// Close implements System.
func (p *Postgres) Close() {
	_ = p.conn.Close(context.Background()) // the server is about to stop
	p.server.Stop()
}

// Version implements System.
func (p *Postgres) Version() string {
	return "PostgreSQL " + strings.Fields(p.conn.ParameterStatus("server_version"))[0]
}

// Exec runs a script.
func (p *Postgres) Exec(ctx context.Context, script string) ([]*pgconn.Result, error) {
	results, err := p.conn.Exec(ctx, script).ReadAll()
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return nil, &types.Error{State: types.State(failure.Code), Message: "PostgreSQL: " + failure.Message}
	}
	return results, err
}

// EmptyDatabase is a script that drops everything.
const EmptyDatabase = "SET statement_timeout = 0; DROP SCHEMA public CASCADE; CREATE SCHEMA public;"

// Load implements System.
func (p *Postgres) Load(ctx context.Context, db *riffle.DB) error {
	return p.LoadTables(ctx, db, SchemasOf(db))
}

// LoadTables is Load for some of the tables. Each gets its primary key, and so an index on it, and statistics.
func (p *Postgres) LoadTables(ctx context.Context, db *riffle.DB, schemas []*catalog.Schema) error {
	dir, err := os.MkdirTemp("", "riffle-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if _, err := p.Exec(ctx, EmptyDatabase); err != nil {
		return err
	}
	for _, schema := range schemas {
		path, err := WriteTable(ctx, db, schema, dir, ".csv")
		if err == nil {
			err = p.loadTable(ctx, schema, path)
		}
		if err != nil {
			return fmt.Errorf("loading %s: %w", schema.Name, err)
		}
	}
	return nil
}

func (p *Postgres) loadTable(ctx context.Context, schema *catalog.Schema, path string) error {
	name := Quote(schema.Name, `"`)
	var columns []string
	for _, column := range schema.Columns {
		columns = append(columns, Quote(column.Name, `"`)+" "+column.Type.String())
	}
	if _, err := p.Exec(ctx, fmt.Sprintf("CREATE UNLOGGED TABLE %s (%s)", name, strings.Join(columns, ", "))); err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if _, err := p.conn.CopyFrom(ctx, file, "COPY "+name+" FROM STDIN (FORMAT csv, HEADER)"); err != nil {
		return err
	}
	for _, key := range schema.Keys {
		var names []string
		for _, ordinal := range key.Columns {
			names = append(names, Quote(schema.Columns[ordinal].Name, `"`))
		}
		constraint := map[bool]string{true: "PRIMARY KEY", false: "UNIQUE"}[key.Primary]
		if _, err := p.Exec(ctx, fmt.Sprintf("ALTER TABLE %s ADD %s (%s)", name, constraint, strings.Join(names, ", "))); err != nil {
			return err
		}
	}
	_, err = p.Exec(ctx, "VACUUM ANALYZE "+name)
	return err
}

// Steer implements System.
func (p *Postgres) Steer(ctx context.Context, settings []string, _ bool) error {
	_, err := p.Exec(ctx, "RESET ALL; "+strings.Join(settings, "; "))
	return err
}

// Query implements System.
func (p *Postgres) Query(ctx context.Context, text string, limit time.Duration) ([][]types.Value, time.Duration, error) {
	if _, err := p.Exec(ctx, fmt.Sprint("SET statement_timeout = ", limit.Milliseconds())); err != nil {
		return nil, 0, err
	}
	start := time.Now()
	results, err := p.Exec(ctx, text)
	elapsed := time.Since(start)
	if err != nil {
		return nil, 0, err
	}
	result := results[len(results)-1]
	rows := make([][]types.Value, len(result.Rows))
	for i, cells := range result.Rows {
		rows[i] = make([]types.Value, len(cells))
		for j, cell := range cells {
			if cell == nil {
				continue
			}
			rows[i][j], err = types.Parse(string(cell), postgresType(result.FieldDescriptions[j].DataTypeOID))
			if err != nil {
				return nil, 0, err
			}
		}
	}
	return rows, elapsed, nil
}

func postgresType(oid uint32) types.Type {
	t, known := map[uint32]types.Type{
		pgtype.BoolOID: types.Bool, pgtype.Int2OID: types.Int64, pgtype.Int4OID: types.Int64, pgtype.Int8OID: types.Int64,
		pgtype.NumericOID: types.Numeric, pgtype.Float4OID: types.Float32, pgtype.Float8OID: types.Float64, pgtype.ByteaOID: types.Bytes,
		pgtype.DateOID: types.Date, pgtype.TimestampOID: types.Timestamp, pgtype.TimestamptzOID: types.TimestampTZ, pgtype.IntervalOID: types.Interval,
		pgtype.TimeOID: types.Time, pgtype.UUIDOID: types.UUID,
	}[oid]
	if !known {
		return types.Text
	}
	return t
}
