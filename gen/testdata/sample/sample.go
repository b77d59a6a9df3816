// Package sample holds a .rules file of each version of the language.
package sample

import (
	"strconv"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Partitions is a physical property.
type Partitions int

func (p Partitions) SameProperty(other operators.Property) bool { return other == p }

func (p Partitions) Describe(*operators.Query) string { return strconv.Itoa(int(p)) }

func allButFirst(c *memo.Context, inputs []*memo.Group) ([]*memo.Group, bool) {
	return inputs[1:], c.Exploring()
}
