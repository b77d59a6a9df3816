// Package stoppable waits for files, such as pipes, only until a context ends.
//
// A system call cannot be interrupted everywhere, so one that is given up stays on its goroutine until it returns.
package stoppable

import (
	"context"
	"io"
	"os"

	"github.com/riffle/riffle/internal/parallel"
)

type outcome[T any] struct {
	result T
	err    error
}

func run[T any](ctx context.Context, call func() (T, error), abandon func(T)) (result T, err error) {
	if ctx.Done() == nil {
		return call()
	}
	done := make(chan outcome[T])
	go func() {
		result, err := call()
		select {
		case done <- outcome[T]{result, err}:
		case <-ctx.Done():
			if err == nil && abandon != nil {
				abandon(result)
			}
		}
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
		return result, parallel.Canceled(ctx)
	}
}

// Do returns what a call does, or the error of a canceled statement.
func Do[T any](ctx context.Context, call func() (T, error)) (T, error) { return run(ctx, call, nil) }

// Open opens a file that exists. A pipe waits for its other end.
func Open(ctx context.Context, path string, flag int) (*os.File, error) {
	return run(ctx, func() (*os.File, error) { return os.OpenFile(path, flag, 0) }, func(file *os.File) { _ = file.Close() })
}

// ReadFile is os.ReadFile.
func ReadFile(ctx context.Context, path string) ([]byte, error) {
	file, err := Open(ctx, path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read, and closing it ends a read that was given up.
	return Do(ctx, func() ([]byte, error) { return io.ReadAll(file) })
}

// Writer returns a writer for one goroutine. It copies what it is given, since a write that is given up goes on reading that.
func Writer(ctx context.Context, out io.Writer) io.Writer { return &writer{ctx: ctx, out: out} }

type writer struct {
	ctx    context.Context
	out    io.Writer
	copied []byte
}

func (w *writer) Write(bytes []byte) (int, error) {
	if w.ctx.Err() != nil {
		return 0, parallel.Canceled(w.ctx)
	}
	copied := append(w.copied[:0], bytes...)
	w.copied = copied
	return Do(w.ctx, func() (int, error) { return w.out.Write(copied) })
}
