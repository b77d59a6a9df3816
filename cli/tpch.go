package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/tpch"
	"github.com/riffle/riffle/workbench/experiment"
)

func tpchCommand(options []riffle.Option) *cobra.Command {
	var flags benchmarkFlags
	var skew float64
	var data string
	cmd := &cobra.Command{
		Use:   "tpch",
		Short: "Make the TPC-H data, run its queries and check their answers",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return runTPCH(cmd, &flags, skew, data, options) },
	}
	flags.addTo(cmd, "draw the queries' parameters from a seed; 0 gives the validation parameters")
	cmd.Flags().StringVar(&data, "data", "", "take the tables from `DIR`, as riffle tpch gen wrote it with the same --sf, and make none")
	addLoadFlag(cmd, true)
	cmd.PersistentFlags().Float64Var(&skew, "skew", 0, "skew the join keys by Zipf's law with exponent `Z`, and correlate filters with them")
	cmd.AddCommand(genCommand("Write the TPC-H tables to files, with a schema.sql",
		func(ctx context.Context, dir string, scale float64, format files.Format, progress files.Progress) error {
			return tpch.Data{Scale: scale, Skew: skew}.Write(ctx, dir, format, 0, progress)
		}))
	return cmd
}

func runTPCH(cmd *cobra.Command, flags *benchmarkFlags, skew float64, data string, options []riffle.Option) (err error) {
	if err := flags.finish(cmd, "TPC-H", tpch.Queries); err != nil {
		return err
	}
	if data == "" && !loadsFirst(cmd) {
		return errors.New("--load=false needs --data, from riffle tpch gen")
	}
	b := &benchmark{
		benchmarkFlags: flags,
		heading:        fmt.Sprintf("TPC-H at scale factor %g, made and loaded", flags.scale),
		unchecked:      "there are no reference answers for this scale and seed",
	}
	if skew != 0 {
		b.heading = fmt.Sprintf("TPC-H at scale factor %g with a skew of %g, made and loaded", flags.scale, skew)
		b.unchecked = "there are no reference answers for skewed data"
	}
	for _, number := range flags.numbers {
		query := experiment.Query{Name: "q" + strconv.Itoa(number)}
		query.Text, err = tpch.Query(number, flags.scale, flags.seed)
		if err != nil {
			return err
		}
		if skew == 0 {
			query.Check = func(results []*riffle.Result) (bool, error) {
				return tpch.Check(number, flags.scale, flags.seed, results[0].Values())
			}
		}
		b.queries = append(b.queries, query)
	}

	b.db, err = openFolder(cmd, "", flags.settings, options)
	if err != nil {
		return err
	}
	defer b.db.Close()
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	start := time.Now()
	if data != "" {
		b.heading = fmt.Sprintf("TPC-H at scale factor %g from %s, %s", flags.scale, data, loadedOrOpened(cmd))
		err = addTables(cmd, b.db, data)
	} else {
		err = withProgress(cmd, "Making", func(progress files.Progress) error {
			return b.db.Update(ctx, func(tx *storage.Tx) error { return tpch.Data{Scale: flags.scale, Skew: skew}.Load(tx, progress) })
		})
	}
	if err != nil {
		return err
	}
	b.load = time.Since(start)
	return b.run(ctx, cmd)
}
