package pin

import (
	"fmt"
	"hash/fnv"
	"io"
	"regexp"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/search"
)

// DigestStatement returns a digest of a bound query, the schemas of its tables, and the names of the rules.
func DigestStatement(q *operators.Query, rules []*memo.Rule) uint64 {
	digest := fnv.New64a()
	for _, rule := range rules {
		fmt.Fprintln(digest, rule.Name)
	}
	writeNode(digest, q, q.Root)
	return digest.Sum64()
}

func writeNode(out io.Writer, q *operators.Query, node *operators.Node) {
	fmt.Fprintln(out, node.Op.Def().Name, node.Op.Describe(q), len(node.Inputs))
	if scan, ok := node.Op.(*operators.Scan); ok {
		schema := scan.Table.Table.Schema()
		fmt.Fprintln(out, schema.Name, schema.Keys, schema.ForeignKeys)
		for _, column := range schema.Columns {
			fmt.Fprintln(out, column.Name, column.Type, column.NotNull)
		}
	}
	for _, input := range node.Inputs {
		writeNode(out, q, input)
	}
}

// columnID matches what would tell two copies of a plan apart, if an estimator had made columns for one.
var columnID = regexp.MustCompile(`#\d+`)

// DigestPlan returns a digest of a plan's operators.
func DigestPlan(q *operators.Query, plan *search.Winner) uint64 {
	digest := fnv.New64a()
	for queue := []*search.Winner{plan}; len(queue) > 0; queue = append(queue[1:], queue[0].Inputs...) {
		op := queue[0].Expr.Op
		fmt.Fprintln(digest, op.Def().Name, columnID.ReplaceAllString(fmt.Sprint(op.Describe(q)), ""), len(queue[0].Inputs))
	}
	return digest.Sum64()
}
