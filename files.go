package riffle

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"syscall"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/sql"
)

// LoadFolder loads each Parquet, CSV, TSV, JSON Lines or .tbl file in dir, or subfolder of them, as the table
// of its name. A schema.sql there gives types, keys and views. If anything fails, nothing is loaded.
// The warnings name what was left out. Progress may be nil.
func (db *DB) LoadFolder(ctx context.Context, dir string, progress files.Progress) (warnings []string, err error) {
	return db.LoadFiles(ctx, dir, files.Options{}, progress)
}

// LoadFiles is LoadFolder for a folder or a single file, with options for what text files leave in doubt.
func (db *DB) LoadFiles(ctx context.Context, path string, options files.Options, progress files.Progress) (warnings []string, err error) {
	err = db.Update(ctx, func(tx *storage.Tx) error {
		definitions, err := readSchema(filepath.Join(path, files.SchemaFile), options)
		if err != nil {
			return err
		}
		warnings, err = files.LoadFolder(tx, path, definitions.Tables, options, progress)
		if err != nil {
			return err
		}
		if err := createViews(tx, definitions.Views); err != nil {
			return err
		}
		return db.createIndexes(tx, definitions.Indexes...)
	})
	if err == nil && !db.files.everywhere && !db.files.none && options.FS == nil {
		db.files.noteLoaded(files.DataFiles(path))
	}
	return warnings, err
}

func createViews(tx *storage.Tx, views []*catalog.View) error {
	for _, view := range views {
		if err := tx.CreateView(view, false); err != nil {
			return err
		}
	}
	return nil
}

// readSchema gives no definitions when there is no such file.
func readSchema(path string, options files.Options) (*sql.Definitions, error) {
	script, err := options.ReadText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return nil, err
	}
	definitions, err := sql.ParseSchema(script)
	if err != nil {
		return nil, at(path, err)
	}
	return definitions, nil
}

func copyOptions(written []sql.Option) (options files.Options, err error) {
	for _, option := range written {
		if err := options.Set(option.Name, option.Value); err != nil {
			return options, err
		}
	}
	return options, nil
}

func (e *execution) copyFrom(tx *storage.Tx, statement *sql.CopyFrom) (int, error) {
	options, err := copyOptions(statement.Options)
	if err := cmp.Or(e.db.files.checkRead(statement.Path), err); err != nil {
		return 0, err
	}
	rows, warnings, err := files.Copy(tx, statement.Table, statement.Columns, statement.Path, options)
	e.warnings = append(e.warnings, warnings...)
	return rows, err
}

// copyTo writes while the query runs, so the rows need not fit in memory.
func (e *execution) copyTo(statement *sql.CopyTo) (*Result, error) {
	options, err := copyOptions(statement.Options)
	if err := cmp.Or(e.db.files.checkWrite(statement.Path), err); err != nil {
		return nil, err
	}
	options.TimeZone = e.settings.TimeZone
	query := statement.Rows
	planned, err := e.plan(query)
	if err != nil {
		return nil, err
	}
	columns := make([]catalog.Column, len(query.Plan.Names))
	for i, t := range planned.Types {
		columns[i] = catalog.Column{Name: query.Plan.Names[i], Type: t}
	}
	f := &feed{chunks: make(chan engine.Chunk, chunksAhead)}
	running := *e
	running.ctx, f.cancel = context.WithCancel(e.ctx)
	go func() {
		defer close(f.chunks)
		defer guard(running.ctx, &f.err)
		f.err = running.stream(planned, func(chunk engine.Chunk) error { return f.send(running.ctx, chunk) })
	}()
	defer f.stop()
	var queryErr error
	source := func() (func() (storage.Batch, error), error) {
		chunk, more := <-f.chunks
		if !more {
			queryErr = f.err
			return nil, queryErr
		}
		return func() (storage.Batch, error) { return storage.Batch{Columns: chunk.Columns}, nil }, nil
	}
	written, err := files.Write(e.ctx, statement.Path, columns, source, options, e.settings.Threads)
	return &Result{Command: "COPY", Written: written}, cmp.Or(queryErr, err)
}
