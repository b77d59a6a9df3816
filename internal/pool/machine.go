package pool

import (
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"

	machine "github.com/pbnjay/memory"
)

// machineShare leaves room for garbage, for stacks and for other processes.
const machineShare = 0.8

// DefaultLimit returns a share of the machine's or the container's memory, in whole megabytes.
var DefaultLimit = sync.OnceValue(func() int64 {
	available := containerLimit(os.DirFS("/"))
	if total := int64(machine.TotalMemory()); total > 0 {
		available = min(available, total)
	}
	return int64(float64(available)*machineShare) &^ (1<<20 - 1)
})

// containerLimit returns the least memory limit of the process's control groups and their ancestors.
func containerLimit(root fs.FS) int64 {
	limit := int64(math.MaxInt64 / 2)
	membership, _ := fs.ReadFile(root, "proc/self/cgroup") // only Linux has it
	for line := range strings.Lines(string(membership)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		mount, file := "sys/fs/cgroup", "memory.max"
		switch {
		case len(fields) < 3:
			continue
		case strings.Contains(fields[1], "memory"):
			mount, file = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		case fields[1] != "":
			continue
		}
		// A container may see its own group at the top, whatever the group's path.
		for group, top := path.Join("/", fields[2]), false; !top; group, top = path.Dir(group), group == "/" {
			text, _ := fs.ReadFile(root, path.Join(mount, group, file)) // a group need not have a limit
			if bytes, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
				limit = min(limit, bytes)
			}
		}
	}
	return limit
}
