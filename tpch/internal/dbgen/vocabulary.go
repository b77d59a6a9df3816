package dbgen

// weighted is a list of words that each have the same weight.
type weighted struct {
	weight int
	words  []string
}

// The vocabulary of comments. "whithout" is spelled so in the reference data.
var (
	nouns = []weighted{
		{40, []string{"packages", "requests", "accounts", "deposits"}},
		{20, []string{"foxes", "ideas", "theodolites", "pinto beans", "instructions"}},
		{10, []string{"dependencies", "excuses", "platelets", "asymptotes"}},
		{5, []string{"courts", "dolphins"}},
		{1, []string{
			"multipliers", "sauternes", "warthogs", "frets", "dinos", "attainments", "somas", "Tiresias", "patterns",
			"forges", "braids", "frays", "warhorses", "dugouts", "notornis", "epitaphs", "pearls", "tithes", "waters",
			"orbits", "gifts", "sheaves", "depths", "sentiments", "decoys", "realms", "pains", "grouches", "escapades",
			"hockey players",
		}},
	}
	verbs = []weighted{
		{20, []string{"sleep", "wake", "are", "cajole", "haggle"}},
		{10, []string{"nag", "use", "boost"}},
		{5, []string{"affix", "detect", "integrate"}},
		{1, []string{
			"maintain", "nod", "was", "lose", "sublate", "solve", "thrash", "promise", "engage", "hinder", "print",
			"x-ray", "breach", "eat", "grow", "impress", "mold", "poach", "serve", "run", "dazzle", "snooze", "doze",
			"unwind", "kindle", "play", "hang", "believe", "doubt",
		}},
	}
	adjectives = []weighted{
		{20, []string{"special", "pending", "unusual", "express"}},
		{1, []string{
			"furious", "sly", "careful", "blithe", "quick", "fluffy", "slow", "quiet", "ruthless", "thin", "close",
			"dogged", "daring", "brave", "stealthy", "permanent", "enticing", "idle", "busy",
		}},
		{50, []string{"regular"}},
		{40, []string{"final", "ironic"}},
		{30, []string{"even"}},
		{20, []string{"bold"}},
		{10, []string{"silent"}},
	}
	adverbs = []weighted{
		{1, []string{"sometimes", "always", "never"}},
		{50, []string{"furiously", "slyly", "carefully"}},
		{40, []string{"blithely"}},
		{30, []string{"quickly"}},
		{20, []string{"fluffily"}},
		{1, []string{
			"slowly", "quietly", "ruthlessly", "thinly", "closely", "doggedly", "daringly", "bravely", "stealthily",
			"permanently", "enticingly", "idly", "busily", "regularly", "finally", "ironically", "evenly", "boldly",
			"silently",
		}},
	}
	prepositions = []weighted{
		{50, []string{"about", "above", "according to", "across", "after"}},
		{40, []string{"against", "along"}},
		{30, []string{"alongside of", "among"}},
		{20, []string{"around"}},
		{10, []string{"at"}},
		{1, []string{
			"atop", "before", "behind", "beneath", "beside", "besides", "between", "beyond", "by", "despite", "during",
			"except", "for", "from", "in place of", "inside", "instead of", "into", "near", "of", "on", "outside",
			"over", "past", "since", "through", "throughout", "to", "toward", "under", "until", "up", "upon",
			"whithout", "with", "within",
		}},
	}
	auxiliaries = []weighted{
		{1, []string{
			"do", "may", "might", "shall", "will", "would", "can", "could", "should", "ought to", "must",
			"will have to", "shall have to", "could have to", "should have to", "must have to", "need to", "try to",
		}},
	}
	terminators = []weighted{
		{50, []string{"."}},
		{1, []string{";", ":", "?", "!", "--"}},
	}
)
