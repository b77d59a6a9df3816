package cli

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/internal/wholefile"
)

const statisticsFlag = "statistics"

type statisticsFlags struct {
	data, out string
	scale     float64
	rows      []string
	samples   bool
}

func statisticsCommand(options []riffle.Option) *cobra.Command {
	var flags statisticsFlags
	cmd := &cobra.Command{
		Use:     "statistics (--data DIR | --statistics FILE) [-o FILE]",
		Aliases: []string{"stats"},
		Short:   "Export or scale statistics, to plan without the data",
		Example: `  riffle statistics --data ./sf1 --scale 1000 -o sf1000.json.gz
  riffle sql --statistics sf1000.json.gz -c "EXPLAIN SELECT count(*) FROM orders"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runStatistics(cmd, flags, options) },
	}
	cmd.Flags().StringVar(&flags.data, "data", "", dataUsage)
	cmd.Flags().StringVarP(&flags.out, "out", "o", "", "write to `FILE`, compressed if it ends in .gz, and not to standard output")
	cmd.Flags().Float64Var(&flags.scale, "scale", 1, "multiply the tables' rows by `FACTOR`")
	cmd.Flags().StringSliceVar(&flags.rows, "rows", nil, "give a table another size than --scale does, as `TABLE=ROWS`; may be repeated")
	cmd.Flags().BoolVar(&flags.samples, "samples", false, "add sampled rows from the tables, for better estimates")
	cmd.Flags().Bool("no-samples", false, "leave out the sampled rows, as is the default")
	cmd.MarkFlagsMutuallyExclusive("samples", "no-samples")
	return cmd
}

func runStatistics(cmd *cobra.Command, flags statisticsFlags, options []riffle.Option) error {
	if flags.data == "" && !cmd.Flags().Changed(statisticsFlag) {
		return errors.New("--data must name a folder, or --statistics a file")
	}
	rows := map[string]float64{}
	for _, given := range flags.rows {
		table, text, _ := strings.Cut(given, "=")
		count, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return fmt.Errorf("--rows takes TABLE=ROWS, not %q", given)
		}
		rows[table] = count
	}
	db, err := openFolder(cmd, flags.data, nil, options)
	if err != nil {
		return err
	}
	defer db.Close()
	file, err := statistics.Describe(db.Catalog())
	if err != nil {
		return err
	}
	if flags.scale != 1 || len(rows) > 0 {
		file, err = file.Scale(flags.scale, rows)
		if err != nil {
			return err
		}
	}
	if !flags.samples {
		file = file.WithoutSamples()
	}
	if flags.out == "" {
		return file.Write(cmd.OutOrStdout())
	}
	return saveStatistics(file, flags.out)
}

func saveStatistics(file *statistics.File, path string) (err error) {
	var text bytes.Buffer
	if strings.HasSuffix(path, ".gz") {
		zipped := gzip.NewWriter(&text)
		err = errors.Join(file.Write(zipped), zipped.Close())
	} else {
		err = file.Write(&text)
	}
	if err != nil {
		return err
	}
	return wholefile.WritePrivate(path, text.Bytes())
}

// importStatistics imports the file that --statistics names, if any.
func importStatistics(cmd *cobra.Command, db *riffle.DB) error {
	path, _ := cmd.Flags().GetString(statisticsFlag) // a command without the flag imports nothing
	if path == "" {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := statistics.Read(bytes.NewReader(text))
	if err == nil {
		err = db.ImportStatistics(cmd.Context(), file)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
