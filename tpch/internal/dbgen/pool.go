package dbgen

import (
	"context"

	"github.com/riffle/riffle/internal/parallel"
)

const (
	poolSize = 300 << 20
	// stagingSize is how much text is written in the cache before it is copied to the pool.
	stagingSize = 32 << 10
)

// checkpoint is the start of a sentence in the pool, and the state of the pool's stream there.
type checkpoint struct {
	offset int
	random stream
}

// checkpoints lets the pool be written in parallel, though it comes from one stream. The first is the
// stream's seed, and a test checks that each leads to the next.
var checkpoints = [...]checkpoint{
	{0, 933588178}, {9830424, 1925335473}, {19660810, 563391851}, {29491204, 2096013216},
	{39321619, 374858592}, {49152080, 138671338}, {58982448, 1037153816}, {68812820, 1524107},
	{78643223, 123793686}, {88473607, 1628772256}, {98304011, 181171974}, {108134421, 764823328},
	{117964817, 1062410537}, {127795221, 1546339090}, {137625648, 652432975}, {147456075, 2144846129},
	{157286442, 400078567}, {167116822, 1027504690}, {176947229, 46453828}, {186777602, 1724970504},
	{196608019, 1105413057}, {206438492, 1689164023}, {216268868, 1956087994}, {226099227, 1380217445},
	{235929648, 1407925218}, {245760024, 75277368}, {255590452, 1660456561}, {265420831, 569786304},
	{275251227, 42055684}, {285081613, 1039810711}, {294912013, 2013011059}, {304742424, 788345060},
}

// newPool writes the text of which every comment is a slice.
func newPool(ctx context.Context, threads int) ([]byte, error) {
	pool := make([]byte, poolSize)
	preferHugePages(pool)
	return pool, parallel.Each(ctx, threads, len(checkpoints), func(i int) error {
		end := poolSize
		if i+1 < len(checkpoints) {
			end = checkpoints[i+1].offset
		}
		writeSentences(pool[checkpoints[i].offset:end], checkpoints[i].random)
		return nil
	})
}

// writeSentences fills text, and returns the stream as it is after the last sentence.
func writeSentences(text []byte, random stream) stream {
	w := newWriter(random, stagingSize)
	for len(text) > 0 {
		for w.end = 0; w.end < min(stagingSize, len(text)); {
			w.sentence()
		}
		text = text[copy(text, w.buffer[:w.end]):]
	}
	return w.random
}
