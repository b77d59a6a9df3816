// Budget compares the cost of each query's plan under the default search budget with that of the plan
// found with many times the budget. It takes a folder that the benchmark's --export wrote:
//
//	go run ./cmd/budget [-times N] DIR
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/workbench/measure"
)

// shownAbove is the ratio above which a query gets a line of its own.
const shownAbove = 1.02

func main() {
	log.SetFlags(0)
	times := flag.Int("times", 100, "the multiple of the default budget to compare with")
	flag.Parse()
	if flag.NArg() != 1 || *times < 1 {
		log.Fatal("usage: budget [-times N] DIR")
	}
	if err := run(context.Background(), flag.Arg(0), *times); err != nil {
		log.Fatal("error: ", err)
	}
}

func run(ctx context.Context, dir string, times int) error {
	paths, err := filepath.Glob(filepath.Join(dir, "queries", "*.sql"))
	if len(paths) == 0 {
		return errors.Join(err, fmt.Errorf("%s has no queries/*.sql", dir))
	}
	db, err := riffle.Open()
	if err != nil {
		return err
	}
	if _, err := db.LoadFolder(ctx, filepath.Join(dir, "data"), nil); err != nil {
		return err
	}
	var ratios []float64
	for _, path := range paths {
		usual, err := plan(ctx, db, path, 0)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		longer, err := plan(ctx, db, path, usual.Budget*times)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		ratio := float64(usual.Plan.Root.Cost / longer.Plan.Root.Cost)
		ratios = append(ratios, ratio)
		if ratio > shownAbove {
			fmt.Printf("%-12s budget %6d  cost ratio %.3f\n", filepath.Base(path), usual.Budget, ratio)
		}
	}
	fmt.Printf("%d queries: geometric mean %.3f, worst %.3f\n", len(ratios), measure.GeometricMean(ratios), slices.Max(ratios))
	return nil
}

func plan(ctx context.Context, db *riffle.DB, path string, budget int) (*optimizer.Result, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	planned, err := db.Plan(ctx, string(text), func(s *optimizer.Settings) { s.SearchBudget = budget })
	if err != nil {
		return nil, err
	}
	return planned.Search, nil
}
