package offer

// The defaults of catalog.Access's limits.
const (
	DefaultBatchKeys   = 500
	DefaultConcurrency = 4
	DefaultCacheBytes  = 64 << 20
)
