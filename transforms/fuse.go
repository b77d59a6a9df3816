package transforms

import "github.com/riffle/riffle/transforms/internal/fuse"

func aggregatesIn(join rel) int { return fuse.Aggregates.Of(join) }
