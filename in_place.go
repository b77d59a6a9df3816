package riffle

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// AttachFiles adds the tables that LoadFiles would load, and leaves their rows in their files.
//
// A query reads only the columns and row groups of Parquet that it needs, and a text file is loaded when
// its table is first named. A file that has changed is read again. A statement that changes a table
// loads it first. Options.FS may be any file system.
//
// Warn, if set, is told what is left out, and later, on the goroutine of any statement, what may surprise in a file.
// Otherwise the latter is among the warnings of the statement that first names the table.
func (db *DB) AttachFiles(ctx context.Context, path string, options files.Options, warn func(warning string)) error {
	return db.Update(ctx, func(tx *storage.Tx) error {
		definitions, err := readSchema(filepath.Join(path, files.SchemaFile), options)
		if err != nil {
			return err
		}
		folder, err := files.AttachFolder(tx, path, definitions.Tables, options, warn)
		if err != nil {
			return err
		}
		db.inPlace.mutex.Lock()
		defer db.inPlace.mutex.Unlock()
		db.inPlace.folders = append(db.inPlace.folders, attachedFolder{folder, definitions.Indexes})
		return createViews(tx, definitions.Views)
	})
}

// inPlace is a database's tables that stay in their files.
type inPlace struct {
	mutex   sync.Mutex
	folders []attachedFolder
	// paths has the tables that FROM has named lately, so that what is known of them lasts.
	paths map[zonedPath]*files.Table
}

type zonedPath struct{ path, zone string }

type attachedFolder struct {
	*files.Folder
	// indexes are made when their tables are loaded.
	indexes []*sql.CreateIndex
}

// tableAt returns the table for FROM 'path' in a session's time zone.
func (d *database) tableAt(path string, zone *types.Zone) catalog.Table {
	const mostPaths = 1 << 10
	d.inPlace.mutex.Lock()
	defer d.inPlace.mutex.Unlock()
	key := zonedPath{path, zone.String()}
	table := d.inPlace.paths[key]
	if table == nil {
		if d.inPlace.paths == nil || len(d.inPlace.paths) == mostPaths {
			d.inPlace.paths = map[zonedPath]*files.Table{}
		}
		table = files.AtPath(path, zone, d.files.checkRead)
		d.inPlace.paths[key] = table
	}
	return table
}

func (p *inPlace) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.folders, p.paths = nil, nil
}

// loadToChange loads the table that binding has refused to change in place, if that is why it failed.
// It reports whether the statement should be bound again.
func (e *execution) loadToChange(refusal error) (again bool, err error) {
	cause, ok := errors.AsType[*catalog.NotLoadedError](refusal)
	if !ok {
		return false, refusal
	}
	e.db.inPlace.mutex.Lock()
	folders := e.db.inPlace.folders
	e.db.inPlace.mutex.Unlock()
	err = e.db.Update(e.ctx, func(tx *storage.Tx) error {
		for _, folder := range folders {
			names, warnings, err := folder.Load(tx, cause.Table)
			indexes := slices.DeleteFunc(slices.Clone(folder.indexes), func(index *sql.CreateIndex) bool { return !slices.Contains(names, index.Table) })
			if err == nil {
				err = e.db.createIndexes(tx, indexes...)
			}
			if err != nil {
				return err
			}
			e.loadWarnings = append(e.loadWarnings, warnings...)
		}
		return nil
	})
	if err == nil && e.store.Snapshot().Same(e.snapshot) {
		err = refusal
	}
	return err == nil, err
}

// fileWarnings returns what reading a query's files has to say, if no earlier statement was told.
func fileWarnings(q *operators.Query) (warnings []string) {
	for _, mention := range q.Tables() {
		if table, ok := mention.Table.(interface{ Warnings() []string }); ok {
			warnings = append(warnings, table.Warnings()...)
		}
	}
	return warnings
}
