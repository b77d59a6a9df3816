// Package join has the joins. Each reads one input, the build side, into memory behind an index, and
// streams the other, the probe side, past it. They differ only in that index, and share the logic of
// the kinds of join.
//
// # An example
//
// An inner hash join on k has these build rows, and is then given one batch of probe rows:
//
//		build row  0   1   2   3        probe row  0   1   2
//		k          12  10  12  15       k          12  11  15
//
//	 1. Build. The rows are collected into one batch, with only the keys and the columns that are read later.
//	 2. Index. The keys span just 10 to 15, so tuning.JoinTable picks a dense index: a bitmap of the keys,
//	    in which a key's rank picks the head of its chain. Sparse keys would get a hash table of heads.
//	    Either way, next links the rows that share a key.
//
//		bitmap  101001 (10, 12, 15)     heads  10: 1   12: 2   15: 3     next  2 -> 0
//
//	 3. Publish. The bitmap is also the runtime filter for the scans below the probe side, which may drop
//	    the row with 11 before it gets here.
//	 4. Probe. Each worker has a prober. It finds the rows whose key is in the index, with their heads:
//	    (0, 2) and (2, 3). Following the chains gives the candidate pairs (0, 2), (0, 0) and (2, 3).
//	 5. The residual, if any, is tested on the pairs, and those that pass go to the operator above. They
//	    are two lists of row numbers: a column is copied only when something reads it.
//
// A join that preserves the probe side pads or decides each probe row as it goes by. One that preserves
// the build side records an outcome for each build row, and gives those rows once the probe side has ended.
package join
