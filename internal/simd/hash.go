package simd

const mixFactor = 0xd6e8feb86659fd93

// Mix adds a value to each hash, and spreads the bits of the sum over the whole word.
func Mix(hashes, values []uint64) {
	values = values[:len(hashes)]
	blocks := blocksIn(len(hashes))
	if blocks > 0 {
		mix(address(values), address(hashes), blocks, mixFactor, variantFor[uint64]())
	}
	for i := blocks * block; i < len(hashes); i++ {
		x := hashes[i] + values[i]
		x = (x ^ x>>32) * mixFactor
		x = (x ^ x>>32) * mixFactor
		hashes[i] = x ^ x>>32
	}
}

// BloomBits picks three bits of one word, so that a test is one load.
func BloomBits(hash uint64) uint64 { return 1<<(hash>>58) | 1<<(hash>>52%64) | 1<<(hash>>46%64) }

// SelectBloom selects the rows whose hashes, of which there is one for each, have their BloomBits in
// the word that their low bits pick. The words number a power of two.
func SelectBloom(words, hashes []uint64, rows, out []int32) []int32 {
	last, n := uint64(len(words[1:])), 0
	if blocks := blocksIn(len(rows)); blocks > 0 && len(rows) <= maxFlags {
		var f flags
		flagBloom(address(hashes[:len(rows)]), address(words), address(f[:]), blocks, last, 0, variantFor[uint64]())
		n, rows = f.compress(blocks, rows, out)
		hashes = hashes[blocks*block:]
	}
	for i, hash := range hashes[:len(rows)] {
		out[n] = rows[i]
		n += count(BloomBits(hash)&^words[hash&last] == 0)
	}
	return out[:n]
}
