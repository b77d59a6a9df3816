package wholefile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	require.NoError(t, os.Symlink(path, link))
	holds := func(wanted string) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, wanted, string(text))
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Len(t, entries, 2)
	}

	require.ErrorIs(t, Stream(link, func(out io.Writer) error {
		_, _ = io.WriteString(out, "half")
		return io.ErrShortWrite
	}), io.ErrShortWrite)
	holds("old")

	require.NoError(t, Write(link, []byte("new")))
	holds("new")
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())
}

func TestAnErrorNamesTheFileAskedFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent", "file")
	err := Write(path, nil)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.ErrorContains(t, err, path)
}

func TestOldFilesAreRespected(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o444))
	require.ErrorIs(t, Write(path, []byte("new")), fs.ErrPermission)

	require.NoError(t, os.Chmod(path, 0o644))
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	require.NoError(t, Write(fmt.Sprint("/dev/fd/", log.Fd()), []byte("er")))
	require.NoError(t, log.Close())
	text, _ := os.ReadFile(path)
	assert.Equal(t, "older", string(text))

	require.NoError(t, WritePrivate(path, nil))
	info, _ := os.Stat(path)
	assert.Equal(t, fs.FileMode(0o600), info.Mode().Perm())
}
