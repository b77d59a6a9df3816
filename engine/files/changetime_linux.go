package files

import (
	"io/fs"
	"syscall"
)

// changeTime moves with every write, even where a program then puts the time of modification back.
func changeTime(info fs.FileInfo) int64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ctim.Nano()
	}
	return 0
}
