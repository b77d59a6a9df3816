// Package wholefile writes files that appear whole or not at all.
package wholefile

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/riffle/riffle/internal/stoppable"
)

// Write is Stream for content that is made already.
func Write(path string, content []byte) error {
	return save(context.Background(), path, false, writing(content))
}

// WritePrivate is Write for a file that only its owner may read.
func WritePrivate(path string, content []byte) error {
	return save(context.Background(), path, true, writing(content))
}

func writing(content []byte) func(io.Writer) error {
	return func(out io.Writer) error {
		_, err := out.Write(content)
		return err
	}
}

// Stream writes beside the path and then renames, so a failure leaves any old file as it was. It
// follows a link, keeps an old file's permissions, and refuses one that is read-only. It writes
// straight to a pipe, a device or an open descriptor such as /dev/stdout.
func Stream(path string, write func(io.Writer) error) error {
	return save(context.Background(), path, false, write)
}

// StreamContext is Stream that stops waiting for a pipe, and for the disk, when ctx ends.
func StreamContext(ctx context.Context, path string, write func(io.Writer) error) error {
	return save(ctx, path, false, write)
}

func save(ctx context.Context, path string, private bool, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err != nil {
		return replace(ctx, path, nil, private, write)
	}
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		// Opening it again would start at an offset of its own.
		if open, err := stream.Stat(); err == nil && os.SameFile(open, old) {
			return write(stoppable.Writer(ctx, stream))
		}
	}
	// Renaming asks only the folder for permission, so the file is asked here.
	file, err := stoppable.Open(ctx, path, os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return err
	}
	if !old.Mode().IsRegular() || descriptor.MatchString(filepath.Clean(path)) {
		return cmp.Or(write(stoppable.Writer(ctx, file)), file.Close())
	}
	if err := file.Close(); err != nil {
		return err
	}
	if old.Mode().Perm()&0o222 == 0 {
		return &fs.PathError{Op: "open", Path: path, Err: fs.ErrPermission}
	}
	return replace(ctx, path, old, private, write)
}

var descriptor = regexp.MustCompile(`^/(dev|proc/[^/]+)/fd/\d+$`)

// drafts holds the files that are being written.
var drafts struct {
	sync.Mutex
	paths map[string]bool
}

// Abandon removes every file that is half written, for a process that is about to exit. No other is begun.
func Abandon() {
	drafts.Lock()
	for path := range drafts.paths {
		_ = os.Remove(path) // there is nobody to tell
	}
}

func replace(ctx context.Context, path string, old fs.FileInfo, private bool, write func(io.Writer) error) error {
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	folder, _ := filepath.Split(target)
	draft := folder + ".riffle-" + rand.Text() + ".tmp"
	defer func() {
		drafts.Lock()
		defer drafts.Unlock()
		delete(drafts.paths, draft)
	}()
	err := writeDraft(ctx, draft, old, private, write)
	if err == nil {
		err = os.Rename(draft, target)
	}
	if err != nil {
		_ = os.Remove(draft) // the first error says more
	}
	// The draft's name would mean nothing to a user.
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == draft {
		failed.Path = path
	}
	return err
}

func createDraft(path string, mode fs.FileMode) (*os.File, error) {
	drafts.Lock()
	defer drafts.Unlock()
	if drafts.paths == nil {
		drafts.paths = map[string]bool{}
	}
	drafts.paths[path] = true
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

func writeDraft(ctx context.Context, path string, old fs.FileInfo, private bool, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	if private || old != nil {
		mode = 0o600
	}
	file, err := createDraft(path, mode)
	if err != nil {
		return err
	}
	if old != nil && !private {
		err = file.Chmod(old.Mode().Perm())
	}
	if err == nil {
		out := &syncing{file: file}
		err = write(out)
		if err == nil {
			_, err = stoppable.Do(ctx, func() (struct{}, error) { return struct{}{}, out.finish() })
		}
	}
	return cmp.Or(err, file.Close())
}

// syncing has the disk take what is written while more is being made, so that little is left to wait for at the end.
type syncing struct {
	file     *os.File
	unsynced int
	// running gives the outcome of the last sync, if there has been one.
	running chan error
}

func (s *syncing) Write(bytes []byte) (int, error) {
	const syncedBytes = 16 << 20
	s.unsynced += len(bytes)
	if isIdle := s.running == nil || len(s.running) > 0; s.unsynced > syncedBytes && isIdle {
		if err := s.wait(); err != nil {
			return 0, err
		}
		running := make(chan error, 1)
		s.running, s.unsynced = running, 0
		go func() { running <- s.file.Sync() }()
	}
	return s.file.Write(bytes)
}

func (s *syncing) wait() error {
	if s.running == nil {
		return nil
	}
	return <-s.running
}

func (s *syncing) finish() error { return cmp.Or(s.wait(), s.file.Sync()) }
