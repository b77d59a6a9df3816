package trial

import (
	"math/rand/v2"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
	"github.com/riffle/riffle/workbench/internal/tiny"
)

// An operator may go wrong where a batch ends. Small batches show that for the batches that it takes.
// Those that it fills itself hold vector.BatchRows rows whatever the engine's options, so they take large tables.

const (
	// A table of pastOneBatch rows fills a batch, and two of pastOneBatchPaired do when they are joined.
	pastOneBatch, pastOneBatchPaired = vector.BatchRows + 50, 100
	// A database of more than mostSmallRows is a large one, and gets largeSteps to be evaluated and largeShrinks to be shrunk.
	mostSmallRows, largeSteps, largeShrinks = 60, 400_000, 120
	// packRounds is how often the large tables are drawn for a plan with a pack's operator, which no other test runs.
	packRounds = 6
)

// batchSize returns the most rows in one of the engine's batches. 0 stands for the usual number.
func (t trial) batchSize() int {
	if t.wholeBatches {
		return 0
	}
	return int(t.prices % 4)
}

// sweepLarge runs each example's physical plan on large tables: each in turn, and then all of them.
func (c *checker) sweepLarge(seeds []entry) *Failure {
	c.source.Seed(c.Seed, 3)
	c.rows = rand.New(rand.NewPCG(c.Seed, 3))
	for _, e := range seeds {
		if e.first == nil || e.first.physical == nil || len(e.first.shapes) == 0 || c.Known != nil {
			continue
		}
		p := *e.first
		p.wholeBatches = true
		rounds := 1
		if c.hasPackOperator(p.physical.Root) {
			rounds = packRounds
		} else if c.skips() {
			continue
		}
		for range rounds {
			if failure := c.tryLarge(e, &p); failure != nil {
				return failure
			}
		}
	}
	return nil
}

func (c *checker) hasPackOperator(node *operators.PlanNode) bool {
	found := c.execution.Operators[node.Op.Def()] != nil
	for _, input := range node.Inputs {
		found = found || c.hasPackOperator(input)
	}
	return found
}

func (c *checker) tryLarge(e entry, p *planned) *Failure {
	x := c.compare(p)
	for i := 0; i <= len(p.db.Used) && c.ctx.Err() == nil; i++ {
		x.fillUntilRows()
		if i < len(p.db.Used) {
			p.db.Used[i].Enlarge(pastOneBatch, c.rows.IntN(3) == 0)
		} else {
			enlargeAll(p.db)
		}
		if failure := c.report(e, c.examine(p, true, 0)); failure != nil {
			return failure
		}
	}
	return nil
}

func enlargeAll(db *tiny.Database) {
	for _, t := range db.Used {
		t.Enlarge(pastOneBatchPaired, false)
	}
}

// fillUntilRows draws small databases until the query gives rows, so that their copies get through the plan too.
func (x *comparison) fillUntilRows() {
	const tries, size = 20, 4
	for range tries {
		x.db.Fill(x.rows, size, false)
		if got := x.oracle.evaluate(x.q, x.written); !got.failed() && len(got.Rows) > 1 {
			return
		}
	}
}
