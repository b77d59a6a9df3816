package catalog_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// capitals is a source that can only be looked up, by country.
type capitals struct {
	schema catalog.Schema
	cities map[string]string
}

func (c *capitals) Schema() *catalog.Schema         { return &c.schema }
func (c *capitals) Statistics() *catalog.Statistics { return nil }
func (c *capitals) Access() *catalog.Access         { return &catalog.Access{Keys: [][]int{{0}}} }
func (c *capitals) Accepts(*catalog.Expr) bool      { return false }

func (c *capitals) Fetch(_ context.Context, request *catalog.Request, emit func(*vector.Batch) error) error {
	var found [2][]string
	for i := range request.Values[0].Len() {
		country := request.Values[0].Text(i)
		if city, ok := c.cities[country]; ok {
			found[0], found[1] = append(found[0], country), append(found[1], city)
		}
	}
	var columns []*vector.Vector
	for _, ordinal := range request.Columns {
		columns = append(columns, vector.FromStrings(types.Text, found[ordinal], nil))
	}
	return emit(vector.NewBatch(len(found[0]), columns...))
}

func ExampleConnector() {
	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	source := &capitals{
		schema: catalog.Schema{Name: "capitals", Columns: []catalog.Column{{Name: "country", Type: types.Text}, {Name: "city", Type: types.Text}}},
		cities: map[string]string{"Peru": "Lima", "Ghana": "Accra"},
	}
	if err := db.Attach(ctx, source); err != nil {
		log.Fatal(err)
	}
	result, err := db.Query(ctx, "SELECT name, city FROM (VALUES ('Peru'), ('Atlantis')) v (name) LEFT JOIN capitals ON country = name ORDER BY 1")
	if err != nil {
		log.Fatal(err)
	}
	for row := range result.Rows() {
		fmt.Println(row)
	}
	// Output:
	// [Atlantis NULL]
	// [Peru Lima]
}

func ExamplePartitioning() {
	schema := &catalog.Schema{Columns: []catalog.Column{{Name: "year", Type: types.Int32}}}
	decades := &catalog.Partitioning{Columns: []int{0}, Bounds: []types.Value{types.NewInt(2000), types.NewInt(2010), types.NewInt(2020)}}
	year := func(n int64) []types.Value { return []types.Value{types.NewInt(n)} }
	fmt.Println(decades.Of(schema, year(2010)))
	fmt.Println(decades.Holding(schema, []catalog.KeyRange{{Start: catalog.Bound{Key: year(1995)}, End: catalog.Bound{Key: year(2010), Exclusive: true}}}))
	// Output:
	// 2
	// [0 1]
}
