package riffle

import "github.com/riffle/riffle/internal/pool"

// memoryLimit returns the limit for a statement that begins now. By default that is what the tables leave of the machine's share.
func (d *database) memoryLimit(settings Settings) int64 {
	if settings.MemoryLimit > 0 {
		return settings.MemoryLimit
	}
	const leastShare = 16
	limit := pool.DefaultLimit()
	if store := d.store.Load(); store != nil {
		limit = max(limit-store.Snapshot().Size(), limit/leastShare)
	}
	return limit
}
