//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func detect() instructions {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasPOPCNT:
		return plain
	case x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL:
		return avx512
	}
	return avx2
}
