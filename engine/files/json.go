package files

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files/internal/delimited"
	"github.com/riffle/riffle/engine/files/internal/spelling"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
)

// jsonFile is JSON Lines: an object on each line, whose keys are the columns. Lines are cut, and
// values converted, as in delimited text.
type jsonFile struct {
	*textFile
	keys jsonKeys
}

// jsonKeys lists keys in the order of their first use, with a survey of each one's values.
type jsonKeys struct {
	names     []string
	positions map[string]int
	values    []spelling.Survey
}

// find tries the likely position first, since most lines have their keys in one order.
func (k *jsonKeys) find(name []byte, likely int) (position int, ok bool) {
	if likely < len(k.names) && k.names[likely] == string(name) {
		return likely, true
	}
	position, ok = k.positions[string(name)]
	return position, ok
}

func (k *jsonKeys) add(name []byte, likely int) int {
	position, ok := k.find(name, likely)
	if !ok {
		position, k.positions[string(name)] = len(k.names), len(k.names)
		k.names, k.values = append(k.names, string(name)), append(k.values, spelling.Survey{})
	}
	return position
}

// maxJSONKeys stops a file whose keys are data from taking memory for rows × keys values.
const maxJSONKeys = 10_000

// openJSON reads the whole file, since any line may bring a new key.
func openJSON(in *input, options Options) (*jsonFile, error) {
	options = Options{Encoding: options.Encoding, DateOrder: options.DateOrder, DecimalSeparator: '.'}
	f := &jsonFile{textFile: &textFile{input: in, format: JSONL, options: options}, keys: jsonKeys{positions: map[string]int{}}}
	next, err := scanBlocks(f.textFile, func(int64) {}, f.surveyBlock)
	if err != nil {
		return nil, err
	}
	err = parallel.Stream(f.ctx, f.threads, next, func(block *jsonKeys) error {
		for i, name := range block.names {
			position := f.keys.add([]byte(name), i)
			f.keys.values[position].Merge(block.values[i])
		}
		if len(f.keys.names) > maxJSONKeys {
			return at(f.path, types.Errorf(types.BadFileFormat, "the objects have more than the limit of %d different keys", maxJSONKeys))
		}
		return nil
	})
	f.survey = func() (*survey, error) { return &survey{columns: f.keys.values}, nil }
	return f, err
}

func (f *jsonFile) surveyBlock(block delimited.Block) (*jsonKeys, error) {
	keys, allowed := &jsonKeys{positions: map[string]int{}}, f.allowedStyles()
	// lastLine holds where each key was last seen.
	var lastLine []int
	for number, line := range objectLines(block) {
		parallel.StopIfCanceled(f.ctx)
		if line[0] != '{' || !gjson.ValidBytes(line) {
			return nil, inFile(f.path, &delimited.SyntaxError{
				Line: number, Message: "the line is not one JSON object", Hint: "only JSON Lines is read, which has a whole object on each line",
			})
		}
		position := -1
		for key, value, rest := nextMember(line); key != nil; key, value, rest = nextMember(rest) {
			position = keys.add(textOf(key), position+1)
			if position == len(lastLine) {
				lastLine = append(lastLine, 0)
			}
			if lastLine[position] == number {
				return nil, inFile(f.path, &delimited.SyntaxError{Line: number, Message: fmt.Sprintf("the key %s is there twice", key)})
			}
			lastLine[position] = number
			surveyValue(&keys.values[position], value, number, allowed)
		}
	}
	return keys, nil
}

// surveyValue lets a string be a date only as ISO 8601 writes one, and never a number.
func surveyValue(s *spelling.Survey, value []byte, line int, allowed spelling.Style) {
	switch first := value[0]; {
	case first == 'n':
	case first == '[' || first == '{' || first == '"' && !startsWithDate(value[1:]):
		s.AddText()
	default:
		s.Add(textOf(value), line, allowed)
	}
}

func startsWithDate(text []byte) bool {
	_, ok := spelling.ISODate(text[:min(len(text), len(time.DateOnly))])
	return ok
}

func (f *jsonFile) names() []string { return slices.Concat([]string{}, f.keys.names) }

func (f *jsonFile) columns() ([]fileColumn, []string, error) {
	columns := make([]fileColumn, len(f.keys.names))
	for i, name := range columnNames(f.keys.names) {
		columns[i] = surveyedColumn(name, f.keys.names[i], &f.keys.values[i], spelling.DecimalPoint)
	}
	return columns, nil, nil
}

func (f *jsonFile) source(wanted []catalog.Column, advance func(int64)) (storage.Source, error) {
	if len(f.keys.names) == 0 && len(wanted) > 0 {
		return storage.SourceOf(), nil
	}
	positions, missing := matchColumns(f.keys.names, wanted)
	if missing != nil {
		return nil, at(f.path, missing)
	}
	return scanBlocks(f.textFile, advance, func(block delimited.Block) (storage.Batch, error) {
		return f.readBlock(block, wanted, positions)
	})
}

func (f *jsonFile) readBlock(block delimited.Block, wanted []catalog.Column, positions []int) (storage.Batch, error) {
	cells, expected := make([]cellReader, len(wanted)), bytes.Count(block.Text, []byte("\n"))+1
	for i, column := range wanted {
		cells[i] = newCellReader(f.textFile, positions[i], column, expected)
	}
	var numbers lineNumbers
	fields := make([]delimited.Field, len(f.keys.names))
	for number, line := range objectLines(block) {
		parallel.StopIfCanceled(f.ctx)
		clear(fields)
		likely := 0
		for key, value, rest := nextMember(line); key != nil; key, value, rest = nextMember(rest) {
			position, known := f.keys.find(textOf(key), likely)
			likely = position + 1
			if known && string(value) != "null" {
				fields[position] = delimited.Field{Text: textOf(value), Quoted: true}
			}
		}
		for i, position := range positions {
			if err := cells[i].add(fields[position]); err != nil {
				return storage.Batch{}, f.cellError(err, number, wanted[i].Name)
			}
		}
		numbers.add(number)
	}
	return finishBatch(f.path, cells, numbers), nil
}
