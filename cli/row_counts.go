package cli

import (
	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/workbench/rowcounts"
)

const schemaFlag, rowCountsFlag = "schema", "row-counts"

func addRowCountsFlags(cmd *cobra.Command) {
	cmd.Flags().String(schemaFlag, "", "with --row-counts, plan without data for the tables that the SQL in `FILE` creates")
	cmd.Flags().String(rowCountsFlag, "", "with --schema, take each table's rows from the lines TABLE ROWS in `FILE`")
	cmd.MarkFlagsRequiredTogether(schemaFlag, rowCountsFlag)
}

// importRowCounts adds the tables of --schema and --row-counts, if the command has those.
func importRowCounts(cmd *cobra.Command, db *riffle.DB) error {
	countsPath, _ := cmd.Flags().GetString(rowCountsFlag)
	if countsPath == "" {
		return nil
	}
	schemaPath, _ := cmd.Flags().GetString(schemaFlag)
	tables, err := rowcounts.Read(schemaPath, countsPath)
	if err != nil {
		return err
	}
	return db.ImportStatistics(cmd.Context(), tables)
}
