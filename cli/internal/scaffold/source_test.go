package scaffold

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSourceOfTheRunningProgram(t *testing.T) {
	here, err := Running()
	require.NoError(t, err)
	assert.FileExists(t, filepath.Join(here.Checkout, "riffle.go"))

	const unpushed = "v0.0.0-20260101000000-0123456789ab"
	for _, test := range []struct {
		built   debug.Module
		builtIn string
		want    Source
	}{
		{debug.Module{Version: "v1.2.3", Sum: "h1:x"}, here.Checkout, Source{Version: "v1.2.3"}},
		{debug.Module{Version: unpushed}, here.Checkout, here},
		{debug.Module{Version: "v1.2.3"}, t.TempDir(), Source{Version: "v1.2.3"}},
		{debug.Module{Version: unpushed + "+dirty"}, t.TempDir(), Source{}},
		{debug.Module{Version: "v0.0.0", Replace: &debug.Module{}}, t.TempDir(), Source{}},
	} {
		got, err := sourceOf(test.built, test.builtIn)
		assert.Equal(t, test.want, got)
		assert.Equal(t, test.want == Source{}, err != nil)
	}
}

func TestWrite(t *testing.T) {
	pack := Pack{Dir: filepath.Join(t.TempDir(), "my rules"), Riffle: Source{Version: "v1.2.3"}}
	require.NoError(t, pack.Write())
	mod, err := os.ReadFile(filepath.Join(pack.Dir, "go.mod"))
	require.NoError(t, err)
	assert.Contains(t, string(mod), "module example.com/my-rules\n")
	assert.Contains(t, string(mod), riffleModule+" v1.2.3\n")
	assert.NotContains(t, string(mod), "replace")

	assert.ErrorContains(t, pack.Write(), "new or empty")
	assert.ErrorContains(t, Pack{Dir: t.TempDir(), Module: "a b"}.Write(), "not a module's path")
	_, err = Checkout(pack.Dir)
	assert.ErrorContains(t, err, "not a checkout of Riffle")
}
