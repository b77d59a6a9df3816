package delimited

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// scanAll describes each record with its line, up to the first error.
func scanAll(t *testing.T, text string, dialect Dialect, blockSize int) (records []string) {
	splitter := NewSplitter(strings.NewReader(text), dialect, blockSize)
	for {
		block, err := splitter.Next()
		if errors.Is(err, io.EOF) {
			return records
		}
		require.NoError(t, err)
		scanner := NewScanner(block, dialect)
		for scanner.Next() {
			records = append(records, fmt.Sprint(scanner.Line, scanner.Fields))
		}
		if scanner.Err() != nil {
			return append(records, scanner.Err().Error())
		}
	}
}

func TestRecordsDoNotDependOnBlockSize(t *testing.T) {
	pieces := []string{"a", ",", ",", ", ", "\n", "\r\n", "\r", `"`, `""`, `\`, `,"x",`, ",\"\n\"\n"}
	for seed := range uint64(5000) {
		random := rand.New(rand.NewPCG(seed, 0))
		var text strings.Builder
		for range random.IntN(20) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		dialect := Dialect{Separator: ',', Quote: '"', Escape: byte(random.IntN(2) * '\\'), Padded: random.IntN(2) == 0}
		require.Equal(t, scanAll(t, text.String(), dialect, 1000), scanAll(t, text.String(), dialect, 1+random.IntN(8)),
			"%q as %+v", text.String(), dialect)
	}
}
