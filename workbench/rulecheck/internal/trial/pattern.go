package trial

import (
	"fmt"

	"github.com/riffle/riffle/internal/rulelang"
	"github.com/riffle/riffle/memo"
)

// patternOf names an operator for each level of a rule's pattern. Of a rule written in Go, only the root is known.
func patternOf(rule *memo.Rule) (names []string) {
	file, err := rulelang.Parse(rule.Name, fmt.Appendf(nil, "version %d\n%s", rulelang.Version, rule.Source))
	if err != nil || len(file.Rules) == 0 {
		for _, root := range rule.Roots {
			names = append(names, root.Name)
		}
		return names
	}
	for queue := []*rulelang.Pattern{file.Rules[0].Match}; len(queue) > 0; queue = append(queue[1:], queue[0].Args...) {
		if len(queue[0].Operators) > 0 {
			names = append(names, queue[0].Operators[0].Ident)
		}
	}
	return names
}
