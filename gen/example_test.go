package gen_test

import (
	"fmt"
	"log"
	"maps"
	"slices"

	"github.com/riffle/riffle/gen"
)

func ExampleCompile() {
	files, err := gen.Compile("testdata/sample")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(slices.Sorted(maps.Keys(files)))
	// Output: [named.gen.go rulelist.gen.go sample.gen.go]
}
