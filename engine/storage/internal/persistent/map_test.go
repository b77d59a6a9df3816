package persistent

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryVersionKeepsItsEntries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	versions, models := []Map[int]{{}}, []map[string]int{{}}
	for i := range 1000 {
		key, model := fmt.Sprint(random.IntN(60)), maps.Clone(models[i])
		if random.IntN(3) == 0 {
			delete(model, key)
			versions = append(versions, versions[i].Without(key))
		} else {
			model[key] = i + 1
			versions = append(versions, versions[i].With(key, i+1))
		}
		models = append(models, model)
	}
	for i, version := range versions {
		require.Equal(t, models[i], maps.Collect(version.All()))
		require.Equal(t, slices.Sorted(maps.Keys(models[i])), version.Keys())
		require.Equal(t, models[i]["7"], version.Get("7"))
	}
}
