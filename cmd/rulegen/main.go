// Rulegen compiles the .rules files in each folder that it is given, or else the current one, to Go.
// It imports no generated code, so it runs even when that is missing or broken.
//
//	//go:generate go run github.com/riffle/riffle/cmd/rulegen
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/riffle/riffle/gen"
)

func main() {
	flag.Usage = func() { fmt.Fprintln(os.Stderr, "usage: rulegen [DIR...]") }
	flag.Parse()
	dirs := flag.Args()
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	for _, dir := range dirs {
		if err := gen.Write(dir); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}
