// Package tpcds makes the tables, queries and answers of TPC-DS, and keeps them in the user's cache.
//
// They come from DuckDB's copy of the reference generator, through a small program that is built on
// first use. That takes Go and a C compiler.
package tpcds

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/types"
)

// Queries is the number of queries.
const Queries = 99

// Schema creates the 24 tables, with their keys.
//
//go:embed schema.sql
var Schema string

//go:embed generator
var generatorFiles embed.FS

// These folders lie beside the tables.
const (
	// QueriesFolder holds q01.sql to q99.sql.
	QueriesFolder = "queries"
	// AnswersFolder holds q01.ans to q99.ans. They are CSV, under a name that does not load as a table.
	AnswersFolder = "answers"
)

const leastScale, mostScale = 0.01, 100_000

// Folder returns a folder in the user's cache with the tables of a scale factor as Parquet, a schema.sql,
// the queries and their answers. It makes that on first use, whole or not at all. Progress may be nil.
func Folder(ctx context.Context, scale float64, progress files.Progress) (string, error) {
	if !(scale >= leastScale && scale <= mostScale) {
		return "", types.Errorf(types.InvalidParameter, "the scale factor is %g, and must be from %g to %d", scale, leastScale, mostScale)
	}
	cache, err := cacheFolder()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "sf"+strconv.FormatFloat(scale, 'f', -1, 64))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	if progress == nil {
		progress = func(string, int64, int64) {}
	}

	scratch, err := os.MkdirTemp(cache, ".making")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	program, err := builtGenerator(ctx, cache, scratch, progress)
	if err != nil {
		return "", err
	}
	made := filepath.Join(scratch, "made")
	err = errors.Join(os.Mkdir(made, 0o777), os.WriteFile(filepath.Join(made, "schema.sql"), []byte(Schema), 0o666))
	if err != nil {
		return "", err
	}
	if err := generate(ctx, program, scale, made, progress); err != nil {
		return "", err
	}
	return dir, publish(made, dir)
}

// cacheFolder is named after all that decides its contents, so that a new release never reads stale files.
func cacheFolder() (string, error) {
	user, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("TPC-DS is kept in the user's cache: %w", err)
	}
	contents := Schema
	for _, name := range []string{"generator/main.go", "generator/generator.mod"} {
		text, err := generatorFiles.ReadFile(name)
		if err != nil {
			return "", err
		}
		contents += string(text)
	}
	dir := filepath.Join(user, "riffle", fmt.Sprintf("tpcds-%.4x", sha256.Sum256([]byte(contents))))
	return dir, os.MkdirAll(dir, 0o777)
}

// publish moves a finished file or folder into place, unless another process has been quicker.
func publish(from, to string) error {
	err := os.Rename(from, to)
	if _, missing := os.Stat(to); missing == nil {
		return nil
	}
	return err
}
