// Package pin names a plan by a string from which another process can make that very plan.
//
// A pin holds no operators. It holds all that estimates and costs decided in the search that found
// the plan: the figures that rules read, the enumerator's orders, the steps of the search, and the
// members that were chosen. Given those, the same rules build the same memo. So a pin can lead only
// to a plan that the rules make, and never changes a result.
package pin

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/riffle/riffle/search"
)

// Pin is a decoded pin.
type Pin struct {
	// Statement is a digest of the query, its tables' schemas and the rules. Plan is one of the plan.
	Statement, Plan uint64
	// DisabledRules and CrossProducts are the settings that rules see.
	DisabledRules []string
	CrossProducts bool
	Tape          Tape
	Replay        search.Replay
}

const (
	prefix = "v1."
	// mostBytes bounds a pin once it is decompressed.
	mostBytes = 16 << 20
)

var (
	encoding   = base64.RawURLEncoding.Strict()
	errDamaged = errors.New("it is damaged or cut short")
)

// String encodes the pin, without spaces or parentheses.
func (p *Pin) String() string { return pack(p.encode()) }

func (p *Pin) encode() (w writer) {
	w.word(p.Statement)
	w.word(p.Plan)
	w.text(strings.Join(p.DisabledRules, ","))
	w.flag(p.CrossProducts)

	// Rules read a few figures many times.
	places := map[uint64]int{}
	w.number(len(p.Tape.Figures))
	for _, figure := range p.Tape.Figures {
		bits := math.Float64bits(figure)
		place, known := places[bits]
		w.number(place)
		if !known {
			places[bits] = len(places) + 1
			w.word(bits)
		}
	}
	w.numbers(p.Tape.Orders)
	w.number(len(p.Replay.Steps))
	for _, step := range p.Replay.Steps {
		w.number(int(step.Kind))
		w.number(step.Group)
		w.number(step.Member)
		w.number(step.Work)
	}
	w.numbers(p.Replay.Choices)
	return w
}

func pack(data []byte) string {
	var packed bytes.Buffer
	compressor := zlib.NewWriter(&packed)
	// Writing to memory does not fail.
	_, _ = compressor.Write(data)
	_ = compressor.Close()
	return prefix + encoding.EncodeToString(packed.Bytes())
}

// Parse decodes a pin. Its error completes a sentence about the pin.
func Parse(text string) (*Pin, error) {
	body, ok := strings.CutPrefix(text, prefix)
	if !ok {
		return nil, fmt.Errorf("it does not start with %q, as a pin of this version does", prefix)
	}
	r, err := unpack(body)
	if err != nil {
		return nil, errDamaged
	}
	p := &Pin{Statement: r.word(), Plan: r.word()}
	p.DisabledRules = strings.FieldsFunc(r.text(), func(c rune) bool { return c == ',' })
	p.CrossProducts = r.number() != 0

	var distinct []float64
	for range r.length() {
		place := r.number()
		if place == 0 {
			distinct = append(distinct, math.Float64frombits(r.word()))
			place = len(distinct)
		}
		if place > len(distinct) {
			return nil, errDamaged
		}
		p.Tape.Figures = append(p.Tape.Figures, distinct[place-1])
	}
	p.Tape.Orders = r.numbers()
	for range r.length() {
		p.Replay.Steps = append(p.Replay.Steps, search.Step{Kind: search.StepKind(r.number()), Group: r.number(), Member: r.number(), Work: r.number()})
	}
	p.Replay.Choices = r.numbers()
	if r.failed || len(r.rest) > 0 {
		return nil, errDamaged
	}
	return p, nil
}

func unpack(text string) (*reader, error) {
	packed, err := encoding.DecodeString(text)
	if err != nil {
		return nil, err
	}
	source := bytes.NewReader(packed)
	decompressor, err := zlib.NewReader(source)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(decompressor, mostBytes))
	return &reader{rest: data, failed: source.Len() > 0}, err
}

type writer []byte

func (w *writer) word(bits uint64) { *w = binary.LittleEndian.AppendUint64(*w, bits) }
func (w *writer) number(n int)     { *w = binary.AppendUvarint(*w, uint64(n)) }

func (w *writer) flag(set bool) {
	if set {
		w.number(1)
	} else {
		w.number(0)
	}
}

func (w *writer) text(s string) {
	w.number(len(s))
	*w = append(*w, s...)
}

func (w *writer) numbers(list []int) {
	w.number(len(list))
	for _, n := range list {
		w.number(n)
	}
}

// reader gives zeros once it has failed.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) take(n int) []byte {
	if n > len(r.rest) {
		r.rest, r.failed = nil, true
		return make([]byte, n)
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) word() uint64 { return binary.LittleEndian.Uint64(r.take(8)) }
func (r *reader) text() string { return string(r.take(r.length())) }

func (r *reader) number() int {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 || n > math.MaxInt32 {
		r.rest, r.failed = nil, true
		return 0
	}
	r.rest = r.rest[size:]
	return int(n)
}

// length reads the number of items in a list, each of which takes a byte at least.
func (r *reader) length() int {
	n := r.number()
	if n > len(r.rest) {
		r.rest, r.failed = nil, true
		return 0
	}
	return n
}

func (r *reader) numbers() (list []int) {
	for range r.length() {
		list = append(list, r.number())
	}
	return list
}
