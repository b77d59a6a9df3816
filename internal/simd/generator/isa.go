package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type instruction func(...Op)

func binary(f func(a, b Op)) instruction     { return func(ops ...Op) { f(ops[0], ops[1]) } }
func ternary(f func(a, b, c Op)) instruction { return func(ops ...Op) { f(ops[0], ops[1], ops[2]) } }

// bytes returns the size of a register.
func (i isa) bytes() int {
	if i.wide {
		return 64
	}
	return 32
}

func (i isa) lanes() int { return i.bytes() / i.width }

// as returns the same instruction set, for elements of another width.
func (i isa) as(width int) isa { return isa{i.wide, width} }

func (i isa) register() reg.VecVirtual {
	if i.wide {
		return ZMM()
	}
	return YMM()
}

// byWidth picks among the forms of an instruction for elements of 1, 2, 4 and 8 bytes.
func (i isa) byWidth(forms ...instruction) instruction { return forms[bits.Len(uint(i.width))-1] }

func (i isa) byLevel(avx2, avx512 instruction) instruction {
	if i.wide {
		return avx512
	}
	return avx2
}

// apply returns a new register with the result of an instruction.
func (i isa) apply(f instruction, operands ...Op) reg.VecVirtual {
	out := i.register()
	f(append(operands, out)...)
	return out
}

func (i isa) move(from, to Op)                 { i.byLevel(binary(VMOVDQU), VMOVDQU64)(from, to) }
func (i isa) load(from Mem) reg.VecVirtual     { return i.apply(binary(i.move), from) }
func (i isa) and(a, b Op) reg.VecVirtual       { return i.apply(i.byLevel(ternary(VPAND), VPANDQ), a, b) }
func (i isa) or(a, b Op) reg.VecVirtual        { return i.apply(i.byLevel(ternary(VPOR), VPORQ), a, b) }
func (i isa) xor(a, b Op) reg.VecVirtual       { return i.apply(i.byLevel(ternary(VPXOR), VPXORQ), a, b) }
func (i isa) high(x Op, by int) reg.VecVirtual { return i.apply(VPSRLQ, U8(by), x) }

func (i isa) broadcast(from reg.Register) reg.VecVirtual {
	low := XMM()
	VMOVQ(from, low)
	return i.apply(i.byWidth(VPBROADCASTB, VPBROADCASTW, VPBROADCASTD, VPBROADCASTQ), low)
}

func (i isa) constant(x uint64) reg.VecVirtual {
	r := GP64()
	MOVQ(U64(x), r)
	return i.broadcast(r)
}

// loadAs loads as many elements as fill a register at another width, and extends their signs.
func (i isa) loadAs(width int, from Mem) reg.VecVirtual {
	switch width {
	case i.width:
		return i.load(from)
	case 4:
		return i.apply(i.byWidth(VPMOVSXBD, VPMOVSXWD), from)
	}
	return i.apply(i.byWidth(VPMOVSXBQ, VPMOVSXWQ, VPMOVSXDQ), from)
}

// multiply gives the low 64 bits of each product. AVX2 has to put them together from halves.
func (i isa) multiply(a, b Op) reg.VecVirtual {
	if i.wide {
		return i.apply(VPMULLQ, a, b)
	}
	crossed := i.apply(VPADDQ, i.apply(VPMULUDQ, i.high(a, 32), b), i.apply(VPMULUDQ, a, i.high(b, 32)))
	return i.apply(VPADDQ, i.apply(VPSLLQ, U8(32), crossed), i.apply(VPMULUDQ, a, b))
}

// A mask has a flag for each lane: a mask register under AVX-512, and a vector of all ones or zeros under AVX2.
func (i isa) mask() reg.Register {
	if i.wide {
		return K()
	}
	return YMM()
}

func (i isa) greater(a, b Op) reg.Register {
	mask := i.mask()
	i.byWidth(VPCMPGTB, VPCMPGTW, VPCMPGTD, VPCMPGTQ)(b, a, mask)
	return mask
}

func (i isa) same(a, b Op) reg.Register {
	mask := i.mask()
	i.byWidth(VPCMPEQB, VPCMPEQW, VPCMPEQD, VPCMPEQQ)(b, a, mask)
	return mask
}

func (i isa) either(a, b reg.Register) reg.Register {
	mask := i.mask()
	i.byLevel(ternary(VPOR), ternary(KORQ))(a, b, mask)
	return mask
}

// flags returns a mask as the low bits of a word.
func (i isa) flags(mask reg.Register) reg.GPVirtual {
	word := GP64()
	switch {
	case i.wide:
		KMOVQ(mask, word)
	case i.width == 2:
		const evenQuarters = 0b1000
		packed := i.apply(VPERMQ, U8(evenQuarters), i.apply(VPACKSSWB, mask, mask))
		VPMOVMSKB(packed.AsX(), word.As32())
	default:
		i.byWidth(binary(VPMOVMSKB), nil, binary(VMOVMSKPS), binary(VMOVMSKPD))(mask, word.As32())
	}
	return word
}

// word returns the flags of a block. Test gives the mask of the lanes from an element on.
func (i isa) word(test func(element int) reg.Register) reg.GPVirtual {
	word := i.flags(test(0))
	for element := i.lanes(); element < block; element += i.lanes() {
		part := i.flags(test(element))
		SHLQ(U8(element), part)
		ORQ(part, word)
	}
	return word
}
