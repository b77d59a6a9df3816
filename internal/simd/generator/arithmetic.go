package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachWide visits the parameter values a register at a time, widened to 64 bits.
func (i isa) eachWide(visit func(x reg.VecVirtual), others ...stream) {
	values := streamOf("values", block*i.width)
	repeat(block/i.as(8).lanes(), func() { visit(i.loadAs(8, values.Mem)) }, append(others, values))
}

func widen() {
	kernel("widen", pointers("values", "out"), "", everyWidth, func(i isa) {
		out := streamOf("out", block*8)
		i.eachWide(func(x reg.VecVirtual) { i.move(x, out.Mem) }, out)
	})
}

func addScaled() {
	kernel("addScaled", pointers("values", "out")+", lo int64, factor uint64", "", everyWidth, func(i isa) {
		out, lo, factor := streamOf("out", block*8), i.as(8).broadcast(argument("lo")), i.as(8).broadcast(argument("factor"))
		i.eachWide(func(x reg.VecVirtual) {
			i.move(i.apply(VPADDQ, out.Mem, i.multiply(i.apply(VPSUBQ, lo, x), factor)), out.Mem)
		}, out)
	})
}

// combine writes the kernels for out = left op values, where left has 64 bits.
func combine() {
	write := func(name string, op func(i isa, a, b Op) reg.VecVirtual) {
		kernel(name, pointers("left", "values", "out"), "", everyWidth, func(i isa) {
			left, out := streamOf("left", block*8), streamOf("out", block*8)
			i.eachWide(func(x reg.VecVirtual) { i.move(op(i, i.load(left.Mem), x), out.Mem) }, left, out)
		})
	}
	write("add", func(i isa, a, b Op) reg.VecVirtual { return i.apply(VPADDQ, b, a) })
	write("subtract", func(i isa, a, b Op) reg.VecVirtual { return i.apply(VPSUBQ, b, a) })
	write("multiply", isa.multiply)
}

func shift() {
	kernel("shift", pointers("values", "out")+", by int", "", only32, func(i isa) {
		values, out, by := streamOf("values", block*4), streamOf("out", block*4), i.broadcast(argument("by"))
		eachBlock(func() {
			for offset := 0; offset < block*4; offset += i.bytes() {
				i.move(i.apply(VPADDD, values.Offset(offset), by), out.Offset(offset))
			}
		}, values, out)
	})
}

// sum adds to a total for each lane.
func sum() {
	kernel("sum", pointers("values", "totals"), "", everyWidth, func(i isa) {
		totals := i.load(Mem{Base: argument("totals")})
		i.eachWide(func(x reg.VecVirtual) { VPADDQ(x, totals, totals) })
		i.move(totals, Mem{Base: argument("totals")})
	})
}

// bounds updates a least and a greatest value for each lane.
func bounds() {
	kernel("bounds", pointers("values", "least", "greatest"), "", everyWidth, func(i isa) {
		least, greatest := i.load(Mem{Base: argument("least")}), i.load(Mem{Base: argument("greatest")})
		i.eachWide(func(x reg.VecVirtual) {
			if i.wide {
				VPMINSQ(x, least, least)
				VPMAXSQ(x, greatest, greatest)
				return
			}
			VPBLENDVB(i.as(8).greater(least, x), x, least, least)
			VPBLENDVB(i.as(8).greater(x, greatest), x, greatest, greatest)
		})
		i.move(least, Mem{Base: argument("least")})
		i.move(greatest, Mem{Base: argument("greatest")})
	})
}

// mix is simd.Mix of each hash plus its value.
func mix() {
	kernel("mix", pointers("values", "hashes")+", factor uint64", "", only64, func(i isa) {
		hashes, factor := streamOf("hashes", block*8), i.broadcast(argument("factor"))
		fold := func(x Op) reg.VecVirtual { return i.xor(x, i.high(x, 32)) }
		i.eachWide(func(x reg.VecVirtual) {
			x = i.apply(VPADDQ, hashes.Mem, x)
			i.move(fold(i.multiply(fold(i.multiply(fold(x), factor)), factor)), hashes.Mem)
		}, hashes)
	})
}
