package eval

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// likeTest returns the test for a constant pattern, unless it is malformed.
func likeTest(arg *operators.Scalar, pattern string, want bool, check func() error) (test, bool) {
	pace := &pacer{check: check}
	matches, ok := compileLike(pattern, pace)
	if !ok {
		return test{}, false
	}
	var sweep sweeper
	if strings.HasPrefix(pattern, "%") && strings.HasSuffix(pattern, "%") && !strings.Contains(pattern, `\`) {
		literals := strings.FieldsFunc(pattern, func(r rune) bool { return r == '%' || r == '_' })
		sweep.literals = slices.DeleteFunc(literals, func(literal string) bool { return len(literal) < minSweepLiteral })
	}
	t, matching := textTest(arg, matches, want), textTest(arg, matches, true).pass
	t.pace = pace
	rowByRow := t.pass
	var found []int32
	t.pass = func(args []*vector.Vector, rows, out []int32) []int32 {
		found = vector.Resize(found, len(rows))
		if args[0].Dictionary() != nil {
			return rowByRow(args, rows, out)
		}
		switch candidates, ok := sweep.candidates(args[0], rows, found); {
		case !ok:
			return rowByRow(args, rows, out)
		case want:
			return matching(args, candidates, out)
		default:
			return vector.Subtract(rows, matching(args, candidates, found), out)
		}
	}
	return t, true
}

// likeVarying is for a pattern that is not a constant.
func likeVarying(check func() error) shortcut {
	return lift.Partial2(func(text, pattern string) (int64, error) {
		matched, err := types.LikeChecked(text, pattern, check)
		return int64(vector.Count(matched)), err
	}).After(likeUniform).Kernel(catalog.Call{Result: types.Bool, Check: check})
}

// likeUniform matches a batch whose rows all have one pattern, as those of a nested loop do.
func likeUniform(call catalog.Call) shortcut {
	var out vector.Buffer
	var passed []int32
	return func(args []*vector.Vector) *vector.Vector {
		n := args[0].Len()
		if n < minSweepRows || !isUniform(args[1]) {
			return nil
		}
		t, ok := likeTest(nil, args[1].Text(0), true, call.Check)
		if !ok {
			return nil
		}
		flags := reserveBools(&out, n)
		clear(flags)
		passed = vector.Resize(passed, n)
		for _, row := range t.pass(args, vector.Sequence(n), passed) {
			flags[row] = 1
		}
		if t.stopped() != nil {
			return nil
		}
		return out.FinishInts(0, 1, args[0].Nulls())
	}
}

// compileLike returns a matcher for a pattern, or false if the pattern is malformed.
func compileLike(pattern string, pace *pacer) (func(string) bool, bool) {
	if _, err := types.Like("", pattern); err != nil {
		return nil, false
	}
	parts, ok := literalParts(pattern)
	if !ok {
		return func(s string) bool {
			if !pace.spend(len(s) * len(pattern) / bytesPerStep) {
				return false
			}
			matched, err := types.LikeChecked(s, pattern, pace.check)
			pace.err = err
			return matched
		}, true
	}
	prefix, suffix := parts[0], parts[len(parts)-1]
	if len(parts) == 1 {
		return func(s string) bool { return s == prefix }, true
	}
	middle := parts[1 : len(parts)-1]
	return func(s string) bool {
		if len(s) < len(prefix)+len(suffix) || prefix != "" && !strings.HasPrefix(s, prefix) || suffix != "" && !strings.HasSuffix(s, suffix) {
			return false
		}
		s = s[len(prefix) : len(s)-len(suffix)]
		for _, part := range middle {
			at := strings.Index(s, part)
			if at < 0 {
				return false
			}
			s = s[at+len(part):]
		}
		return true
	}, true
}

// literalParts returns the text around each % of a well-formed pattern, or false if it has a _.
func literalParts(pattern string) ([]string, bool) {
	var parts []string
	var part []byte
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '_':
			return nil, false
		case '%':
			parts, part = append(parts, string(part)), part[:0]
			continue
		case '\\':
			i++
		}
		part = append(part, pattern[i])
	}
	return append(parts, string(part)), true
}
