package join

import (
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/vector"
)

// index leads from a key to the chain of build rows that have it.
type index struct {
	// next holds 1 + the row after each one in its chain, or 0. It is nil when no chain has a second row.
	next      []int32
	newFinder func() finder
	// members is the set of values, if the index has one integer key and is dense.
	members *bitmap
	// rows gives the build row for each of the index's own, if it has only some.
	rows []int32
}

// finder returns those of n rows whose keys are in the index and, if asked, the first row of each one's chain.
// The caller may change heads, but not rows. A finder serves one goroutine.
type finder func(columns []*vector.Vector, n int, wantHeads bool) (rows, heads []int32)

// buildKeys is the keys of the build rows, from which an index is made.
type buildKeys struct {
	x       *exec.Context
	account *exec.Account
	keys    []*vector.Vector
	rows    int
	// nullsMatch tells, for each key, whether to index the rows in which it is NULL.
	nullsMatch []bool
	// keysOnly is set when no chain will be walked, so that each key need be stored only once.
	keysOnly bool
	// serial keeps the work on the calling goroutine.
	serial bool
	// probes guesses how many rows will be looked up, here or by scans.
	probes float64
}

// piece is a batch of the keys.
type piece struct {
	start, n int
	keys     []*vector.Vector
	// live lists the rows to index, counting from start.
	live []int32

	slices []vector.Buffer
	spare  []int32
	words  []uint64
	hasher keys.Hasher
}

func (s *buildKeys) shared() bool {
	return !s.serial && s.x.Threads > 1 && s.rows > s.x.MorselRows(s.rows)
}

func (s *buildKeys) each(visit func(p *piece)) error {
	pieces := exec.NewLocal(s.x, func() *piece {
		return &piece{keys: make([]*vector.Vector, len(s.keys)), slices: make([]vector.Buffer, len(s.keys))}
	})
	run := func(worker int, _ int64, start, end int) error {
		p := pieces.Get(worker)
		p.start, p.n, p.live, p.spare = start, end-start, vector.Sequence(end-start), vector.Resize(p.spare, end-start)
		for i, v := range s.keys {
			p.keys[i] = p.slices[i].Slice(v, start, end)
			if !s.nullsMatch[i] {
				p.live = vector.SelectNotNull(p.keys[i], p.live, p.spare)
			}
		}
		visit(p)
		return nil
	}
	if s.shared() {
		return s.x.EachBatch(s.rows, run)
	}
	for start := 0; start < s.rows; start += s.x.BatchRows() {
		if err := s.x.Check(); err != nil {
			return err
		}
		_ = run(0, 0, start, min(start+s.x.BatchRows(), s.rows))
	}
	return nil
}

func (p *piece) pack(frame *keys.Frame) []uint64 {
	p.words = vector.Resize(p.words, p.n)
	frame.Pack(p.keys, p.words)
	return p.words
}

// allocate returns n zeros, once the account has room for them.
func allocate[T int32 | uint64](account *exec.Account, n, width int) ([]T, error) {
	if err := account.Grow(n * width); err != nil {
		return nil, err
	}
	return make([]T, n), nil
}

func (s *buildKeys) index() (*index, error) {
	if len(s.keys) == 0 {
		return s.crossIndex()
	}
	frame := keys.NewProbeFrame(s.keys)
	if s.table(frame) == tuning.Dense {
		return s.denseIndex(frame)
	}
	return s.hashIndex(frame)
}

// crossIndex has all the rows in one chain, in order.
func (s *buildKeys) crossIndex() (*index, error) {
	next, err := allocate[int32](s.account, s.rows, 4)
	if err != nil {
		return nil, err
	}
	for row := range s.rows - 1 {
		next[row] = int32(row + 2)
	}
	if s.rows < 2 {
		next = nil
	}
	return &index{next: next, newFinder: func() finder {
		var heads []int32
		return func(_ []*vector.Vector, n int, _ bool) ([]int32, []int32) {
			if s.rows == 0 {
				return nil, nil
			}
			heads = vector.Resize(heads, n)
			clear(heads)
			return vector.Sequence(n), heads
		}
	}}, nil
}

// Find returns the build row that equals each of n rows, all of which must have one. It serves one goroutine.
type Find func(columns []*vector.Vector, n int) []int32

// NewLookup indexes distinct rows, in which NULL equals NULL, for about that many probes.
func NewLookup(x *exec.Context, account *exec.Account, columns []*vector.Vector, rows, probes int) (func() Find, error) {
	s := buildKeys{x: x, account: account, keys: columns, rows: rows, nullsMatch: slices.Repeat([]bool{true}, len(columns)), probes: float64(probes)}
	built, err := s.index()
	return func() Find {
		find := built.newFinder()
		return func(columns []*vector.Vector, n int) []int32 {
			_, heads := find(columns, n, true)
			return heads
		}
	}, err
}
