// Package equiv searches for a small database on which two queries differ. Finding none is no proof
// that they are equivalent. docs/equiv.md has the details.
//
// The search keeps, for each thing that a plan can be seen to do, the database whose rows got
// furthest through both plans (archive.go, watch.go). It changes those databases at random
// (mutate.go), by solving a comparison that a row met (solve.go), and by copying rows (clone.go, grow.go).
// A database counts only if each query has one right result on it (verdict.go).
package equiv

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/internal/tiny"
)

// DefaultEffort is the Effort of a search that names none. It takes a few seconds.
const DefaultEffort = 20_000

// Query is the text of one query, and what errors and reports call it, such as its file's name.
type Query struct{ Name, SQL string }

// Options steer a search. The zero value is ready.
type Options struct {
	// Effort is about how many small databases to try. A large one counts as several.
	Effort int
	// Seed picks the databases. The same seed gives the same result, unless a query reads the clock.
	Seed uint64
}

// Result is the outcome of a search.
type Result struct {
	// Tried counts the databases. Compared counts those on which each query had one right result, and
	// WithRows those of them on which a query gave a row.
	Tried, Compared, WithRows int
	// Counterexample is nil if the search found no difference.
	Counterexample *Counterexample
}

// Counterexample is a database on which the queries differ.
type Counterexample struct {
	// Setup is SQL that creates and fills the tables.
	Setup string
	// Script is Setup, and then each query with its result in a comment.
	Script string
	// Rows holds each query's result.
	Rows [2][][]types.Value
}

// String returns the counterexample's script, or else says how little finding none means.
func (r Result) String() string {
	if r.Counterexample != nil {
		return r.Counterexample.Script
	}
	text := fmt.Sprintf("No difference found on %d databases. This is not a proof that the queries are equivalent.\n", r.Compared)
	if skipped := r.Tried - r.Compared; skipped > 0 {
		text += fmt.Sprintf("On %d more, a query failed, took too long, or had several right results, as with ties or random().\n", skipped)
	}
	switch {
	case r.Compared == 0:
		text += "Nothing was compared.\n"
	case r.WithRows == 0:
		text += "Neither query gave a row on any that was compared, so this says very little.\n"
	}
	return text
}

// Check searches for a database with the tables, keys and views of a catalog on which two queries
// differ. It does not read the catalog's rows. A difference is a Result, not an error.
func Check(ctx context.Context, tables catalog.Catalog, a, b Query, options Options) (result Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result, err = Result{}, types.Errorf(types.InternalError, "comparing the queries failed: %v", cause)
		}
	}()
	if options.Effort < 0 {
		return Result{}, types.Errorf(types.InvalidParameter, "the effort cannot be negative")
	}
	a.Name = cmp.Or(a.Name, "query A")
	b.Name = cmp.Or(b.Name, "query B")

	db := tiny.New(tables, tiny.Options{})
	now := types.NewTimestampTZ(time.Now().Truncate(time.Second).UnixMicro())
	var queries [2]*query
	for i, given := range []Query{a, b} {
		queries[i], err = prepare(ctx, given, db, now)
		if err != nil {
			return Result{}, fmt.Errorf("%s: %w", given.Name, err)
		}
	}

	s := newSearch(ctx, db, queries, options.Seed)
	found := s.run(cmp.Or(options.Effort, DefaultEffort))
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if found != nil {
		s.result.Counterexample = describe(db, queries, found, now)
	}
	return s.result, nil
}

func describe(db *tiny.Database, queries [2]*query, found *difference, now types.Value) *Counterexample {
	uses := slices.Concat(queries[0].uses, queries[1].uses)
	slices.Sort(uses)
	example := &Counterexample{Setup: db.Script(slices.Compact(uses))}

	var script strings.Builder
	script.WriteString(tiny.Comment(fmt.Sprintf("On this database, %s and %s give %s.", queries[0].Name, queries[1].Name, found.what)))
	if queries[0].readsNow || queries[1].readsNow {
		script.WriteString(tiny.Comment("The results are those at " + now.String() + "."))
	}
	script.WriteString(example.Setup)
	for i, q := range queries {
		example.Rows[i] = found.answers[i].rows()
		script.WriteString("\n" + q.statement())
		script.WriteString(tiny.ResultComment(q.Name, example.Rows[i]))
	}
	example.Script = script.String()
	return example
}
