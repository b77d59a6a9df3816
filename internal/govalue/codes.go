package govalue

import (
	"strings"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// mostCodes is how many different strings a Column numbers, before it takes the rest as they come.
const mostCodes = 1024

// codes numbers strings, so that a repeated one is checked and copied only once.
type codes struct {
	dictionary *vector.Dictionary
	texts      []string
	byText     map[string]int64
	// guesses has the code last seen for each sketch of a string, which is far cheaper than its hash.
	guesses [256]uint16
}

func newCodes() *codes {
	return &codes{dictionary: vector.NewDictionary(types.Text), byText: map[string]int64{}}
}

func sketch(text string) byte {
	if text == "" {
		return 0
	}
	return byte(len(text))*31 + text[0]*7 + text[len(text)-1]
}

func (c *codes) find(text string) (code int64, known bool) {
	guess := &c.guesses[sketch(text)]
	if int(*guess) < len(c.texts) && c.texts[*guess] == text {
		return int64(*guess), true
	}
	code, known = c.byText[text]
	*guess = uint16(code)
	return code, known
}

// add numbers a string that find does not know.
func (c *codes) add(text string) int64 {
	// It may be part of a far longer one, which is not to be kept alive.
	text = strings.Clone(text)
	code := int64(c.dictionary.Intern(text)[0])
	c.texts, c.byText[text] = append(c.texts, text), code
	return code
}
