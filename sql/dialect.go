package sql

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/unparse"
	"github.com/riffle/riffle/types"
)

// Dialect is a system whose SQL plans can be printed in. What it cannot express is an error with
// the state types.FeatureNotSupported. Printing may add columns and scalars to the plan's Query.
// A table with a method SourceName() []string is given that qualified name in SQL for PostgreSQL.
type Dialect string

// The dialects. Riffle reads what is printed for PostgreSQL.
const (
	PostgreSQL Dialect = "postgres"
	DuckDB     Dialect = "duckdb"
	Spark      Dialect = "spark"
)

// Dialects lists the dialects.
func Dialects() []Dialect { return []Dialect{PostgreSQL, DuckDB, Spark} }

func (d Dialect) internal() (unparse.Dialect, error) {
	i := slices.Index(Dialects(), d)
	if i < 0 {
		err := types.Errorf(types.InvalidParameter, "there is no dialect %q", string(d))
		err.Hint = "the dialects are postgres, duckdb and spark"
		return 0, err
	}
	return unparse.Dialect(i), nil
}

// Format prints a logical plan of q as one SELECT, and leaves the order of inner joins open: a block
// of them is a list in FROM, with its conditions in WHERE. The root may be any operator. Unless it is
// an Output, the SELECT gives all its columns, in the order of their ids.
func (d Dialect) Format(q *operators.Query, root *operators.Node) (string, error) {
	dialect, err := d.internal()
	if err != nil {
		return "", err
	}
	return unparse.Logical(q, root, dialect)
}

// FormatPlan prints a physical plan as one SELECT that spells out its joins, in their order, and its
// aggregates, in their places. Run it under SettingsFor. A rule pack's operator must be an operators.Shorthand.
// A join of that kind with a method BroadcastsRight() gets Spark's hint to broadcast its right input.
func (d Dialect) FormatPlan(plan *operators.Plan) (string, error) {
	dialect, err := d.internal()
	if err != nil {
		return "", err
	}
	return unparse.Physical(plan, dialect)
}

// FormatUnordered prints a physical plan as Format does a logical one. It leaves the order and the
// methods of the joins to the system, and so needs only NeededSettings.
func (d Dialect) FormatUnordered(plan *operators.Plan) (string, error) {
	dialect, err := d.internal()
	if err != nil {
		return "", err
	}
	return unparse.Unordered(plan, dialect)
}
