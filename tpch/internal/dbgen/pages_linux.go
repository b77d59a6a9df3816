package dbgen

import "syscall"

// preferHugePages saves page faults while the pool is written, and TLB misses while it is read at random.
func preferHugePages(memory []byte) {
	// It is only advice, which a kernel may refuse.
	_ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE)
}
