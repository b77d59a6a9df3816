// Command riffle runs SQL and benchmarks on an in-memory database.
package main

import "github.com/riffle/riffle/cli"

func main() { cli.Main() }
