// Package tour uses, each in a few lines, the ways to extend Riffle that the other two packs do not.
// It is for reading and copying from, and makes no query faster.
package tour

import (
	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/search"
)

// Pack returns all the extensions.
func Pack() riffle.Pack {
	return riffle.Pack{
		Optimizer: optimizer.Pack{
			Rules:        Rules(),
			Replaces:     map[string]string{"ImplementShortTopN": "ImplementTopN"},
			Order:        [][]string{{"ImplementSkipRepeats", "ImplementHashAggregate"}, {"BuildOnRight", "PlaceRuntimeFilters"}},
			Requirements: map[*operators.Def]search.RequireFunc{SkipRepeatsDef: requireClustered, ClusterDef: provideClustered},
			Enumerator:   smallestFirst,
			Strategy:     breadthFirst,
			Estimators:   map[string]optimizer.Choice[cardinality.Estimator]{"gloomy": optimizer.Fixed[cardinality.Estimator](gloomy{})},
			CostModels:   map[string]optimizer.Choice[cost.Model]{"nohash": optimizer.Fixed[cost.Model](noHash{})},
			Phases: []optimizer.Phase{{
				Name: "CommuteTop", Tags: []string{"tour"}, Run: commuteTop,
				Doc:      "An inner join gives the same rows with its inputs swapped.",
				Examples: []string{"SELECT * FROM a JOIN (b FULL JOIN d ON b.k = d.k) ON a.x = b.x + d.x"},
			}},
			Passes: []optimizer.Pass{{
				Name: "BuildOnRight", Tags: []string{"tour"}, Run: buildOnRight,
				Doc:      "Every hash join is built on its right input, which is valid for any kind of join.",
				Examples: []string{"SELECT * FROM d LEFT JOIN b ON d.k = b.k"},
			}},
		},
		Execution:  map[*operators.Def]engine.Operator{ClusterDef: runCluster, SkipRepeatsDef: runSkipRepeats},
		Functions:  []*catalog.Function{onesFunction()},
		Aggregates: []*catalog.Aggregate{productAggregate()},
	}
}
