// Budget compares the cost of each query's plan under the default search budget with that of the plan
// found with many times the budget. It takes a folder that the benchmark's --export wrote, or
// "job" for the Join Order Benchmark at its real sizes:
//
//	go run ./cmd/budget [-times N] DIR|job
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/testkit/joinsuite"
	"github.com/riffle/riffle/internal/testkit/suites"
	"github.com/riffle/riffle/sql"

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
		log.Fatal("usage: budget [-times N] DIR|job")
	}
	if err := run(context.Background(), flag.Arg(0), *times); err != nil {
		log.Fatal("error: ", err)
	}
}

func run(ctx context.Context, name string, times int) error {
	db, err := riffle.Open()
	if err != nil {
		return err
	}
	tables, queries, err := load(ctx, db, name)
	if err != nil {
		return err
	}
	plan := func(query joinsuite.Query, budget int) (*optimizer.Result, error) {
		bound, err := sql.BindQuery(query.SQL, tables)
		if err != nil {
			return nil, err
		}
		return db.Optimizer().Optimize(ctx, bound.Plan, optimizer.Settings{SearchBudget: budget})
	}
	var ratios []float64
	for _, query := range queries {
		usual, err := plan(query, 0)
		if err != nil {
			return fmt.Errorf("%s: %w", query.Name, err)
		}
		longer, err := plan(query, usual.Budget*times)
		if err != nil {
			return fmt.Errorf("%s: %w", query.Name, err)
		}
		ratio := float64(usual.Plan.Root.Cost / longer.Plan.Root.Cost)
		ratios = append(ratios, ratio)
		if ratio > shownAbove {
			fmt.Printf("%-12s budget %6d  cost ratio %.3f\n", query.Name, usual.Budget, ratio)
		}
	}
	fmt.Printf("%d queries: geometric mean %.3f, worst %.3f\n", len(ratios), measure.GeometricMean(ratios), slices.Max(ratios))
	return nil
}

func load(ctx context.Context, db *riffle.DB, name string) (tables catalog.Catalog, queries []joinsuite.Query, err error) {
	if name == "job" {
		dir, err := suites.Find("job")
		if err != nil {
			return nil, nil, err
		}
		job, err := joinsuite.ReadJOB(dir)
		if err != nil {
			return nil, nil, err
		}
		return job, job.Queries, nil
	}
	queries, err = joinsuite.ReadQueries(name)
	if err != nil {
		return nil, nil, err
	}
	_, err = db.LoadFolder(ctx, filepath.Join(name, "data"), nil)
	return db.Catalog(), queries, err
}
