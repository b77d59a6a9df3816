package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// flagBlocks writes a word to the parameter flags for each block, with the bits of the parameter flip inverted.
func (i isa) flagBlocks(test func(element int) reg.Register, inputs ...stream) {
	flags, flip := streamOf("flags", 8), argument("flip")
	eachBlock(func() {
		word := i.word(test)
		XORQ(flip, word)
		MOVQ(word, flags.Mem)
	}, append(inputs, flags)...)
}

func within() {
	kernel("flagOutside", pointers("values", "flags")+", lo, hi int64, flip uint64", "", everyWidth, func(i isa) {
		values, lo, hi := streamOf("values", block*i.width), i.broadcast(argument("lo")), i.broadcast(argument("hi"))
		i.flagBlocks(func(element int) reg.Register {
			x := i.load(values.Offset(element * i.width))
			return i.either(i.greater(lo, x), i.greater(x, hi))
		}, values)
	})
}

func less()  { pairwise("flagLess", func(i isa, a, b Op) reg.Register { return i.greater(b, a) }) }
func equal() { pairwise("flagEqual", isa.same) }

func pairwise(name string, test func(i isa, a, b Op) reg.Register) {
	kernel(name, pointers("a", "b", "flags")+", flip uint64", "", everyWidth, func(i isa) {
		a, b := streamOf("a", block*i.width), streamOf("b", block*i.width)
		i.flagBlocks(func(element int) reg.Register {
			return test(i, i.load(a.Offset(element*i.width)), i.load(b.Offset(element*i.width)))
		}, a, b)
	})
}

// members tests bit value-lo of words, where that is at most last. Both kernels work on 32 bits.
// The first takes words to have 2,048 bits, which AVX-512 holds in four registers.
func members() {
	bitTest("flagFewMembers", func(i isa, words Mem) func(key, inside reg.Register) Op {
		if !i.wide {
			return i.gatherer(words)
		}
		var quarters [4]Op
		for at := range quarters {
			quarters[at] = i.load(words.Offset(64 * at))
		}
		half := i.constant(1023)
		return func(key, inside reg.Register) Op {
			low, high := i.apply(VPSRLD, U8(5), key), i.apply(VPSRLD, U8(5), key)
			VPERMI2D(quarters[1], quarters[0], low)
			VPERMI2D(quarters[3], quarters[2], high)
			VMOVDQA32(high, i.greater(key, half), low)
			return i.apply(func(ops ...Op) { VMOVDQA32_Z(ops[0], ops[1], ops[2]) }, low, inside)
		}
	})
	bitTest("flagMembers", isa.gatherer)
}

// gatherer returns what loads the 32 bits around each key that is inside, and zeros for the others.
func (i isa) gatherer(words Mem) func(key, inside reg.Register) Op {
	zero := i.constant(0)
	return func(key, inside reg.Register) Op {
		out, from, skip := i.apply(binary(i.move), zero), words.Idx(i.apply(VPSRLD, U8(5), key), 4), newLabel("skip")
		// A gather takes its time even when it loads nothing, as it often would from sorted values.
		i.byLevel(binary(VPTEST), binary(KORTESTW))(inside, inside)
		JZ(LabelRef(skip))
		if i.wide {
			VPGATHERDD(from, inside, out)
		} else {
			VPGATHERDD(inside, from, out)
			keepApart(out, inside, from.Index)
		}
		keepApart(out, from.Index)
		Label(skip)
		return out
	}
}

// keepApart stops avo from giving a gather's result the register of its index or mask, which is illegal.
func keepApart(registers ...reg.Register) {
	Instruction(&ir.Instruction{Opcode: "NOP", Inputs: func() (ops []Op) {
		for _, r := range registers {
			ops = append(ops, r)
		}
		return ops
	}()})
}

