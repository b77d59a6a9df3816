//go:build !unix && !windows

package measure

import "time"

// ProcessorTime is elapsed time on a platform that does not account for the processor's.
func ProcessorTime() time.Duration { return time.Duration(time.Now().UnixNano()) }

// ProcessorTick is the shortest time that ProcessorTime measures well.
const ProcessorTick = 10 * time.Millisecond
