// Package callcheck compares calls of every function, operator and cast with a real PostgreSQL.
//
// The calls come from the table of functions, so a new one is covered without a word here. Each is
// made on constants, on columns, which go through the kernels, and as the SQL that its plan prints.
package callcheck

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/riffle/riffle"
	rifflesql "github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// Report is what a run found.
type Report struct {
	// Verdicts counts the calls by how they compared.
	Verdicts map[Verdict]int
	// Examples holds the first few calls of each verdict but Same, for each function or operator.
	Examples map[Verdict]map[string][]string
}

func (r *Report) add(verdict Verdict, family, format string, args ...any) {
	const mostExamples = 6
	r.Verdicts[verdict]++
	if r.Examples[verdict] == nil {
		r.Examples[verdict] = map[string][]string{}
	}
	if examples := r.Examples[verdict]; verdict != Same && len(examples[family]) < mostExamples {
		examples[family] = append(examples[family], fmt.Sprintf(format, args...))
	}
}

type checker struct {
	ctx      context.Context
	db       *riffle.DB
	postgres *sql.Conn
	random   *rand.Rand
	report   *Report
}

// Run makes at least that many calls, of the functions and operators whose names contain only.
func Run(ctx context.Context, db *riffle.DB, postgres *sql.Conn, seed uint64, calls int, only string) (*Report, error) {
	if _, err := postgres.ExecContext(ctx, attemptFunction); err != nil {
		return nil, err
	}
	c := &checker{ctx, db.Session(), postgres, rand.New(rand.NewPCG(seed, 0)), &Report{map[Verdict]int{}, map[Verdict]map[string][]string{}}}
	families := slices.Concat(syntaxFamilies(), functionFamilies(db.Catalog().Functions()))
	families = slices.DeleteFunc(families, func(f family) bool { return !strings.Contains(f.name, only) })
	for turn, made := 0, 0; made < calls; turn++ {
		t := c.newTrial(families[turn%len(families)])
		if err := c.run(t); err != nil {
			return nil, err
		}
		made += len(t.rows)
	}
	return c.report, nil
}

// trial is some calls of one form, in one time zone.
type trial struct {
	form
	family, zone string
	// rows holds the operands of each call. A constant one is the same in all.
	rows     [][]string
	constant []bool
}

func (c *checker) newTrial(f family) *trial {
	const rows = 8
	t := &trial{form: c.pickForm(f), family: f.name, zone: oneOf(c.random, append(zones[:len(zones):len(zones)], "UTC", "UTC")), rows: make([][]string, rows)}
	for position, arg := range t.args {
		constant := arg.name == "" || position > 0 && !t.aggregate && c.random.IntN(2) == 0
		t.constant = append(t.constant, constant)
		texts, operand := vocabularyFor(c.random, f.name, position), ""
		for row := range t.rows {
			if row == 0 || !constant {
				operand = c.operand(arg, t.impliedType(position), texts, t.aggregate)
			}
			t.rows[row] = append(t.rows[row], operand)
		}
	}
	if !slices.Contains(t.constant, false) {
		t.rows = t.rows[:1]
	}
	return t
}

// pickForm most often takes a form that Riffle accepts, with its arguments' own types.
func (c *checker) pickForm(f family) form {
	picked := oneOf(c.random, f.forms)
	if picked.params != nil && c.random.IntN(3) > 0 {
		picked.args = slices.Clone(picked.args)
		for i, param := range picked.params {
			if param != types.Unknown && param.Opaque == nil {
				picked.args[i] = argType{param.String(), param}
			}
			if param == types.Int64 && c.random.IntN(4) > 0 {
				picked.args[i] = argType{"integer", types.Int32}
			}
		}
	}
	for attempts := 200 * min(c.random.IntN(10), 1); picked.params == nil && attempts > 0 && !c.binds(picked); attempts-- {
		picked = oneOf(c.random, f.forms)
	}
	return picked
}

func (c *checker) binds(f form) bool {
	nulls := make([]string, len(f.args))
	for i, arg := range f.args {
		nulls[i] = cast("NULL", arg)
	}
	_, err := rifflesql.BindQuery("SELECT "+f.fill(nulls), c.db.Catalog())
	return err == nil
}

// impliedType is the type that a bare literal is likely to take.
func (t *trial) impliedType(position int) types.Type {
	if t.params != nil {
		return t.params[position]
	}
	return t.args[(position+1)%len(t.args)].of
}

func cast(text string, to argType) string {
	if to.name == "" {
		return text
	}
	return "CAST(" + text + " AS " + to.name + ")"
}

