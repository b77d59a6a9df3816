package ruledsl_test

import (
	"fmt"
	"log"

	"github.com/riffle/riffle/ruledsl"
)

const untidy = `version 1
// Two filters are one.
normalize MergeFilters[simplify] match Filter(Filter(input,lower),upper)
yield Filter( input, lower.And(upper) ) example "SELECT * FROM (SELECT * FROM a WHERE x > 1) t WHERE y > 1"`

func ExampleParse() {
	file, err := ruledsl.Parse("filter.rules", []byte(untidy))
	if err != nil {
		log.Fatal(err)
	}
	rule := file.Rules[0]
	fmt.Println(rule.Pos, rule.Kind, rule.Name, rule.Tags, rule.Match.Operators)

	_, err = ruledsl.Parse("filter.rules", []byte("version 1\nnormalize Unfinished match Filter(input, _)"))
	fmt.Println(err)
	// Output:
	// filter.rules:3:11 normalize MergeFilters [simplify] [Filter]
	// filter.rules:2:44: expected let, when, each or yield, found the end of the file
}

func ExampleFormat() {
	tidy, err := ruledsl.Format("filter.rules", []byte(untidy))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", tidy)
	// Output:
	// version 1
	//
	// // Two filters are one.
	// normalize MergeFilters [simplify]
	//     match   Filter(Filter(input, lower), upper)
	//     yield   Filter(input, lower.And(upper))
	//     example "SELECT * FROM (SELECT * FROM a WHERE x > 1) t WHERE y > 1"
}
