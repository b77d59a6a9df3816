package files

import (
	"io"
	"os"

	"github.com/riffle/riffle/engine/files/internal/delimited"
)

// ReadText returns a file of text, such as a script of SQL, as UTF-8. It takes the same encodings as a CSV file may have.
func ReadText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", inFile(path, err)
	}
	defer file.Close() //nolint:errcheck // The file is only read.
	decoded, err := delimited.Decode(file, "")
	if err != nil {
		return "", inFile(path, err)
	}
	block := delimited.Block{Line: 1}
	if block.Text, err = io.ReadAll(decoded); err == nil {
		block, err = block.ToUTF8(false)
	}
	return string(block.Text), inFile(path, err)
}
