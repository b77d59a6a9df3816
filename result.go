package riffle

import (
	"iter"
	"slices"
	"time"

	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Result is what a statement gave. It is complete, holds no resource, and never changes.
type Result struct {
	// Command is the kind of statement, such as "SELECT" or "CREATE TABLE".
	Command string
	// Columns and Types describe the rows. They are empty for a statement that gives none.
	Columns []string
	Types   []types.Type
	// Written counts the rows that INSERT, CREATE TABLE AS or COPY wrote.
	Written int
	// Plan is the physical plan of a query or an EXPLAIN.
	Plan *operators.Plan
	// Reoptimizations are the changes made to it as it ran. They count in ExecTime.
	Reoptimizations []physical.Reoptimization
	// Warnings name the hints that the plan does not follow, each with the reason, and what may surprise in a file that was read.
	Warnings []string
	// PlanTime runs from the text to the physical plan, and ExecTime from there to the last row.
	PlanTime, ExecTime time.Duration

	chunks []engine.Chunk
	zone   *types.Zone
}

// Len returns the number of rows.
func (r *Result) Len() int { return (&engine.Result{Chunks: r.chunks}).Len() }

// TimeZone returns the zone in which the session shows instants.
func (r *Result) TimeZone() *types.Zone { return r.zone }

// Chunks yields the rows in order, as runs of column vectors.
func (r *Result) Chunks() iter.Seq[engine.Chunk] { return slices.Values(r.chunks) }

// Rows yields the rows in order. The slice that it yields is reused. An instant prints in the session's time zone,
// and a value of a type that its host formats is text.
func (r *Result) Rows() iter.Seq[[]types.Value] {
	return func(yield func([]types.Value) bool) {
		row := make([]types.Value, len(r.Columns))
		for _, chunk := range r.chunks {
			for i := range chunk.Rows {
				for j, column := range chunk.Columns {
					row[j] = r.zone.Localize(r.Types[j].Printable(column.Value(i)))
				}
				if !yield(row) {
					return
				}
			}
		}
	}
}

// Values returns all the rows.
func (r *Result) Values() [][]types.Value {
	rows := (&engine.Result{Chunks: r.chunks}).Values()
	for i, t := range r.Types {
		if t == types.TimestampTZ || t.Opaque != nil {
			for _, row := range rows {
				row[i] = r.zone.Localize(t.Printable(row[i]))
			}
		}
	}
	return rows
}

// textResult returns a result made of columns of text.
func textResult(command string, names []string, columns ...[]string) *Result {
	chunk := engine.Chunk{Rows: len(columns[0])}
	for _, column := range columns {
		chunk.Columns = append(chunk.Columns, vector.FromStrings(types.Text, column, nil))
	}
	return &Result{Command: command, Columns: names, Types: slices.Repeat([]types.Type{types.Text}, len(names)), chunks: []engine.Chunk{chunk}}
}
