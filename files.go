package riffle

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"syscall"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// LoadFolder loads each Parquet, CSV, TSV or .tbl file in dir, or subfolder of them, as the table
// of its name. A schema.sql there gives types, keys and views. If anything fails, nothing is loaded.
// The warnings name what was left out. Progress may be nil.
func (db *DB) LoadFolder(ctx context.Context, dir string, progress files.Progress) (warnings []string, err error) {
	return db.LoadFiles(ctx, dir, files.Options{}, progress)
}

// LoadFiles is LoadFolder for a folder or a single file, with options for what text files leave in doubt.
func (db *DB) LoadFiles(ctx context.Context, path string, options files.Options, progress files.Progress) (warnings []string, err error) {
	err = db.Update(ctx, func(tx *storage.Tx) error {
		definitions, err := readSchema(filepath.Join(path, files.SchemaFile))
		if err != nil {
			return err
		}
		if warnings, err = files.LoadFolder(tx, path, definitions.Tables, options, progress); err != nil {
			return err
		}
		for _, view := range definitions.Views {
			if err := tx.CreateView(view, false); err != nil {
				return err
			}
		}
		return db.createIndexes(tx, definitions.Indexes...)
	})
	return warnings, err
}

// readSchema gives no definitions when there is no such file.
func readSchema(path string) (*sql.Definitions, error) {
	script, err := files.ReadText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return nil, err
	}
	definitions, err := sql.ParseSchema(script)
	if err != nil {
		return nil, at(path, err)
	}
	return definitions, nil
}

func (d *database) copyOptions(written []sql.Option) (files.Options, error) {
	var options files.Options
	if d.noFiles {
		return options, types.Errorf(types.NotPermitted, "COPY is not permitted: this database was opened without file access")
	}
	for _, option := range written {
		if err := options.Set(option.Name, option.Value); err != nil {
			return options, err
		}
	}
	return options, nil
}

func (e *execution) copyFrom(tx *storage.Tx, statement *sql.CopyFrom) (int, error) {
	options, err := e.db.copyOptions(statement.Options)
	if err != nil {
		return 0, err
	}
	return files.Copy(tx, statement.Table, statement.Columns, statement.Path, options, nil)
}

func (e *execution) copyTo(statement *sql.CopyTo) (*Result, error) {
	options, err := e.db.copyOptions(statement.Options)
	if err != nil {
		return nil, err
	}
	rows, err := e.query(statement.Rows)
	if err != nil {
		return nil, err
	}
	options.TimeZone = e.settings.TimeZone
	columns := make([]catalog.Column, len(rows.Columns))
	for i := range columns {
		columns[i] = catalog.Column{Name: rows.Columns[i], Type: rows.Types[i]}
	}
	written, err := files.Write(e.ctx, statement.Path, columns, rows.source(), options, e.settings.Threads)
	return &Result{Command: "COPY", Written: written}, err
}
