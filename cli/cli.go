// Package cli is the riffle command. A module with its own rules or functions builds its own
// command by calling Main with options.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/internal/wholefile"
)

// Main runs the command that the process was started with, and exits. The options apply to every
// database that it opens.
func Main(options ...riffle.Option) {
	exitCleanly()
	os.Exit(Run(boundHeap(context.Background()), os.Args[1:], os.Stdin, os.Stdout, os.Stderr, options...))
}

// exitCleanly removes the files that are half written when the process is told to end.
// It listens before it returns, so no file is begun unwatched.
func exitCleanly() {
	const signaled = 128 // what shells add to a signal's number
	ended := make(chan os.Signal, 1)
	for _, fatal := range []os.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(fatal) {
			signal.Notify(ended, fatal)
		}
	}
	go func() {
		received := <-ended
		wholefile.Abandon()
		os.Exit(signaled + int(received.(syscall.Signal)))
	}()
}

// errReported ends a command whose failures have been printed already.
var errReported = errors.New("failed")

// failsWithTwo annotates a command whose exit status 1 is a finding, so that an error needs another.
const failsWithTwo = "fails-with-two"

// Run runs one command line, and returns its exit status: 0, or 1 after any failure. For riffle equiv,
// 1 is a counterexample and 2 an error.
func Run(ctx context.Context, args []string, in io.Reader, out, errOut io.Writer, options ...riffle.Option) int {
	root := &cobra.Command{
		Use:           "riffle",
		Short:         "Riffle is a query optimizer with an SQL engine",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(sqlCommand(options), tpchCommand(options), tpcdsCommand(options), exampleCommand(), benchCommand(options), traceCommand(options), rulesCommand(options), versionCommand())
	root.AddCommand(fuzzCommand(options), bundleCommand(options), rewriteCommand(options), calibrateCommand(options))
	root.AddCommand(statisticsCommand(options))
	root.AddCommand(equivCommand(options))
	finishFlags(root)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nhint: see %s --help", err, cmd.CommandPath())
	})
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(errOut)
	ctx, end := context.WithCancel(ctx)
	defer end()
	ran, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if errors.Is(err, errReported) {
		return 1
	}
	fmt.Fprintln(errOut, "error:", hidePasswords(err.Error()))
	if _, ok := ran.Annotations[failsWithTwo]; ok {
		return 2
	}
	return 1
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintf(cmd.OutOrStdout(), "riffle %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		// In a command that a rule pack builds, Riffle is a dependency.
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == reflect.TypeFor[riffle.DB]().PkgPath() && module.Version != "" && module.Replace == nil {
				return module.Version
			}
		}
	}
	return "(devel)"
}

// interruptible returns a context that Ctrl-C cancels. A second Ctrl-C ends the process.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// isTerminal reports whether a reader or a writer is a terminal.
func isTerminal[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
