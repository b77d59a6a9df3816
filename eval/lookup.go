package eval

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// lookup finds rows among constants of their type, for IN and for a CASE that tests one scalar for equality.
type lookup struct {
	of types.Type
	// slots is a hash table of the constants that have a word, or are strings. Those of any other type are in sorted.
	slots  []slot
	shift  int
	texts  []string
	sorted []placed
	// unsure has the constants where values that differ may share a word.
	unsure []types.Value

	buffer vector.Buffer
	keys   []int64
}

// slot holds a word or the hash of a string, and 1 + the position of its constant, or 0.
type slot struct {
	key int64
	at  int32
}

type placed struct {
	value types.Value
	at    int32
}

// newLookup skips NULLs. Of equal constants, the first counts.
func newLookup(t types.Type, constants []types.Value, pace *pacer) *lookup {
	l := &lookup{of: t}
	isText := vector.EncodingOf(t) == vector.Extents && t.Kind != types.KindCollated
	isWord := t.IsFloat() || vector.EncodingOf(t) == vector.Int64 &&
		!slices.ContainsFunc(constants, func(v types.Value) bool { return !v.Number().Digits.IsInt64() })
	if t == types.Numeric || t == types.Interval {
		l.unsure = constants
	} else if !isText && !isWord {
		l.sort(constants, pace)
		return l
	}
	// A sparse table makes a miss, which is the usual outcome, one predictable probe.
	size := bits.Len(uint(len(constants))) + 1
	size = max(size, min(size+3, 14))
	l.slots, l.shift = make([]slot, 1<<size), 64-size
	if isText {
		l.texts = make([]string, len(constants))
	}
	for i := 0; i < len(constants) && pace.spend(0); i++ {
		v, key := constants[i], constants[i].Int()
		switch {
		case v.IsNull():
			continue
		case isText:
			l.texts[i], key = v.Text(), int64(vector.HashText(v.Text()))
		case t.IsFloat() || t == types.Numeric:
			key = types.OrderedFloat(v.Float())
		case t == types.Interval:
			key = v.Span().Length().Int64()
		}
		s := l.probe(key, v.Text())
		if s.at != 0 && l.unsure != nil && t.Compare(v, constants[s.at-1]) != 0 {
			l.slots = nil
			l.sort(constants, pace)
			return l
		} else if s.at == 0 {
			*s = slot{key, int32(i + 1)}
		}
	}
	return l
}

func (l *lookup) sort(constants []types.Value, pace *pacer) {
	for i, v := range constants {
		if !v.IsNull() {
			l.sorted = append(l.sorted, placed{v, int32(i)})
		}
	}
	slices.SortFunc(l.sorted, func(a, b placed) int {
		if !pace.spend(0) {
			return 0
		}
		return cmp.Or(l.of.Compare(a.value, b.value), cmp.Compare(a.at, b.at))
	})
}

func (l *lookup) home(key int64) int {
	const golden = 0x9e3779b97f4a7c15
	return int(uint64(key) * golden >> (l.shift & 63))
}

// probe returns the slot of a key, or the empty one where it belongs.
func (l *lookup) probe(key int64, text string) *slot {
	for i := l.home(key); ; i = (i + 1) & (len(l.slots) - 1) {
		if s := &l.slots[i]; s.at == 0 || s.key == key && (l.texts == nil || l.texts[s.at-1] == text) {
			return s
		}
	}
}

// find gives each of some rows the position of its constant, or -1. That of a NULL row is arbitrary.
func (l *lookup) find(v *vector.Vector, rows, positions []int32) []int32 {
	positions = vector.Resize(positions, len(rows))
	switch {
	case l.slots == nil:
		for i, row := range rows {
			positions[i] = l.search(v.Value(int(row)))
		}
	case l.texts != nil:
		v = l.buffer.Decode(v)
		extents, bytes := vector.Data[vector.Extent](v), v.Bytes()
		for i, row := range rows {
			text := extents[row].In(bytes)
			positions[i] = l.probe(int64(vector.HashText(text)), text).at - 1
		}
	default:
		keys := l.words(v)
		for i, row := range rows {
			positions[i] = l.probe(keys[row], "").at - 1
		}
		for i := 0; i < len(rows) && (l.unsure != nil || v.Encoding() == vector.Int128); i++ {
			if positions[i] >= 0 && !l.confirms(v, int(rows[i]), positions[i]) {
				positions[i] = -1
			}
		}
	}
	return positions
}

func (l *lookup) confirms(v *vector.Vector, row int, position int32) bool {
	if l.unsure == nil {
		return v.Digits(row).IsInt64()
	}
	return !v.IsNull(row) && l.of.Compare(v.Value(row), l.unsure[position]) == 0
}

func (l *lookup) words(v *vector.Vector) []int64 {
	if v.Encoding().IsInt() {
		return l.buffer.Ints(v)
	}
	l.keys = vector.Resize(l.keys, v.Len())
	switch v.Encoding() {
	case vector.Int128:
		for i, digits := range vector.Data[types.Int128](v) {
			l.keys[i] = digits.Int64()
		}
	case vector.Spans:
		for i, span := range vector.Data[types.Span](v) {
			l.keys[i] = span.Length().Int64()
		}
	default:
		for i, x := range l.buffer.Floats(v) {
			l.keys[i] = types.OrderedFloat(x)
		}
	}
	return l.keys
}

func (l *lookup) search(v types.Value) int32 {
	if v.IsNull() {
		return -1
	}
	i, found := slices.BinarySearchFunc(l.sorted, v, func(p placed, v types.Value) int { return l.of.Compare(p.value, v) })
	if !found {
		return -1
	}
	return l.sorted[i].at
}
