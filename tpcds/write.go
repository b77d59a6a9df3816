package tpcds

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/internal/wholefile"
)

// Write copies what Folder holds into dir, with the tables in a format. Progress may be nil.
func Write(ctx context.Context, dir string, scale float64, format files.Format, progress files.Progress) error {
	from, err := Folder(ctx, scale, progress)
	if err != nil {
		return err
	}
	converts := format != files.Parquet
	err = fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(dir, path), 0o777)
		case converts && filepath.Ext(path) == ".parquet":
			return nil
		}
		return copyFile(filepath.Join(from, path), filepath.Join(dir, path))
	})
	if err != nil || !converts {
		return err
	}
	return convert(ctx, from, dir, format, progress)
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	return wholefile.Stream(to, func(out io.Writer) error {
		_, err := io.Copy(out, source)
		return err
	})
}

func convert(ctx context.Context, from, to string, format files.Format, progress files.Progress) error {
	db, err := riffle.Open(riffle.WithFileAccess(to))
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.LoadFolder(ctx, from, progress); err != nil {
		return err
	}
	for _, table := range db.Catalog().Names() {
		path := strings.ReplaceAll(filepath.Join(to, table+"."+string(format)), "'", "''")
		if err := db.Exec(ctx, fmt.Sprintf("COPY %s TO '%s'", table, path)); err != nil {
			return err
		}
	}
	return nil
}
