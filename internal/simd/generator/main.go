// Command generator writes the assembly of package simd. It is a module of its own, so that avo is
// nobody else's dependency.
package main

import (
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// block is how many elements a kernel takes in each turn: as many as a word has flags.
const block = 64

func main() {
	ConstraintExpr("amd64,!purego")
	for _, write := range []func(){within, less, equal, members, compress, bloom, triples, widen, addScaled, combine, shift, sum, bounds, mix} {
		write()
	}
	Generate()
}

// isa writes one variant of a kernel: for AVX-512 or AVX2, and for elements of some bytes.
type isa struct {
	wide  bool
	width int
}

var (
	everyWidth = []int{1, 2, 4, 8}
	only32     = []int{4}
	only64     = []int{8}
)

// kernel declares a function whose last parameter picks among its variants, as simd.variantFor numbers them.
func kernel(name, params, results string, widths []int, body func(isa)) {
	TEXT(name, NOSPLIT, fmt.Sprintf("func(%s, variant int) %s", params, results))
	Pragma("noescape")
	label := func(i isa) string {
		return fmt.Sprintf("avx%d_int%d", map[bool]int{false: 2, true: 512}[i.wide], 8*i.width)
	}
	var variants []isa
	chosen := argument("variant")
	for level, wide := range []bool{false, true} {
		for _, width := range widths {
			variants = append(variants, isa{wide, width})
			CMPQ(chosen, U8(16*(level+1)+width))
			JEQ(LabelRef(label(isa{wide, width})))
		}
	}
	UD2()
	for _, i := range variants {
		Label(label(i))
		body(i)
		VZEROUPPER()
		RET()
	}
}

func argument(name string) reg.Register { return Load(Param(name), GP64()) }

// stream is memory that a loop moves through, by some bytes for each block.
type stream struct {
	Mem
	step int
}

func streamOf(name string, step int) stream { return stream{Mem{Base: argument(name)}, step} }

var labels int

func newLabel(name string) string {
	labels++
	return fmt.Sprint(name, labels)
}

// eachBlock repeats body as often as the parameter blocks says, which is at least once.
func eachBlock(body func(), streams ...stream) { repeat(1, body, streams) }

// repeat is eachBlock for a body that takes several turns over a block.
func repeat(turns int, body func(), streams []stream) {
	left, top := argument("blocks"), newLabel("loop")
	if turns > 1 {
		IMUL3Q(U8(turns), left, left)
	}
	Label(top)
	body()
	for _, s := range streams {
		ADDQ(U32(s.step/turns), s.Base)
	}
	DECQ(left)
	JNZ(LabelRef(top))
}

func pointers(names ...string) string { return strings.Join(names, ", ") + " *byte, blocks int" }
