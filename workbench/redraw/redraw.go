// Package redraw gives a query other constants, drawn from the data, so that one workload makes
// training and test sets. Ranges keep their widths, and equal constants stay equal.
package redraw

import (
	"context"
	"errors"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/sql/outline"
	"github.com/riffle/riffle/types"
)

// Redrawer redraws queries on one database, whose rows must not change meanwhile. It serves one goroutine.
type Redrawer struct {
	db *riffle.DB
	// pools holds the values that have been read, by the query that read them.
	pools map[string]*pool
}

// New returns a Redrawer. Its own queries run under the default planner, whatever the database's settings.
func New(db *riffle.DB) (*Redrawer, error) {
	session := db.Session()
	err := errors.Join(session.Set("random_plan", "0"), session.Set("search_budget", "0"), session.Set("statement_timeout", "0"))
	for _, setting := range []string{"estimator", "cost_model", "disabled_rules", "hints"} {
		err = errors.Join(err, session.Set(setting, ""))
	}
	return &Redrawer{db: session, pools: map[string]*pool{}}, err
}

// Script redraws the constants that a script compares with columns. The result depends only on the script,
// the seed and the data. If the script holds only queries, it is run to see that it still gives rows.
// A script that does not parse is returned as it is.
func (r *Redrawer) Script(ctx context.Context, script string, seed uint64) (string, error) {
	constants, tables, readOnly := r.constantsOf(script)
	digest := fnv.New64a()
	digest.Write([]byte(script))
	d := &drawer{random: rand.New(rand.NewPCG(seed, digest.Sum64())), pools: map[domain]*pool{}}
	for _, c := range constants {
		p, err := r.poolOf(ctx, c.domain, tables)
		if err != nil {
			return "", err
		}
		d.pools[c.domain] = p
	}

	acceptable := func(edits) bool { return true }
	if readOnly && len(constants) > 0 {
		before := r.yield(ctx, script)
		acceptable = func(e edits) bool { return r.yield(ctx, e.apply(script)) >= before }
	}
	return d.choose(families(constants), acceptable).apply(script), context.Cause(ctx)
}

// constantsOf also returns the tables that a script names, and whether it holds only queries.
func (r *Redrawer) constantsOf(script string) (constants []constant, tables []catalog.Table, readOnly bool) {
	readOnly = true
	offset := 0
	for statement, err := range sql.Statements(script) {
		if err != nil {
			return nil, nil, false
		}
		parts, err := sql.Outline(statement.Text())
		if err != nil {
			return nil, nil, false
		}
		f := &finder{catalog: r.db.Catalog(), text: statement.Text(), aliases: map[string]catalog.Table{}, renamed: map[string]outline.Part{}}
		walk(parts, f.noteNames)
		walk(parts, f.noteTest)

		offset += strings.Index(script[offset:], f.text)
		for _, c := range f.constants {
			c.start += offset
			c.end += offset
			constants = append(constants, c)
		}
		offset += len(f.text)
		tables = append(tables, f.tables...)
		readOnly = readOnly && statement.IsQuery()
	}
	return constants, tables, readOnly
}

// yield is how much a script gives.
type yield uint8

const (
	fails yield = iota
	noRows
	// emptyTotals is rows of NULLs and zeros alone, as an aggregate of no rows gives.
	emptyTotals
	someRows
)

func (r *Redrawer) yield(ctx context.Context, script string) yield {
	most := noRows
	for result, err := range r.db.Run(ctx, script) {
		if err != nil {
			return fails
		}
		for row := range result.Rows() {
			most = max(most, emptyTotals)
			if slices.ContainsFunc(row, func(v types.Value) bool { return !v.IsNull() && v.String() != "0" }) {
				most = someRows
				break
			}
		}
	}
	return most
}

// Constants that go together in the data, such as a city and its state, often give no rows when all are redrawn at once.
const triesTogether, triesAlone = 3, 3

// choose redraws all the families if that is acceptable, and otherwise as many as it can, one by one.
func (d *drawer) choose(all []family, acceptable func(edits) bool) edits {
	for range triesTogether {
		drawn := edits{}
		for _, f := range all {
			drawn.set(f, d.draw(f))
		}
		if len(drawn) == 0 || acceptable(drawn) {
			return drawn
		}
	}

	kept := edits{}
	for _, i := range d.random.Perm(len(all)) {
		for range triesAlone {
			drawn := maps.Clone(kept)
			drawn.set(all[i], d.draw(all[i]))
			if len(drawn) > len(kept) && acceptable(drawn) {
				kept = drawn
				break
			}
		}
	}
	return kept
}

// edits holds new values for constants.
type edits map[constant]string

func (e edits) set(f family, values []string) {
	for i, value := range values {
		e[f[i]] = value
	}
}

func (e edits) apply(script string) string {
	var text strings.Builder
	at := 0
	for _, c := range slices.SortedFunc(maps.Keys(e), func(a, b constant) int { return a.start - b.start }) {
		text.WriteString(script[at:c.start])
		// A minus sign must not join the operator before it.
		if strings.HasPrefix(c.literal(e[c]), "-") && script[c.start-1] != ' ' {
			text.WriteByte(' ')
		}
		text.WriteString(c.literal(e[c]))
		at = c.end
	}
	return text.String() + script[at:]
}
