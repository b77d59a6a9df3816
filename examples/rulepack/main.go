// Rulepack is the riffle command with a band join and Yannakakis's semi-join reduction added,
// through public API only.
package main

import (
	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cli"
	"github.com/riffle/riffle/examples/rulepack/bandjoin"
	"github.com/riffle/riffle/examples/rulepack/yannakakis"
)

//go:generate go tool rulegen bandjoin yannakakis tour

func main() { cli.Main(riffle.WithPack(bandjoin.Pack()), riffle.WithPack(yannakakis.Pack())) }
