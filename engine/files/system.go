package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/riffle/riffle/internal/stoppable"
)

// system is where files are read: an fs.FS, or if that is nil the operating system, with its own paths.
type system struct{ fs.FS }

func (s system) stat(path string) (fs.FileInfo, error) {
	if s.FS == nil {
		return os.Stat(path)
	}
	return fs.Stat(s.FS, inFS(path))
}

func inFS(name string) string { return path.Clean(filepath.ToSlash(name)) }

func (s system) readDir(path string) ([]fs.DirEntry, error) {
	if s.FS == nil {
		return os.ReadDir(path)
	}
	return fs.ReadDir(s.FS, inFS(path))
}

func (s system) open(path string) (fs.File, error) {
	if s.FS == nil {
		return os.Open(path)
	}
	return s.Open(inFS(path))
}

func (s system) readFile(ctx context.Context, path string) ([]byte, error) {
	if s.FS == nil {
		return stoppable.ReadFile(ctx, path)
	}
	return stoppable.Do(ctx, func() ([]byte, error) { return fs.ReadFile(s.FS, inFS(path)) })
}

// resolve returns the one path that all the ways to a folder share.
func (s system) resolve(path string) (string, error) {
	if s.FS != nil {
		return path, nil
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(target)
}

// unchanged reports whether a file is the same as it was. A pipe can be read only once, and so never changes.
func (s system) unchanged(before, now fs.FileInfo) bool {
	return !before.Mode().IsRegular() ||
		before.Size() == now.Size() && before.ModTime().Equal(now.ModTime()) && changeTime(before) == changeTime(now) && (s.FS != nil || os.SameFile(before, now))
}

// closedFile is opened for each read, since a table may have more files than a process may hold open.
// A read fails unless the file is then still as info describes it, so that no two versions are mixed.
type closedFile struct {
	system
	path string
	info fs.FileInfo
}

func (f closedFile) ReadAt(buffer []byte, offset int64) (n int, err error) {
	file, err := f.open(f.path)
	if err != nil {
		return 0, err
	}
	defer file.Close() //nolint:errcheck // The file is only read.
	n, err = readAt(file, buffer, offset)
	if now, failed := file.Stat(); failed != nil || !f.unchanged(f.info, now) {
		return 0, cmp.Or[error](failed, &fs.PathError{Path: f.path, Err: errChanged})
	}
	return n, err
}

var errChanged = errors.New("it changed while it was being read")

// readAt takes the quickest way that a file has to reach an offset.
func readAt(file fs.File, buffer []byte, offset int64) (n int, err error) {
	switch file := file.(type) {
	case io.ReaderAt:
		return file.ReadAt(buffer, offset)
	case io.Seeker:
		_, err = file.Seek(offset, io.SeekStart)
	default:
		_, err = io.CopyN(io.Discard, file, offset)
	}
	if err == nil {
		n, err = io.ReadFull(file, buffer)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}
