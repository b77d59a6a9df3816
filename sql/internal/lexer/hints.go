package lexer

import "strings"

const hintsOpen, hintsClose = "/*+", "*/"

// Hints returns the inside of the first comment that begins /*+ between two offsets, and where that
// comment starts. Without one it returns to.
func Hints(text string, from, to int) (hints string, start int) {
	if !strings.Contains(text[from:to], hintsOpen) {
		return "", to
	}
	for at := from; at < to; {
		switch rest := text[at:to]; {
		case strings.HasPrefix(rest, hintsOpen):
			end, _ := skipComment(text, at)
			return strings.TrimSuffix(text[at+len(hintsOpen):end], hintsClose), at
		case strings.HasPrefix(rest, "/*"):
			at, _ = skipComment(text, at)
		case strings.HasPrefix(rest, "--"):
			at += strings.IndexAny(rest+"\n", "\r\n")
		case strings.HasPrefix(rest, byteOrderMark):
			at += len(byteOrderMark)
		case rest[0] <= ' ':
			at++
		default:
			at = Next(text, at).End
		}
	}
	return "", to
}
