package diagnose

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/internal/spelling"
)

// Suggest returns a hint that names the candidate nearest to a misspelt name, or "". Failing a near
// one, it takes one that is the name with a prefix, as l_shipdate is of shipdate.
func Suggest(name string, candidates []string) string {
	near := spelling.Nearest(name, candidates)
	if i := slices.IndexFunc(candidates, func(c string) bool { return strings.HasSuffix(c, "_"+name) }); near == "" && i >= 0 {
		near = candidates[i]
	}
	if near == "" {
		return ""
	}
	return `did you mean "` + near + `"?`
}
