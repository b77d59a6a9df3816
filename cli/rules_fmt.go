package cli

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle/internal/wholefile"
	"github.com/riffle/riffle/ruledsl"
)

func rulesFmtCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "fmt [PATH...]",
		Short: "Put .rules files in the standard layout",
		Long: "Rewrites each file, and each .rules file below each folder, and prints the names of those that changed.\n" +
			"The default is the current folder. With - it formats standard input to standard output.",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 1 && paths[0] == "-" && !check {
				return formatStream(cmd.InOrStdin(), cmd.OutOrStdout())
			}
			files, err := rulesFiles(paths)
			if err != nil {
				return err
			}
			for _, path := range files {
				changed, failure := formatFile(path, !check)
				if changed {
					fmt.Fprintln(cmd.OutOrStdout(), path)
				}
				if failure != nil {
					fmt.Fprintln(cmd.ErrOrStderr(), failure)
				}
				if failure != nil || changed && check {
					err = errReported
				}
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "change nothing, and fail if a file would change")
	return cmd
}

func formatStream(in io.Reader, out io.Writer) error {
	source, err := io.ReadAll(in)
	if err == nil {
		source, err = ruledsl.Format("<stdin>", source)
	}
	if err == nil {
		_, err = out.Write(source)
	}
	return err
}

func rulesFiles(paths []string) (files []string, err error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, root := range paths {
		if info, err := os.Stat(root); err == nil && !info.IsDir() {
			files = append(files, root)
			continue
		}
		// The separator makes the walk follow a root that is a link.
		start := root + string(filepath.Separator)
		err := filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && path != start && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "testdata" || entry.Name() == "vendor"):
				return filepath.SkipDir
			case !entry.IsDir() && filepath.Ext(path) == ".rules":
				files = append(files, path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("there is no .rules file in %s", strings.Join(paths, ", "))
	}
	return files, nil
}

func formatFile(path string, write bool) (changed bool, err error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return false, err
	}
	formatted, err := ruledsl.Format(path, source)
	if err != nil || bytes.Equal(formatted, source) {
		return false, err
	}
	if write {
		err = wholefile.Write(path, formatted)
	}
	return err == nil, err
}
