package bundle

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/riffle/riffle/internal/migrate"
	"github.com/riffle/riffle/types"
)

// version is the newest version of the file, and the one that Write writes.
const version = 2

const format = "riffle bundle"

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// Write writes the bundle as JSON. The statistics come last, on one line, so that the rest can be read by eye.
func (b *Bundle) Write(w io.Writer) error {
	stats, err := json.Marshal(b.Statistics)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	rest := *b
	rest.Statistics = nil
	if err := encoder.Encode(struct {
		header
		*Bundle
	}{header{format, version}, &rest}); err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n}\n", bytes.TrimSuffix(text.Bytes(), []byte("null\n}\n")), stats)
	return err
}

// Load reads a file that Write wrote, in this or any earlier release.
func Load(path string) (*Bundle, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var found header
	b := &Bundle{}
	invalid := func(problem string, args ...any) (*Bundle, error) {
		return nil, types.Errorf(types.InvalidParameter, "%s: %s", path, fmt.Sprintf(problem, args...))
	}
	switch err := json.Unmarshal(text, &found); {
	case err != nil:
		return invalid("it is not a bundle, or is damaged: %v", err)
	case found.Format != format || found.Version < 1:
		return invalid("it is not a bundle")
	case found.Version > version:
		return invalid("the bundle has version %d, and this Riffle reads up to version %d", found.Version, version)
	}
	if err := json.Unmarshal(text, b); err != nil {
		return invalid("the bundle is damaged: %v", err)
	}
	if b.Query == "" || b.Statistics == nil {
		return invalid("the bundle is damaged: it lacks its query or its statistics")
	}
	if found.Version == 1 {
		b.Query = migrate.TypesAsText(b.Query)
	}
	return b, nil
}
