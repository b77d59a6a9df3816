package pool

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

func TestContainerLimit(t *testing.T) {
	limit := func(files ...string) int64 {
		root := fstest.MapFS{}
		for ; len(files) > 0; files = files[2:] {
			root[files[0]] = &fstest.MapFile{Data: []byte(files[1] + "\n")}
		}
		return containerLimit(root)
	}
	assert.EqualValues(t, 1000, limit("proc/self/cgroup", "0::/a/b", "sys/fs/cgroup/a/b/memory.max", "max", "sys/fs/cgroup/a/memory.max", "1000"))
	assert.EqualValues(t, 2000, limit("proc/self/cgroup", "5:cpu:/x\n4:memory:/docker/1", "sys/fs/cgroup/memory/memory.limit_in_bytes", "2000"))
	assert.Greater(t, limit(), int64(1<<50))
	assert.Positive(t, DefaultLimit())
}