// operand writes a value that its type holds.
func (c *checker) operand(arg argType, implied types.Type, texts vocabulary, summed bool) string {
	t := arg.of
	if t == types.Unknown {
		t = implied
	}
	for c.random.IntN(25) > 0 {
		if t == types.Text || t == types.Unknown {
			return cast(quote(texts(c.random)), arg)
		}
		text := draw(c.random, t)
		value, err := types.Parse(text, t)
		if size := math.Abs(value.Float()); err != nil || summed && t.IsFloat() && size > 1e6 && size <= math.MaxFloat64 {
			continue // a sum of floats that lie so far apart depends on their order
		}
		if arg.name == "" && t.IsExact() && c.random.IntN(2) == 0 {
			return "(" + text + ")"
		}
		return cast(quote(text), arg)
	}
	return cast("NULL", arg)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// onColumns writes a query that makes the calls of some rows on a table of their operands.
func (t *trial) onColumns(rows [][]string) string {
	operands, names, tuples := slices.Clone(rows[0]), []string{"n"}, make([]string, len(rows))
	for n, row := range rows {
		tuples[n] = fmt.Sprint("(", n)
		for i, operand := range row {
			if !t.constant[i] {
				tuples[n] += ", " + operand
			}
		}
		tuples[n] += ")"
	}
	for i := range operands {
		if !t.constant[i] {
			operands[i] = fmt.Sprint("c", i)
			names = append(names, operands[i])
		}
	}
	query := fmt.Sprintf("SELECT %s FROM (VALUES %s) AS t (%s)", t.fill(operands), strings.Join(tuples, ", "), strings.Join(names, ", "))
	if t.aggregate {
		return query
	}
	return query + " ORDER BY n"
}

// queries returns one for each call. An aggregate's each take one more row.
func (t *trial) queries() []string {
	queries := make([]string, len(t.rows))
	for i, row := range t.rows {
		queries[i] = "SELECT " + t.fill(row)
		if t.aggregate {
			queries[i] = t.onColumns(t.rows[:i+1])
		}
	}
	return queries
}

func (c *checker) run(t *trial) error {
	if err := c.db.Set("timezone", t.zone); err != nil {
		return err
	}
	queries := t.queries()
	theirs, err := askPostgres(c.ctx, c.postgres, t.zone, queries)
	if err != nil {
		return err
	}
	var agreed []int
	for i, query := range queries {
		ours := c.ask(query)[0]
		verdict := judge(query, ours, theirs[i])
		c.report.add(verdict, t.family, "in %s: %s\n\tRiffle:     %s\n\tPostgreSQL: %s", t.zone, query, ours, theirs[i])
		if verdict == Same && ours.state == "" {
			agreed = append(agreed, i)
		}
	}
	if len(agreed) == 0 {
		return nil
	}
	if !t.aggregate {
		c.checkKernel(t, agreed, theirs)
	}
	return c.checkSpelling(t, queries[agreed[0]], theirs[agreed[0]])
}

// checkKernel makes the calls that succeeded again, all at once.
func (c *checker) checkKernel(t *trial, agreed []int, theirs []outcome) {
	var rows [][]string
	for _, i := range agreed {
		rows = append(rows, t.rows[i])
	}
	query := t.onColumns(rows)
	for n, ours := range c.ask(query) {
		if want := theirs[agreed[n]]; judge(query, ours, want) == Differs {
			c.report.add(Differs, t.family, "in %s, row %d of %s\n\tRiffle:     %s\n\tPostgreSQL: %s", t.zone, n, query, ours, want)
			return
		}
	}
}

// checkSpelling gives PostgreSQL the SQL that Riffle prints for a call, in a session with another zone.
func (c *checker) checkSpelling(t *trial, query string, want outcome) error {
	bound, err := rifflesql.BindQuery(query, c.db.Catalog())
	if err != nil {
		return err
	}
	printed, err := rifflesql.PostgreSQL.Format(bound.Plan, bound.Plan.Root)
	if failure, ok := errors.AsType[*types.Error](err); ok && failure.State == types.FeatureNotSupported {
		c.report.add(Unprintable, t.family, "%s\n\t%v", query, err)
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", query, err)
	}
	got, err := askPostgres(c.ctx, c.postgres, "Asia/Tehran", []string{printed})
	if err == nil && !sameValue(got[0], want) {
		c.report.add(Differs, t.family, "in %s: %s\n\tprinted as %s\n\tgives:      %s\n\tPostgreSQL: %s", t.zone, query, printed, got[0], want)
	}
	return err
}

// ask returns the outcome of each row, or the one error.
func (c *checker) ask(query string) (outcomes []outcome) {
	result, err := c.db.Query(c.ctx, query)
	if failure, ok := errors.AsType[*types.Error](err); ok {
		return []outcome{{state: string(failure.State), text: failure.Message}}
	}
	for row := range result.Rows() {
		outcomes = append(outcomes, outcome{text: row[0].String(), null: row[0].IsNull(), typeName: postgresName(result.Types[0])})
	}
	return outcomes
}
