package dbgen

// wordSize holds the longest word and its space. A copy of fixed size is a single move.
const wordSize = 16

type word struct {
	text   [wordSize]byte
	length int
}

// lexicon repeats each word as often as its weight, so that a weighted pick is one look-up.
type lexicon []word

func newLexicon(classes []weighted) lexicon {
	var all lexicon
	for _, class := range classes {
		for _, text := range class.words {
			w := word{length: len(text) + 1}
			copy(w.text[:], text+" ")
			for range class.weight {
				all = append(all, w)
			}
		}
	}
	return all
}

// maxSentence bounds the bytes that writing one sentence touches.
const maxSentence = 32 * wordSize

// writer writes random sentences, each followed by a space.
type writer struct {
	random stream
	buffer []byte
	end    int

	nouns, verbs, adjectives, adverbs, prepositions, auxiliaries, terminators lexicon
}

func newWriter(random stream, size int) *writer {
	return &writer{
		random: random, buffer: make([]byte, size+maxSentence),
		nouns: newLexicon(nouns), verbs: newLexicon(verbs), adjectives: newLexicon(adjectives),
		adverbs: newLexicon(adverbs), prepositions: newLexicon(prepositions),
		auxiliaries: newLexicon(auxiliaries), terminators: newLexicon(terminators),
	}
}

func (w *writer) word(from lexicon) {
	picked := &from[w.random.index(len(from))]
	*(*[wordSize]byte)(w.buffer[w.end:]) = picked.text
	w.end += picked.length
}

// sentence has five shapes, of weights 3, 3, 3, 1 and 1.
func (w *writer) sentence() {
	shape := w.random.index(11)
	w.nounPhrase()
	if shape >= 9 {
		w.prepositionalPhrase()
	}
	w.verbPhrase()
	switch shape {
	case 3, 4, 5, 10:
		w.prepositionalPhrase()
	case 6, 7, 8, 9:
		w.nounPhrase()
	}
	w.end--
	w.word(w.terminators)
}

// nounPhrase has four shapes, of weights 10, 20, 10 and 50.
func (w *writer) nounPhrase() {
	switch shape := w.random.index(90); {
	case shape >= 40:
		w.word(w.adverbs)
		w.word(w.adjectives)
	case shape >= 30:
		w.word(w.adjectives)
		w.end += copy(w.buffer[w.end-1:], ", ") - 1
		w.word(w.adjectives)
	case shape >= 10:
		w.word(w.adjectives)
	}
	w.word(w.nouns)
}

// verbPhrase has four shapes, of weights 30, 1, 40 and 1.
func (w *writer) verbPhrase() {
	shape := w.random.index(72)
	if shape == 30 || shape == 71 {
		w.word(w.auxiliaries)
	}
	w.word(w.verbs)
	if shape > 30 {
		w.word(w.adverbs)
	}
}

func (w *writer) prepositionalPhrase() {
	w.word(w.prepositions)
	w.end += copy(w.buffer[w.end:], "the ")
	w.nounPhrase()
}
