package files

import (
	"cmp"
	"context"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/internal/pool"
	"github.com/riffle/riffle/types"
)

// Table is a table that stays in its files. It implements catalog.Deferred.
//
// Each statement that names it looks at the files again, and gets a new version if they have changed.
// Parquet is then read a column of a row group at a time, as scans ask. Text is loaded whole.
type Table struct {
	name    string
	options Options
	zone    *types.Zone
	list    func() ([]listed, error)
	// declared is nil if the files give the columns, and folder is nil for a table that is named by its path.
	declared *catalog.Schema
	folder   *Folder

	// opening has room for the one statement that may look at the files.
	opening chan struct{}
	// The last version is held if the table is a folder's, and is otherwise cached.
	held   *version
	cached pool.Slot[version]
}

func newTable(name string, options Options, zone *types.Zone, list func() ([]listed, error)) *Table {
	return &Table{name: name, options: options, zone: zone, list: list, opening: make(chan struct{}, 1)}
}

// version is a table's files at one time.
type version struct {
	schema *catalog.Schema
	files  []listed
	infos  []fs.FileInfo
	// One of these has the rows.
	loaded  *storage.Table
	parquet *parquetTable
	// warnings go to the first statement that asks for them.
	warnings atomic.Pointer[[]string]
	// checks has a *verdict for each constraint.
	checks sync.Map
}

// Schema implements catalog.Table. It has no columns if those are not declared, and are slow or impossible to find.
func (t *Table) Schema() *catalog.Schema {
	if t.declared != nil {
		return t.declared
	} else if v := t.glance(); v != nil {
		return v.schema
	}
	return &catalog.Schema{Name: t.name}
}

// Statistics implements catalog.Table. It has the number of rows alone, and is nil if that is slow or impossible to find.
func (t *Table) Statistics() *catalog.Statistics {
	if v := t.glance(); v != nil {
		return &catalog.Statistics{Rows: float64(v.rows())}
	}
	return nil
}

// glance returns the present version unless that means loading much text.
func (t *Table) glance() *version {
	const quickBytes = 16 << 20
	v, _ := t.current(context.Background(), quickBytes) // a statement that names the table reports any failure
	return v
}

// Open implements catalog.Deferred.
func (t *Table) Open(ctx context.Context, others map[string]catalog.Opened) (catalog.Opened, error) {
	v, err := t.current(ctx, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	o := &opened{version: v, table: t, others: others, schema: *v.schema}
	others[t.name] = o
	if v.loaded != nil {
		return openedText{opened: o, Table: v.loaded}, nil
	}
	return o, nil
}

// current returns the version that the files are now, or nil if that takes loading over mostLoaded bytes.
func (t *Table) current(ctx context.Context, mostLoaded int64) (*version, error) {
	select {
	case t.opening <- struct{}{}:
		defer func() { <-t.opening }()
	case <-ctx.Done():
		return nil, parallel.Canceled(ctx)
	}
	files, err := t.list()
	if err != nil {
		return nil, err
	}
	now := &version{files: files, infos: make([]fs.FileInfo, len(files))}
	for i, file := range files {
		now.infos[i], err = system{t.options.FS}.stat(file.path)
		if err != nil {
			return nil, inFile(file.path, err)
		}
	}

	claim := pool.From(ctx)
	if last := cmp.Or(t.held, t.cached.Get(claim)); last != nil {
		samePath := func(a, b listed) bool { return a.path == b.path }
		if slices.EqualFunc(last.files, files, samePath) && slices.EqualFunc(last.infos, now.infos, system{t.options.FS}.unchanged) {
			return last, nil
		}
		last.parquet.drop(claim)
		t.held = nil
		t.cached.Drop(claim)
	}
	read, bytes := t.readFooters, int64(0)
	if !t.isParquet(now) {
		read = t.load
		for _, info := range now.infos {
			bytes += info.Size()
		}
	}
	if bytes > mostLoaded {
		return nil, nil //nolint:nilnil // there is nothing to report
	}
	warnings, err := read(ctx, now)
	if err != nil {
		return nil, err
	}
	for ; t.folder != nil && t.folder.warn != nil && len(warnings) > 0; warnings = warnings[1:] {
		t.folder.warn(warnings[0])
	}
	now.warnings.Store(&warnings)
	if t.folder != nil {
		t.held = now
	} else {
		t.cached.Put(claim, now, now.size())
	}
	return now, nil
}

// isParquet reports whether a version has only Parquet files, which can be read in any order.
func (t *Table) isParquet(v *version) bool {
	for i, file := range v.files {
		format := cmp.Or(t.options.Format, parseName(filepath.Base(file.path)).format)
		if !v.infos[i].Mode().IsRegular() || format != Parquet && (format != "" || !(system{t.options.FS}).isParquet(file.path)) {
			return false
		}
	}
	return len(v.files) > 0
}

// load loads a version into a store of its own, where it has no foreign keys.
func (t *Table) load(ctx context.Context, v *version) (warnings []string, err error) {
	threads := pool.From(ctx).Threads()
	if t.folder != nil {
		// A folder's tables are no statement's memory, as if they had been loaded first.
		var claim *pool.Claim
		ctx, claim = new(pool.Pool).Begin(ctx, pool.DefaultLimit(), threads)
		defer claim.End()
	}
	store, m := storage.NewStore(&catalog.Functions{}), newMeter(nil, system{}, nil)
	err = store.Update(ctx, threads, func(tx *storage.Tx) (err error) {
		tx.SetTimeZone(t.zone)
		if t.declared == nil {
			warnings, err = loadInferred(tx, t.name, v.files, t.options, m)
			return err
		}
		own := &catalog.Schema{Name: t.name, Columns: t.declared.Columns, Keys: t.declared.Keys}
		if err := tx.CreateTable(own); err != nil {
			return err
		}
		warnings, err = loadStep{schema: own}.load(tx, v.files, t.options, m)
		return err
	})
	if err != nil {
		return nil, err
	}
	v.loaded, err = store.Snapshot().Stored(t.name)
	if err != nil {
		return nil, errNoColumns(v.files[0].path)
	}
	v.schema = cmp.Or(t.declared, v.loaded.Schema())
	return warnings, nil
}

func errNoColumns(path string) error {
	return types.Errorf(types.BadFileFormat, "%s has no columns to read", path)
}

// size returns about how many bytes a version holds, apart from the columns that are cached by themselves.
func (v *version) size() (bytes int) {
	if v.loaded == nil {
		const bytesPerChunk = 1 << 10
		return bytesPerChunk * len(v.parquet.groups) * len(v.schema.Columns)
	}
	for _, segment := range v.loaded.Segments() {
		bytes += segment.(*engine.MemorySegment).Size()
	}
	return bytes
}

func (v *version) segments() []engine.Segment {
	if v.loaded != nil {
		return v.loaded.Segments()
	}
	return v.parquet.segments
}

func (v *version) rows() int {
	if v.loaded != nil {
		return v.loaded.Rows()
	}
	return v.parquet.rows
}
