// Package tpch makes the data and the 22 queries of the TPC-H benchmark, and checks their answers.
//
// The schema, the queries and the rules for the data are those of the TPC Benchmark H specification,
// copyright the Transaction Processing Performance Council (TPC). Results obtained with this package
// are not comparable to published TPC-H results.
package tpch

import (
	"embed"
	"fmt"
	"strings"

	"github.com/riffle/riffle/tpch/internal/dbgen"
	"github.com/riffle/riffle/types"
)

// Queries is the number of queries. They are numbered from 1.
const Queries = 22

//go:embed queries/*.sql
var templates embed.FS

// Query returns the SQL of a query, without a final semicolon. Seed 0 gives the specification's
// validation parameters, and any other seed draws them as the specification says.
func Query(number int, scale float64, seed uint64) (string, error) {
	if err := checkNumber(number); err != nil {
		return "", err
	}
	if _, err := dbgen.SizesAt(scale); err != nil {
		return "", err
	}
	template, err := templates.ReadFile(fmt.Sprintf("queries/%02d.sql", number))
	if err != nil {
		return "", err
	}
	params := validationParameters(number)
	if seed != 0 {
		params = newDraw(number, seed).parameters(number)
	}
	params["fraction"] = fraction(scale)
	text := strings.TrimSpace(string(template))
	for name, value := range params {
		text = strings.ReplaceAll(text, "{"+name+"}", value)
	}
	return text, nil
}

func checkNumber(number int) error {
	if number < 1 || number > Queries {
		return types.Errorf(types.InvalidParameter, "TPC-H has no query %d: they are numbered 1 to %d", number, Queries)
	}
	return nil
}

// fraction is Q11's share of the stock's value, to the ten places that the official kit prints.
func fraction(scale float64) string {
	return strings.TrimRight(fmt.Sprintf("%.10f", 0.0001/scale), "0")
}
