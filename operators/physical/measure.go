package physical

import "time"

// Measure is what a run showed of one node of a plan, beside its rows.
type Measure struct {
	// Time adds up that of all threads in the node's own work, without its inputs'.
	Time time.Duration
	// Filters holds the ids of the runtime filters from above it that may have dropped rows below it.
	Filters []int
	// Spilled counts the bytes that it wrote to temporary files.
	Spilled int64
	// Stopped is set if an operator above did not need all its rows.
	Stopped bool
	// Replaced is set if another plan took over while it ran. KeptAs names the table as which that one read its rows.
	Replaced bool
	KeptAs   string
}
