package cost

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAKeptProfileOpens(t *testing.T) {
	p, err := LoadProfile("testdata/profile-v1.json")
	require.NoError(t, err)
	assert.Equal(t, "a kept sample", p.Machine())
	assert.Equal(t, 1234.0, p.Coefficients()["startup"])
}

func TestTheBuiltInProfileHasEveryCoefficient(t *testing.T) {
	var file profileFile
	require.NoError(t, json.Unmarshal(defaultJSON, &file))
	assert.Equal(t, DefaultProfile().Coefficients(), file.Coefficients)
}

func TestAProfileReadsBackAndFillsInTheRest(t *testing.T) {
	var partial, again Profile
	require.NoError(t, json.Unmarshal([]byte(`{"version": 1, "coefficients": {"sort_step": 77}}`), &partial))
	want := DefaultProfile().Coefficients()
	want["sort_step"] = 77
	assert.Equal(t, want, partial.Coefficients())
	text, err := json.Marshal(&partial)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &again))
	assert.Equal(t, partial, again)
}

func TestBadProfiles(t *testing.T) {
	for text, message := range map[string]string{
		`{"version": 2, "coefficients": []}`: "version 2",
		`{"coefficients": {}}`:               `needs a "version"`,
		`[1]`:                                "not a cost profile",
		`{"version": 1, "coefficients": {"sort_stop": 1}}`:   `did you mean "sort_step"`,
		`{"version": 1, "coefficients": {"sort_step": -1}}`:  "sort_step is -1",
		`{"version": 1, "coefficients": {"startup": 1e300}}`: "startup is 1e+300",
	} {
		assert.ErrorContains(t, new(Profile).UnmarshalJSON([]byte(text)), message)
	}
	_, err := LoadProfile("testdata/absent.json")
	assert.ErrorContains(t, err, "cost profile testdata/absent.json")
}
