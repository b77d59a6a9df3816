package eval

import (
	"math"

	"github.com/riffle/riffle/internal/sift"
	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

func (sc *scope) perEntry(s, column *operators.Scalar) kernel {
	read, cache := sc.compile(column), newEntryCache(s, column, sc.in)
	var plain kernel
	var inner *scope
	var out vector.Buffer
	return func() (*vector.Vector, error) {
		v, err := read()
		if err != nil {
			return nil, err
		}
		if cache.takes(v, v.Len()) {
			cache.cover(v, v.Len())
			positions, err := cache.locate(v, sc.all())
			if err == nil {
				return out.Gather(cache.results.View(), positions), nil
			} else if !cache.tooLong {
				return nil, err
			}
		}
		if plain == nil {
			inner = &scope{in: sc.in, meter: sc.meter, plain: true}
			plain = inner.compile(s)
		}
		inner.start(sc.batch)
		return plain()
	}
}

// entrySelector tests a column by looking up each row's code.
type entrySelector struct {
	*entryCache
	want int64
	// passing has a bit for each of the first judged codes, if the cache's results are still source.
	passing []uint64
	judged  int
	source  *vector.Builder
	// changes lists the first codes that differ in passing from the one before.
	changes []int64
	out     []int32
}

func (sc *scope) selectPerEntry(s *operators.Scalar, want bool, column *operators.Scalar) selector {
	read := sc.compile(column)
	coded := &entrySelector{entryCache: newEntryCache(s, column, sc.in), want: int64(vector.Count(want))}
	var plain selector
	var inner *scope
	return func(rows []int32) ([]int32, error) {
		v, err := read()
		if err != nil {
			return nil, err
		}
		if coded.takes(v, len(rows)) {
			if passed, err := coded.selectRows(v, rows); !coded.tooLong {
				return passed, err
			}
		}
		if plain == nil {
			inner = &scope{in: sc.in, meter: sc.meter, plain: true}
			plain = inner.selector(s, want, false)
		}
		inner.start(sc.batch)
		return plain(rows)
	}
}

func (e *entrySelector) passes(position int32) bool {
	results := e.results.View()
	return !results.IsNull(int(position)) && results.Int(int(position)) == e.want
}

func (e *entrySelector) selectRows(v *vector.Vector, rows []int32) ([]int32, error) {
	e.out = vector.Resize(e.out, len(rows))
	if e.cover(v, len(rows)) && (v.Nulls() == nil || e.nullSlot != 0 && !e.passes(e.nullSlot-1)) {
		return vector.SelectNotNull(v, e.selectCovered(v, rows), e.out), nil
	}
	positions, err := e.locate(v, rows)
	n := 0
	for i, position := range positions {
		e.out[n] = rows[i]
		n += vector.Count(e.passes(position))
	}
	return e.out[:n], err
}

func (e *entrySelector) selectCovered(v *vector.Vector, rows []int32) []int32 {
	e.judge()
	if len(e.changes) > 2 {
		return sift.Members(v, simd.Bitmap{Words: e.passing, Lo: e.base}, math.MaxInt64, rows, e.out)
	}
	// The codes that differ from the first are one run, or there are none.
	run := simd.Range{Lo: 1, Outside: e.passing[0]&1 == 1}
	if len(e.changes) > 0 {
		run.Lo, run.Hi = e.base+e.changes[0], math.MaxInt64
	}
	if len(e.changes) > 1 {
		run.Hi = e.base + e.changes[1] - 1
	}
	return sift.Range(v, run, rows, e.out)
}

func (e *entrySelector) judge() {
	if e.source != e.results {
		e.source, e.passing, e.judged, e.changes = e.results, e.passing[:0], 0, e.changes[:0]
	}
	for ; e.judged < e.complete; e.judged++ {
		code := e.judged
		if code%64 == 0 {
			e.passing = append(e.passing, 0)
		}
		passes := e.passes(e.slots[code] - 1)
		e.passing[code/64] |= uint64(vector.Count(passes)) << (code % 64)
		if code > 0 && len(e.changes) <= 2 && passes != e.passes(e.slots[code-1]-1) {
			e.changes = append(e.changes, int64(code))
		}
	}
}
