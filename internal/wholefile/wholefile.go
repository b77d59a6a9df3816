// Package wholefile writes files that appear whole or not at all.
package wholefile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write is Stream for content that is made already.
func Write(path string, content []byte) error {
	return Stream(path, func(out io.Writer) error {
		_, err := out.Write(content)
		return err
	})
}

// Stream writes beside the path and then renames, so a failure leaves any old file as it was. It
// follows a link, keeps an old file's permissions, and writes straight to a pipe or a device.
func Stream(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return cmp.Or(write(file), file.Close())
	}
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	draft := filepath.Join(filepath.Dir(target), ".riffle-"+rand.Text()+".tmp")
	if err = writeDraft(draft, old, write); err == nil {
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

func writeDraft(path string, old fs.FileInfo, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err == nil {
		err = write(file)
	}
	if err == nil {
		err = file.Sync()
	}
	return cmp.Or(err, file.Close())
}
