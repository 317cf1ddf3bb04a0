package human

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize/english"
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

// SomeOf lists examples out of a total, as in "a and b" or "a, b and 7 more".
func SomeOf(examples []string, total int) string {
	if more := total - len(examples); more > 0 {
		return strings.Join(examples, ", ") + " and " + Quantity(more) + " more"
	}
	return english.WordSeries(examples, "and")
}

// Effect says what a saving does to the bill, as in "saves $12.00 a month".
func Effect(saving float64) string {
	switch cents := Cents(saving); {
	case cents > 0:
		return "saves " + Dollars(cents) + " a month"
	case cents < 0:
		return "costs " + Dollars(-cents) + " more a month"
	default:
		return "costs the same each month"
	}
}

// Tally lists counts, as in "4 at risk, 3 to keep".
type Tally []string

// Add leaves out a count of none.
func (t *Tally) Add(count int, what string) {
	if count > 0 {
		*t = append(*t, Quantity(count)+" "+what)
	}
}

// Say is fmt.Sprintf for a sentence. It writes every number as people read it, so its verbs are all %v.
func Say(format string, values ...any) string {
	return Sentence(Phrase(format, values...))
}

// Phrase is Say for a part of a sentence.
func Phrase(format string, values ...any) string {
	for i, value := range values {
		switch number := value.(type) {
		case int:
			values[i] = Quantity(number)
		case float64:
			values[i] = Quantity(number)
		}
	}
	return fmt.Sprintf(format, values...)
}

// Failure writes an error as a sentence.
func Failure(err error) string {
	return Sentence(err.Error()) + "."
}
