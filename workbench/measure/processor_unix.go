//go:build unix

package measure

import (
	"syscall"
	"time"
)

// ProcessorTime is the Clock of the time that all of the process's threads have run for. Other
// programs on the machine change it far less than they do elapsed time.
func ProcessorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for wrong arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// ProcessorTick is the shortest time that ProcessorTime measures well.
const ProcessorTick = time.Millisecond
