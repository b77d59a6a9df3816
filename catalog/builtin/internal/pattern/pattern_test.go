package pattern

import (
	"regexp"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// FuzzPattern checks that matches lie in order within the text, and that package regexp agrees on whether there is one.
func FuzzPattern(f *testing.F) {
	for _, seed := range [][2]string{
		{`^\w+$`, "Zoë"}, {`(a|ab)(c|bcd)(d*)`, "abcd"}, {`\mit\M`, "it's"}, {`x*`, "axb"}, {`(?in)[^a-c]{2,3}?$`, "A\nxyz"}, {`[[:alnum:]_](`, ""},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		if !utf8.ValidString(source) || !utf8.ValidString(text) {
			t.Skip()
		}
		if translated, err := FromSimilar(source, '\\'); err == nil {
			require.True(t, utf8.ValidString(translated))
		}
		p, err := Compile(source, "")
		if err != nil {
			return
		}
		m := p.Matcher()
		defer m.Release()
		found, end := false, 0
		m.Start(text, 0)
		for spans := m.Next(true); spans != nil; spans = m.Next(true) {
			require.Len(t, spans, 2+2*p.Groups())
			require.True(t, end <= spans[0] && spans[0] <= spans[1] && spans[1] <= len(text), "%v", spans)
			found, end = true, spans[1]
		}
		require.Equal(t, found, m.Matches(text))
		if translated, ok := p.Translate(RE2); ok {
			if other, err := regexp.Compile(translated); err == nil {
				require.Equal(t, other.MatchString(text), found, translated)
			}
		}
	})
}
