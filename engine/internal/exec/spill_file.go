package exec

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"

	"github.com/riffle/riffle/types"

	"github.com/riffle/riffle/vector"
)

// spillFile is an operator's temporary file. It has no name, so it goes when it is closed or the process ends.
// It is safe for concurrent use.
type spillFile struct {
	folder  string
	spilled *atomic.Int64
	codec   vector.Codec
	open    func() (*os.File, error)
	opened  atomic.Pointer[os.File]
	size    atomic.Int64
}

// newFile adds a file, which is created when it is first written.
func (a *Account) newFile() *spillFile {
	f := &spillFile{folder: cmp.Or(a.x.TempDirectory, os.TempDir()), spilled: a.spilled}
	f.open = sync.OnceValues(func() (*os.File, error) {
		if err := os.MkdirAll(f.folder, 0o700); err != nil {
			return nil, err
		}
		file, err := createUnnamed(filepath.Join(f.folder, "riffle-"+rand.Text()))
		f.opened.Store(file)
		return file, err
	})
	a.x.filesMutex.Lock()
	defer a.x.filesMutex.Unlock()
	a.files = append(a.files, f)
	return f
}

func (f *spillFile) close() {
	if file := f.opened.Swap(nil); file != nil {
		_ = file.Close() // nothing in it is needed
	}
}

const wordBytes = 8

func asBytes(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), wordBytes*len(words))
}

// write adds some words, and returns the word at which they start.
func (f *spillFile) write(words []uint64) (int64, error) {
	at := f.size.Add(int64(len(words))) - int64(len(words))
	file, err := f.open()
	if err == nil {
		_, err = file.WriteAt(asBytes(words), wordBytes*at)
	}
	if f.spilled != nil {
		f.spilled.Add(wordBytes * int64(len(words)))
	}
	return at, f.failure("write to", err)
}

func (f *spillFile) read(words []uint64, at int64) error {
	file, err := f.open()
	if err == nil {
		_, err = file.ReadAt(asBytes(words), wordBytes*at)
	}
	return f.failure("read", err)
}

func (f *spillFile) failure(verb string, err error) error {
	if err == nil {
		return nil
	}
	state, cause := types.IOError, err
	if inFile, ok := errors.AsType[*fs.PathError](err); ok {
		cause = inFile.Err
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		state = types.DiskFull
	}
	return &types.Error{
		State: state, Message: fmt.Sprintf("could not %s a temporary file in %s: %v", verb, f.folder, cause), Cause: err,
		Hint: "choose another folder with SET temp_directory, or raise memory_limit",
	}
}
