package sqldriver

import (
	"database/sql/driver"
	"errors"

	"github.com/riffle/riffle/types"
)

// final hides a driver.ErrBadConn that came from a source or a user's function. Package sql would
// take it to be about this connection, drop that with its settings, and run the statements again.
func final(err error) error {
	failure, ok := errors.AsType[*types.Error](err)
	if !ok || !errors.Is(err, driver.ErrBadConn) {
		return err
	}
	hidden := *failure
	hidden.Cause = nil
	return &hidden
}
