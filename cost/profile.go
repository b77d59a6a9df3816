package cost

import (
	_ "embed" // for the default profile
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"sync"

	"github.com/riffle/riffle/internal/spelling"
	"github.com/riffle/riffle/types"
)

const profileVersion = 1

// Profile holds the coefficients of the Default model for one machine. It never changes. It
// encodes as the JSON that riffle calibrate writes.
type Profile struct {
	machine string
	values  coefficients
}

type profileFile struct {
	Version      int                `json:"version"`
	Machine      string             `json:"machine"`
	Coefficients map[string]float64 `json:"coefficients"`
}

//go:embed default.json
var defaultJSON []byte

var defaultProfile = sync.OnceValue(func() *Profile {
	p := &Profile{}
	if err := p.decode(defaultJSON); err != nil {
		panic(fmt.Errorf("the built-in cost profile: %w", err))
	}
	return p
})

// DefaultProfile returns the built-in profile.
func DefaultProfile() *Profile { return defaultProfile() }

// NewProfile returns a profile with some coefficients, in nanoseconds. The others are the default profile's.
func NewProfile(machine string, coefficients map[string]float64) (*Profile, error) {
	p := &Profile{machine: machine, values: DefaultProfile().values}
	if err := p.set(coefficients); err != nil {
		return nil, err
	}
	return p, nil
}

// LoadProfile reads a profile from a file.
func LoadProfile(path string) (*Profile, error) {
	text, err := os.ReadFile(path)
	p := &Profile{}
	if err == nil {
		err = p.UnmarshalJSON(text)
	}
	if err != nil {
		return nil, &types.Error{State: types.InvalidParameter, Message: fmt.Sprintf("cost profile %s: %v", path, err), Cause: err}
	}
	return p, nil
}

// Machine describes where the profile was measured.
func (p *Profile) Machine() string { return p.machine }

// Coefficients returns all the coefficients by name.
func (p *Profile) Coefficients() map[string]float64 {
	values := map[string]float64{}
	for name, value := range p.values.named() {
		values[name] = *value
	}
	return values
}

// MarshalJSON implements json.Marshaler.
func (p *Profile) MarshalJSON() ([]byte, error) {
	return json.Marshal(profileFile{profileVersion, p.machine, p.Coefficients()})
}

// UnmarshalJSON fills a new Profile. Coefficients that the text lacks are the default profile's.
func (p *Profile) UnmarshalJSON(text []byte) error {
	p.values = DefaultProfile().values
	return p.decode(text)
}

func (p *Profile) decode(text []byte) error {
	var file profileFile
	switch err := json.Unmarshal(text, &file); {
	case file.Version > profileVersion:
		return types.Errorf(types.InvalidParameter, "the profile has version %d, and this Riffle reads up to %d", file.Version, profileVersion)
	case err != nil:
		return types.Errorf(types.InvalidParameter, "not a cost profile: %v", err)
	case file.Version < 1 || file.Coefficients == nil:
		return types.Errorf(types.InvalidParameter, `not a cost profile: it needs a "version" and "coefficients"`)
	}
	p.machine = file.Machine
	return p.set(file.Coefficients)
}

// largestCoefficient is a second. It keeps the cost of any estimate finite.
const largestCoefficient = 1e9

// retired lists the coefficients that the model no longer has. Kept profiles and bundles may name them.
var retired = []string{"select_row"}

func (p *Profile) set(values map[string]float64) error {
	named := p.values.named()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		if slices.Contains(retired, name) {
			continue
		}
		if named[name] == nil {
			message := fmt.Sprintf("there is no coefficient %q", name)
			if near := spelling.Nearest(name, slices.Sorted(maps.Keys(named))); near != "" {
				message += fmt.Sprintf("; did you mean %q?", near)
			}
			return types.Errorf(types.InvalidParameter, "%s", message)
		}
		if value < 0 || value > largestCoefficient || math.IsNaN(value) {
			return types.Errorf(types.InvalidParameter, "coefficient %s is %v, and must be from 0 to %v nanoseconds", name, value, largestCoefficient)
		}
		*named[name] = value
	}
	return nil
}
