// Package operators defines what plans are made of: columns, scalars, logical operators and
// their properties. The operators are declared in the .rules files here, and another module
// declares its own in the same way. Package physical has the physical ones.
package operators

import (
	"hash/maphash"
	"sync"
)

// Operator is an operator's own fields, without its inputs. The rule compiler implements it for
// each declared operator, on a pointer to a struct that is not changed once it is in use.
type Operator interface {
	Def() *Def
	Hash(h Hash) Hash
	Equal(other Operator) bool
	// Rewrite returns a copy whose columns and scalars are replaced.
	Rewrite(r *Rewriter) Operator
	// Use records the columns and scalars that the operator mentions.
	Use(u *Usage)
	// Describe gives each field as text.
	Describe(q *Query) []Detail
}

// Def identifies an operator, by its address.
type Def struct {
	Name string
	Sort Sort
	// Classes names the classes that the operator belongs to.
	Classes []string
}

// Sort says whether an operator is scalar, logical or physical.
type Sort uint8

// The sorts of operator.
const (
	ScalarSort Sort = iota
	LogicalSort
	PhysicalSort
)

// Field is what the type of an operator's field implements, unless it is a plain comparable
// value that mentions no column.
type Field[T any] interface {
	Hash(h Hash) Hash
	Equal(other T) bool
	Rewrite(r *Rewriter) T
	Use(u *Usage)
	Describe(q *Query) string
}

// Detail is one field of an operator, as text. It is empty for a field with nothing in it.
type Detail struct {
	Name, Text string
}

// Usage collects what an operator mentions.
type Usage struct {
	// Reads holds the columns that it reads, and Defines those that it creates.
	Reads, Defines    ColSet
	Volatile, CanFail bool
}

// Defining returns u with cols counted as defined rather than read.
func (u Usage) Defining(cols ColSet) Usage {
	u.Reads, u.Defines = u.Reads.Minus(cols), u.Defines.Union(cols)
	return u
}

// UsageOf returns what op mentions.
func UsageOf(op Operator) Usage {
	scratch := usages.Get().(*Usage)
	op.Use(scratch)
	u := *scratch
	*scratch = Usage{}
	usages.Put(scratch)
	if source, ok := op.(Source); ok {
		return source.SourceUsage(u)
	}
	return u
}

// usages spares UsageOf an allocation, which passing a pointer through an interface would make.
var usages = sync.Pool{New: func() any { return new(Usage) }}

// Source is an operator with a bare list or set of columns that it defines. Such fields otherwise
// count as read.
type Source interface {
	// SourceUsage corrects the usage that the operator's fields recorded.
	SourceUsage(fields Usage) Usage
}

// Hash is a running hash of operators and their fields.
type Hash uint64

// Add mixes v into the hash.
func (h Hash) Add(v uint64) Hash {
	x := (uint64(h) ^ v) * 0x9e3779b97f4a7c15
	return Hash(x ^ x>>29)
}

// plainSeed differs between processes, so nothing may depend on the order of hashes.
var plainSeed = maphash.MakeSeed()

// HashPlain mixes a field that is a plain comparable value into h.
func HashPlain[T comparable](h Hash, v T) Hash { return h.Add(maphash.Comparable(plainSeed, v)) }

// Node is a logical plan as a tree, the form that the optimizer takes.
type Node struct {
	Op     Operator
	Inputs []*Node
}

// NewNode returns op applied to inputs.
func NewNode(op Operator, inputs ...*Node) *Node { return &Node{Op: op, Inputs: inputs} }
