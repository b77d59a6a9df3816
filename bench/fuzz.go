package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/bench/internal/systems"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/rewrite"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/differential"
	"github.com/riffle/riffle/workbench/sqlgen"
)

const mostFuzzFailures = 10

// fuzz runs generated queries on PostgreSQL as they are written, or under --rewrite on each system as they are planned.
func fuzz(ctx context.Context, c config, out io.Writer) error {
	if len(c.rewrite) == 0 {
		server, err := systems.StartPostgres(ctx, 1, systems.ByteOrder)
		if err != nil {
			return err
		}
		defer server.Close()
		return hunt(ctx, c, differential.Config{Peer: asWritten{server, c}, DefaultOnly: true}, server, out)
	}
	var failed error
	for _, name := range c.rewrite {
		dialect := sql.Dialect(name)
		s, err := startSystem(ctx, dialect, c, systems.DictionaryOrder)
		if err != nil {
			return err
		}
		slow := dialect == sql.Spark
		// Riffle's own plans, random ones among them, try the printer. The two shapes try the target.
		failed = errors.Join(failed, hunt(ctx, c, differential.Config{Peer: asPlanned{s, dialect, c}, DefaultOnly: slow, Unshrunk: slow}, s, out))
		for _, shape := range []rewrite.Shape{rewrite.Planned, rewrite.Own} {
			peer := &asRewritten{asPlanned: asPlanned{s, dialect, c}}
			peer.shape = shape
			failed = errors.Join(failed, hunt(ctx, c, differential.Config{Peer: peer, DefaultOnly: true, Unshrunk: slow}, s, out))
		}
		s.Close()
	}
	return failed
}

func hunt(ctx context.Context, c config, with differential.Config, s systems.System, out io.Writer) error {
	fuzzer, err := differential.New(with)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "--", s.Version())
	if failures := fuzzer.Hunt(ctx, out, max(uint64(c.seeds[0]), 1), c.fuzz, mostFuzzFailures); failures > 0 {
		return fmt.Errorf("%s disagreed on %d queries", s.Version(), failures)
	}
	return nil
}

func withParameter(text string) string {
	value := strconv.Itoa(sqlgen.ParameterValue)
	return strings.NewReplacer("($1 ", "("+value+" ", "(:p1 ", "("+value+" ").Replace(text)
}

func stateOf(err error) types.State {
	if typed, ok := errors.AsType[*types.Error](err); ok {
		return typed.State
	}
	return ""
}

// asWritten shares nothing with Riffle but the text, so it checks the parser, the binder and the functions.
type asWritten struct {
	*systems.Postgres
	config
}

// Load runs the script. PostgreSQL has no min of uuid, nor of bytea before version 18.
func (p asWritten) Load(ctx context.Context, _ *riffle.DB, script string) error {
	const minOf = `CREATE FUNCTION lesser(%[1]s, %[1]s) RETURNS %[1]s LANGUAGE sql STRICT RETURN least($1, $2);
		CREATE AGGREGATE min(%[1]s) (sfunc = lesser, stype = %[1]s);`
	_, err := p.Exec(ctx, systems.EmptyDatabase+fmt.Sprintf(minOf, types.Bytes)+fmt.Sprintf(minOf, types.UUID)+script)
	return err
}

// Rows excuses an error of the data, since PostgreSQL evaluates conditions in any order, and a full join that it cannot plan.
func (p asWritten) Rows(ctx context.Context, query string, _ *operators.Plan) ([][]types.Value, error) {
	rows, _, err := p.Query(ctx, withParameter(query), p.limit)
	switch stateOf(err) {
	case types.DivisionByZero, types.CardinalityViolation, types.NumericOutOfRange, types.InvalidText, types.FeatureNotSupported, types.QueryCanceled:
		return nil, differential.ErrNoOpinion
	}
	return rows, err
}

// asPlanned checks the SQL that plans are printed as.
type asPlanned struct {
	systems.System
	dialect sql.Dialect
	config
}

func (p asPlanned) Load(ctx context.Context, db *riffle.DB, _ string) error {
	return p.System.Load(ctx, db)
}

func (p asPlanned) Rows(ctx context.Context, _ string, plan *operators.Plan) ([][]types.Value, error) {
	text, err := p.dialect.FormatPlan(plan)
	if err != nil {
		return nil, excused(err, types.FeatureNotSupported)
	}
	return p.run(ctx, withParameter(text), p.dialect.Settings())
}

func (p asPlanned) run(ctx context.Context, text string, settings []string) ([][]types.Value, error) {
	if err := p.Steer(ctx, settings, false); err != nil {
		return nil, err
	}
	rows, _, err := p.Query(ctx, text, p.limit)
	if err != nil {
		return nil, excused(fmt.Errorf("%w\n%s", err, text), types.QueryCanceled)
	}
	return rows, nil
}

// excused turns an error of one state into no opinion.
func excused(err error, state types.State) error {
	if stateOf(err) == state {
		return differential.ErrNoOpinion
	}
	return err
}

// asRewritten checks what riffle rewrite prints, in the config's shape.
type asRewritten struct {
	asPlanned
	db *riffle.DB
}

func (p *asRewritten) Load(ctx context.Context, db *riffle.DB, script string) error {
	p.db = db
	return p.asPlanned.Load(ctx, db, script)
}

func (p *asRewritten) Rows(ctx context.Context, query string, _ *operators.Plan) ([][]types.Value, error) {
	statement, err := rewriteText(ctx, p.db, p.dialect, withParameter(query), p.shape)
	if err != nil {
		return nil, excused(err, types.FeatureNotSupported)
	}
	return p.run(ctx, statement.SQL, statement.Settings)
}
