// Package describe puts a report's contents into words, so that the terminal, the files
// and the digests all say the same thing. Its text is plain: a caller escapes it for HTML,
// Markdown or Slack.
package describe

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize/english"

	"tablefit/recommender"
)

// Line makes any text safe for one line of plain text. Line breaks and tabs become
// spaces. Whatever else a terminal or a mail reader would act on instead of showing, such
// as an escape sequence or a bidi override, is spelt out as in "\x1b".
func Line(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var line strings.Builder
	line.Grow(len(text))
	for _, r := range text {
		switch {
		case unicode.IsGraphic(r):
			line.WriteRune(r)
		case unicode.IsSpace(r):
			line.WriteByte(' ')
		default:
			line.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return line.String()
}

// Count writes a number with its noun, as in "1 table" or "2,500 tables".
func Count(n int, noun string) string {
	return recommender.Quantity(n) + " " + english.PluralWord(n, noun, "")
}

// Sentence gives text a capital first letter.
func Sentence(text string) string {
	for _, first := range text {
		return string(unicode.ToUpper(first)) + strings.TrimPrefix(text, string(first))
	}
	return ""
}
