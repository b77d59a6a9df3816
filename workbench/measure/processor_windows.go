package measure

import (
	"syscall"
	"time"
)

// ProcessorTime is the Clock of the time that all of the process's threads have run for.
func ProcessorTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	process, _ := syscall.GetCurrentProcess()                               // a constant
	_ = syscall.GetProcessTimes(process, &created, &exited, &kernel, &user) // it fails only for wrong arguments
	ticks := func(t syscall.Filetime) int64 { return int64(t.HighDateTime)<<32 | int64(t.LowDateTime) }
	return time.Duration(ticks(kernel)+ticks(user)) * 100 * time.Nanosecond
}

// ProcessorTick is the shortest time that ProcessorTime measures well: Windows counts in steps of 16 ms.
const ProcessorTick = 100 * time.Millisecond
