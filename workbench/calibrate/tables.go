package calibrate

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// The trials read a table f of facts, whose rows refer at random to those of the dimensions d0 to
// d4, and in order to those of o. Each key is there in several forms, which lead the engine to its
// several kinds of table: k is dense, s is spread over 32 bits and w over 60, t is text, and hi with
// lo is k in two parts. In every table u is uniform below 1000, and v1 to v3 are values.

// shrinks says how many times smaller than f each dimension is. The largest is far beyond the caches.
var shrinks = [...]int{2048, 128, 16, 4, 1}

// textual lists the dimensions that have t, hi and lo.
var textual = [...]int{1, 2, 3}

const (
	runLength = 4
	loValues  = 16
)

// table is a table in the making.
type table struct {
	name    string
	rows    int
	random  *rand.Rand
	defined []string
	columns []*vector.Vector
}

func (t *table) ints(name string, value func(row int) int64) {
	values := make([]int64, t.rows)
	for row := range values {
		values[row] = value(row)
	}
	t.defined, t.columns = append(t.defined, name+" bigint NOT NULL"), append(t.columns, vector.FromInts(types.Int64, values, nil))
}

func (t *table) texts(name, prefix string, number func(row int) int64) {
	offsets, text := make([]int, 1, t.rows+1), []byte{}
	for row := range t.rows {
		text = strconv.AppendInt(append(text, prefix...), number(row), 10)
		offsets = append(offsets, len(text))
	}
	t.defined, t.columns = append(t.defined, name+" text NOT NULL"), append(t.columns, vector.FromOffsets(types.Text, offsets, text, nil))
}

// keys adds the forms of a key to dimension d, which has size rows.
func (t *table) keys(suffix string, d, size int, keys []int64) {
	t.ints("k"+suffix, func(row int) int64 { return keys[row] })
	t.ints("s"+suffix, func(row int) int64 { return keys[row] * ((1<<32 - 1) / int64(size)) })
	t.ints("w"+suffix, func(row int) int64 { return keys[row] * (1 << 60 / int64(size)) })
	if d >= textual[0] && d <= textual[len(textual)-1] {
		t.texts("t"+suffix, "customer#", func(row int) int64 { return keys[row] })
		t.ints("hi"+suffix, func(row int) int64 { return keys[row] / loValues })
		t.ints("lo"+suffix, func(row int) int64 { return keys[row] % loValues })
	}
}

func (t *table) load(ctx context.Context, db *riffle.DB, constraint string) error {
	below := func(limit int64) func(int) int64 { return func(int) int64 { return t.random.Int64N(limit) } }
	t.ints("u", below(1000))
	for _, name := range []string{"v1", "v2", "v3"} {
		t.ints(name, below(1_000_000))
	}
	t.texts("note", "a remark of some length, ", below(1<<30))
	if err := db.Exec(ctx, fmt.Sprintf("CREATE TABLE %s (%s%s)", t.name, strings.Join(t.defined, ", "), constraint)); err != nil {
		return err
	}
	return db.Update(ctx, func(tx *storage.Tx) error { return tx.Insert(t.name, t.columns) })
}

func makeTables(ctx context.Context, db *riffle.DB, rows int) error {
	const keyed = ", PRIMARY KEY (k)"
	random := rand.New(rand.NewPCG(1, 0))
	facts := &table{name: "f", rows: rows, random: random}
	for d, shrink := range shrinks {
		dimension := &table{name: "d" + strconv.Itoa(d), rows: rows / shrink, random: random}
		dimension.keys("", d, dimension.rows, shuffled(random, dimension.rows))
		if err := dimension.load(ctx, db, keyed); err != nil {
			return err
		}
		keys := make([]int64, rows)
		for row := range keys {
			keys[row] = random.Int64N(int64(dimension.rows))
		}
		facts.keys(strconv.Itoa(d), d, dimension.rows, keys)
	}
	ordered := &table{name: "o", rows: rows / runLength, random: random}
	ordered.ints("k", func(row int) int64 { return int64(row) })
	ordered.ints("w", func(row int) int64 { return int64(row) << 32 })
	facts.ints("ko", func(row int) int64 { return int64(row / runLength) })
	facts.ints("wo", func(row int) int64 { return int64(row/runLength) << 32 })
	if err := ordered.load(ctx, db, keyed); err != nil {
		return err
	}
	if err := facts.load(ctx, db, ""); err != nil {
		return err
	}
	return db.Exec(ctx, "CREATE TABLE tiny AS SELECT k, u, v1 FROM d0 WHERE k < 8")
}

func shuffled(random *rand.Rand, n int) []int64 {
	keys := make([]int64, n)
	for i, key := range random.Perm(n) {
		keys[i] = int64(key)
	}
	return keys
}
