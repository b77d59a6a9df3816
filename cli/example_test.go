package cli_test

import (
	"context"
	"os"
	"strings"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cli"
)

// A program's own riffle command passes such options to Main.
func ExampleRun() {
	args := []string{"sql", "--format", "csv", "-c", "SELECT shout('hello')"}
	cli.Run(context.Background(), args, os.Stdin, os.Stdout, os.Stderr, riffle.WithGoFunction("shout", strings.ToUpper))
	// Output:
	// shout
	// HELLO
}
