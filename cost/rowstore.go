package cost

import (
	_ "embed" // for the profile
	"fmt"
	"sync"
)

//go:embed rowstore.json
var rowStoreJSON []byte

var rowStoreProfile = sync.OnceValue(func() *Profile {
	p := &Profile{}
	if err := p.UnmarshalJSON(rowStoreJSON); err != nil {
		panic(fmt.Errorf("the cost profile for row stores: %w", err))
	}
	return p
})

// RowStoreProfile returns a profile for a host that keeps whole rows in memory under ordered indexes,
// and runs its operators a row at a time. It was fitted on go-mysql-server.
func RowStoreProfile() *Profile { return rowStoreProfile() }
