package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/internal/wholefile"
	"github.com/riffle/riffle/workbench/experiment"
	"github.com/riffle/riffle/workbench/redraw"
)

const (
	redrawUsage     = "redraw the queries' constants from the data, by a seed; these are not a benchmark's official streams"
	saveQueriesFlag = "save-queries"
)

// redrawQueries changes queries in place, unless the seed is 0. One that changes has no answer to check.
func redrawQueries(ctx context.Context, cmd *cobra.Command, db *riffle.DB, queries []experiment.Query, seed uint64) error {
	if seed == 0 {
		return nil
	}
	redrawer, err := redraw.New(db)
	if err != nil {
		return err
	}
	changed := 0
	err = withProgress(cmd, "Redrawing", func(progress files.Progress) error {
		for i, query := range queries {
			if progress != nil {
				progress(query.Name, int64(i), int64(len(queries)))
			}
			text, err := redrawer.Script(ctx, query.Text, seed)
			if err != nil {
				return fmt.Errorf("redrawing %s: %w", query.Name, err)
			}
			if text != query.Text {
				queries[i] = experiment.Query{Name: query.Name, Text: text}
				changed++
			}
		}
		return nil
	})
	if err == nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "note: seed %d redrew the constants of %d of %d queries. These are not the official query streams.\n", seed, changed, len(queries))
	}
	return err
}

// saveQueries writes the queries into the folder that --save-queries names, if any.
func saveQueries(cmd *cobra.Command, queries []experiment.Query) error {
	dir, _ := cmd.Flags().GetString(saveQueriesFlag) // a command without the flag saves none
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, query := range queries {
		if err := wholefile.Write(filepath.Join(dir, query.Name+".sql"), []byte(query.Text)); err != nil {
			return err
		}
	}
	return nil
}
