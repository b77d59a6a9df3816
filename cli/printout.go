package cli

import (
	"context"
	"iter"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine"
)

// heldBytes is how much of a result is read before any of it is printed. One that is no larger prints
// whole or not at all, and as a table whose columns fit every row.
const heldBytes = 16 << 20

// printout is the rows of a statement, on their way to be printed.
type printout struct {
	*riffle.Cursor
	held []engine.Chunk
	// printed counts the rows that next has given.
	printed int
}

func newPrintout(cursor *riffle.Cursor) *printout {
	p := &printout{Cursor: cursor}
	for bytes := 0; bytes < heldBytes; {
		chunk, more := cursor.NextChunk()
		if !more {
			break
		}
		p.held, bytes = append(p.held, chunk), bytes+chunk.Rows
		for _, column := range chunk.Columns {
			bytes += column.Size()
		}
	}
	return p
}

func (p *printout) next() (chunk engine.Chunk, more bool) {
	if len(p.held) == 0 {
		chunk, more = p.NextChunk()
	} else {
		chunk, more = p.held[0], true
		p.held[0], p.held = engine.Chunk{}, p.held[1:]
	}
	p.printed += chunk.Rows
	return chunk, more
}

// rowsOf yields the rows of some chunks until ctx ends. The slice that it yields is reused.
func (p *printout) rowsOf(ctx context.Context, chunks iter.Seq[engine.Chunk]) iter.Seq[row] {
	return func(yield func(row) bool) {
		values := make(row, len(p.Columns))
		for chunk := range chunks {
			for i := range chunk.Rows {
				for j, column := range chunk.Columns {
					values[j] = p.TimeZone().Localize(p.Types[j].Printable(column.Value(i)))
				}
				if ctx.Err() != nil || !yield(values) {
					return
				}
			}
		}
	}
}

// rows uses up the rows.
func (p *printout) rows(ctx context.Context) iter.Seq[row] {
	return p.rowsOf(ctx, func(yield func(engine.Chunk) bool) {
		for chunk, more := p.next(); more && yield(chunk); {
			chunk, more = p.next()
		}
	})
}
