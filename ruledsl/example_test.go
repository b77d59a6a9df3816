package ruledsl_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/riffle/riffle/ruledsl"
)

const untidy = `version 1
// Two filters are one.
normalize MergeFilters[simplify] match Filter(Filter(input,lower),upper)
yield Filter( input, lower.And(upper) ) example "SELECT * FROM (SELECT * FROM a WHERE x > 1) t WHERE y > 1"`

func ExampleError() {
	_, err := ruledsl.Format("filter.rules", []byte("version 1\nnormalize Unfinished match Filter(input, _)"))
	if mistake, ok := errors.AsType[*ruledsl.Error](err); ok {
		fmt.Println(mistake.Pos.Line, mistake.Pos.Column, mistake.Message)
	}
	// Output: 2 44 expected let, when, each or yield, found the end of the file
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
