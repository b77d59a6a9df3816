package differential

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/sqlgen"
)

const (
	// oneChangeIn that many of a seed's queries, which are its last, follows an UPDATE or a DELETE.
	oneChangeIn = 8
	// changeSteps lets the reference evaluator get through the largest table.
	changeSteps = 1_000_000
)

// expectation is what a change should do.
type expectation struct {
	before, after model
	written       int
	refused       bool
}

// tryChange runs a change, and has the generator keep it if it was carried out.
func (f *Fuzzer) tryChange(ctx context.Context, generator *sqlgen.Generator, config configuration) *Failure {
	// The rows that a change makes must fit in memory.
	config.spills = false
	c := generator.NextChange()
	want, err := f.expect(ctx, c)
	if err != nil {
		return &Failure{Script: script(c, configuration{}), Cause: err}
	}
	if want == nil {
		return nil
	}
	if fault := f.runChange(ctx, c, want, config); fault != nil {
		return f.shrink(c, config, fault, func(c *sqlgen.Case, config configuration) error {
			if want, _ := f.expect(ctx, c); want != nil {
				return f.runChange(ctx, c, want, config)
			}
			return nil
		})
	}
	f.Changes++
	if f.setup == c.Setup() {
		f.Refused++
	} else {
		generator.Keep(c)
		f.Written += want.written
	}
	return nil
}

// expect has the reference evaluator find the rows and their new values. It returns nil if there is no one right outcome.
func (f *Fuzzer) expect(ctx context.Context, c *sqlgen.Case) (*expectation, error) {
	if err := f.load(ctx, c.Setup()); err != nil {
		return nil, err
	}
	parsed, err := sql.ParseOne(c.Query())
	if err != nil {
		return nil, err
	}
	bound, err := sql.Bind(parsed, f.db.Catalog())
	if err != nil {
		return nil, unless(err, types.FeatureNotSupported, types.NumericOutOfRange)
	}
	evaluator := f.db.Reference()
	evaluator.MaxSteps = changeSteps
	found, err := evaluator.Evaluate(ctx, sql.QueryOf(bound).Plan, nil)
	if causedByData(err) || err == nil && found.Undetermined {
		return nil, nil
	}
	if err != nil {
		return nil, unless(err, types.LimitExceeded)
	}

	want := &expectation{before: modelOf(f.db.Catalog()), after: modelOf(f.db.Catalog()), written: len(found.Rows)}
	var target *modelTable
	changes := map[int]row{}
	switch bound := bound.(type) {
	case *sql.Delete:
		target = want.after[bound.Table]
		for _, r := range found.Rows {
			changes[int(r[0].Int())] = nil
		}
	case *sql.Update:
		target = want.after[bound.Table]
		for _, r := range found.Rows {
			changes[int(r[0].Int())] = with(target.rows[r[0].Int()], bound.Columns, func(i int) types.Value { return r[1+i] })
		}
	}
	want.refused = want.after.replace(target, changes) != nil || !want.after.isValid()
	return want, nil
}

// runChange judges a change of the database that was last loaded.
func (f *Fuzzer) runChange(ctx context.Context, c *sqlgen.Case, want *expectation, config configuration) error {
	ctx, cancel := context.WithTimeout(ctx, generousTime)
	defer cancel()
	session := f.db.Session()
	if err := session.Exec(ctx, config.settings()); err != nil {
		return err
	}
	result, err := session.Query(ctx, c.Query())
	if err != nil {
		state := stateOf(err)
		violates := strings.HasPrefix(string(state), "23") || state == types.StringTooLong
		if want.refused && violates || mayFail(c, state) {
			return want.before.compare(f.db.Catalog())
		}
		return err
	}

	f.setup += c.Query() + ";\n"
	switch {
	case want.refused:
		return errors.New("the change breaks a constraint, and was carried out")
	case result.Written != want.written:
		return fmt.Errorf("%d rows were changed, not %d", result.Written, want.written)
	}
	return errors.Join(want.after.compare(f.db.Catalog()), f.attachHosted(ctx))
}
