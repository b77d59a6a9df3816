package equiv

import "math/rand/v2"

// feature numbers something that a plan can be seen to do, such as a comparison being false.
type feature int

// archive keeps the fittest database that has shown each feature.
type archive struct {
	// slots holds each feature's place in elites.
	slots  map[feature]int
	elites []elite
	best   elite
}

type elite struct {
	contents contents
	fitness  float64
}

func (a *archive) features() int { return len(a.elites) }

// offer lets a database replace those that are no fitter, so that values drift where nothing is gained.
func (a *archive) offer(c contents, shown []feature, fitness float64) {
	offered := elite{c, fitness}
	if a.slots == nil {
		a.slots = map[feature]int{}
		a.best = offered
	}
	if fitness >= a.best.fitness {
		a.best = offered
	}
	for _, f := range shown {
		slot, known := a.slots[f]
		switch {
		case !known:
			a.slots[f] = len(a.elites)
			a.elites = append(a.elites, offered)
		case fitness >= a.elites[slot].fitness:
			a.elites[slot] = offered
		}
	}
}

// pick returns a database to change. Each of those kept has the same chance, however many features it holds.
func (a *archive) pick(random *rand.Rand) contents {
	if len(a.elites) == 0 || len(a.best.contents) == 0 || random.IntN(4) == 0 {
		return a.best.contents
	}
	var distinct []elite
	seen := map[*[]row]bool{}
	for _, e := range a.elites {
		if !seen[&e.contents[0]] {
			seen[&e.contents[0]] = true
			distinct = append(distinct, e)
		}
	}
	one, other := oneOf(random, distinct...), oneOf(random, distinct...)
	if other.fitness > one.fitness {
		return other.contents
	}
	return one.contents
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
