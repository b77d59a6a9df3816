package ruledsl

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sample(t testing.TB) string {
	source, err := os.ReadFile("../gen/testdata/sample/sample.rules")
	require.NoError(t, err)
	return strings.ReplaceAll(string(source), "\r\n", "\n")
}

func TestFormatRestoresTheLayout(t *testing.T) {
	// White space in comments and strings is not the formatter's.
	tidy, spaces := sample(t), regexp.MustCompile("//.*|\"[^\"]*\"|`[^`]*`|[ ]+|[(),:\\[\\]|]|\n")
	for name, change := range map[string]*strings.Replacer{
		"nothing":      strings.NewReplacer(),
		"wider":        strings.NewReplacer(" ", "\t ", "(", " ( ", ")", " )", ",", " ,", ":", " : ", "[", " [ "),
		"line endings": strings.NewReplacer("\n", " \r\n"),
	} {
		untidy := spaces.ReplaceAllStringFunc(tidy, func(part string) string {
			if strings.ContainsAny(part[:1], "/\"`") {
				return part
			}
			return change.Replace(part)
		})
		formatted, err := Format("sample.rules", []byte(untidy))
		require.NoError(t, err, name)
		assert.Equal(t, tidy, string(formatted), name)
	}
}

// meaning lists a file's words, its comments, and which comments describe declarations.
func meaning(t *testing.T, source []byte) (parts []string) {
	_, p, err := parse("fuzz.rules", source)
	require.NoError(t, err, "%s", source)
	for _, w := range p.words {
		for _, comment := range w.comments {
			parts = append(parts, strings.TrimSpace(comment.text))
		}
		parts = append(parts, w.text)
	}
	for _, start := range p.starts {
		parts = append(parts, strings.Fields(p.words[start].doc)...)
	}
	return parts
}

func FuzzFormatKeepsTheMeaningAndIsStable(f *testing.F) {
	f.Add(sample(f))
	f.Add("// top\n\nversion 1 // after\n// apart\n\nlogical A(\n// inside\ninput Rel, t *T)\n\n\n// last")
	f.Add("version 1 normalize R match /* c */ A(x) when - -x - -1 < 2 * 3 each (A|B)(...) in (y) yield f(1 ...) /* end */")
	f.Fuzz(func(t *testing.T, source string) {
		formatted, err := Format("fuzz.rules", []byte(source))
		if err != nil {
			var mistake *Error
			require.ErrorAs(t, err, &mistake)
			return
		}
		require.Equal(t, meaning(t, []byte(source)), meaning(t, formatted))
		again, err := Format("fuzz.rules", formatted)
		require.NoError(t, err)
		require.Equal(t, string(formatted), string(again))
	})
}
