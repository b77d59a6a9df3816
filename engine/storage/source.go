package storage

import (
	"errors"
	"fmt"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Batch is some rows for a table: a vector of one length for each of its columns.
type Batch struct {
	Columns []*vector.Vector
	// Place, if set, says where a row came from, as in "orders.csv, line 12".
	Place func(row int) string
}

// Source hands out the work of making a table's rows, in their order. It is called from one
// goroutine until it returns a nil function, and the functions that it returns run in parallel.
type Source func() (func() (Batch, error), error)

// SourceOf returns the source of rows that are made already.
func SourceOf(batches ...Batch) Source {
	return func() (func() (Batch, error), error) {
		if len(batches) == 0 {
			return nil, nil
		}
		batch := batches[0]
		batches = batches[1:]
		return func() (Batch, error) { return batch, nil }, nil
	}
}

// Map returns a source whose batches have been through change, which runs in parallel. Empty
// batches are passed on as they are.
func (s Source) Map(change func(Batch) (Batch, error)) Source {
	return func() (func() (Batch, error), error) {
		read, err := s()
		if read == nil || err != nil {
			return nil, err
		}
		return func() (Batch, error) {
			batch, err := read()
			if err != nil || batch.Rows() == 0 {
				return batch, err
			}
			return change(batch)
		}, nil
	}
}

// Rows returns the number of rows.
func (b Batch) Rows() int {
	if len(b.Columns) == 0 {
		return 0
	}
	return b.Columns[0].Len()
}

func (b Batch) size() (bytes int) {
	for _, column := range b.Columns {
		bytes += column.Size()
	}
	return bytes
}

// locate puts a row's place before the message of an error in one of its columns.
func (b Batch) locate(err error, row int, column string) error {
	var cause *types.Error
	if b.Place == nil || !errors.As(err, &cause) {
		return err
	}
	located := *cause
	located.Message = fmt.Sprintf("%s, column %s: %s", b.Place(row), column, cause.Message)
	return &located
}
