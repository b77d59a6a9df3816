// Command riffle runs SQL and benchmarks on tables in files and in memory.
package main

import "github.com/riffle/riffle/cli"

func main() { cli.Main() }
