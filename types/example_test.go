package types_test

import (
	"fmt"
	"log"

	"github.com/riffle/riffle/types"
)

func Example() {
	price, err := types.Parse("19.99", types.Decimal(6, 2))
	if err != nil {
		log.Fatal(err)
	}
	sumType, _ := types.ArithType(types.Add, types.Decimal(6, 2), types.Decimal(6, 2))
	sum, err := types.Arith(types.Add, price, price, sumType)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sum, sumType, types.Compare(sum, types.NewInt(40)))
	// Output: 39.98 decimal(7,2) -1
}