func bitTest(name string, fetcher func(i isa, words Mem) func(key, inside reg.Register) Op) {
	kernel(name, pointers("values", "words", "flags")+", lo, last int64, flip uint64", "", everyWidth[:3], func(narrow isa) {
		i := narrow.as(4)
		values, fetch := streamOf("values", block*narrow.width), fetcher(i, Mem{Base: argument("words")})
		lo, last, one, within := i.broadcast(argument("lo")), i.broadcast(argument("last")), i.constant(1), i.constant(31)
		i.flagBlocks(func(element int) reg.Register {
			key := i.apply(VPSUBD, lo, narrow.loadAs(4, values.Offset(element*narrow.width)))
			around := fetch(key, i.same(key, i.apply(VPMINUD, key, last)))
			return i.same(i.and(i.apply(VPSRLVD, i.and(key, within), around), one), one)
		}, values)
	})
}

// compress writes the flagged rows to out, and whole registers at that. Positions has, for each
// byte of flags, the positions of its set bits.
func compress() {
	kernel("compress", pointers("rows", "flags", "positions", "out"), "int", only32, func(i isa) {
		rows, flags, positions, n := streamOf("rows", block*4), streamOf("flags", 8), argument("positions"), GP64()
		out := Mem{Base: argument("out"), Index: n, Scale: 4}
		XORQ(n, n)
		eachBlock(func() {
			for element := 0; element < block; element += i.lanes() {
				part, kept := GP64(), i.load(rows.Offset(4*element))
				i.byLevel(binary(MOVBQZX), binary(MOVWQZX))(flags.Offset(element/8), part)
				if mask := K(); i.wide {
					KMOVW(part.As32(), mask)
					VPCOMPRESSD(kept, mask, kept)
				} else {
					SHLQ(U8(5), part)
					kept = i.apply(VPERMD, kept, i.load(Mem{Base: positions, Index: part, Scale: 1}))
				}
				i.move(kept, out)
				POPCNTQ(part, part)
				ADDQ(part, n)
			}
		}, rows, flags)
		Store(n, ReturnIndex(0))
	})
}

// bloom tests the bits that simd.BloomBits picks, in word hash&last.
func bloom() {
	kernel("flagBloom", pointers("hashes", "words", "flags")+", last, flip uint64", "", only64, func(i isa) {
		hashes, words := streamOf("hashes", block*8), Mem{Base: argument("words")}
		last, one, within, zero := i.broadcast(argument("last")), i.constant(1), i.constant(63), i.constant(0)
		i.flagBlocks(func(element int) reg.Register {
			hash := i.load(hashes.Offset(8 * element))
			word, all, from := i.apply(binary(i.move), zero), i.same(zero, zero), words.Idx(i.and(hash, last), 8)
			if i.wide {
				VPGATHERQQ(from, all, word)
			} else {
				VPGATHERQQ(all, from, word)
				keepApart(word, all, from.Index)
			}
			keepApart(word, from.Index)
			found := one
			for _, shift := range []int{58, 52, 46} {
				found = i.and(found, i.apply(VPSRLVQ, i.and(i.high(hash, shift), within), word))
			}
			return i.same(found, one)
		}, hashes)
	})
}

// triples finds the first block of text with a position p at which text[p], text[p+middle] and
// text[p+last] are a, b and c. It returns the block's offset and flags, which are 0 if there is none.
func triples() {
	kernel("findTriples", pointers("text")+", middle, last, a, b, c int", "(offset int, flags uint64)", everyWidth[:1], func(i isa) {
		text, done, word := streamOf("text", block), newLabel("done"), GP64()
		places := []Mem{text.Mem, text.Idx(argument("middle"), 1), text.Idx(argument("last"), 1)}
		wanted := []Op{i.broadcast(argument("a")), i.broadcast(argument("b")), i.broadcast(argument("c"))}
		zero := i.constant(0)
		eachBlock(func() {
			MOVQ(i.word(func(element int) reg.Register {
				differs := func(at int) Op { return i.xor(places[at].Offset(element), wanted[at]) }
				return i.same(i.or(i.or(differs(0), differs(1)), differs(2)), zero)
			}), word)
			TESTQ(word, word)
			JNZ(LabelRef(done))
		}, text)
		Label(done)
		SUBQ(argument("text"), text.Base)
		Store(text.Base, ReturnIndex(0))
		Store(word, ReturnIndex(1))
	})
}
