package digest

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// Slack reads mentions and links between angle brackets. A backtick would end a code span.
	escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'")
	// activeWord could start formatting, a mention, an emoji or a Markdown link. An
	// underscore between two letters or digits does nothing.
	activeWord = regexp.MustCompile(`[*~@]|(^|[^\pL\pN])_|^#|\]\(|:[a-z+][\w+-]*:`)
)

// Escape makes text safe for Slack where formatting is off or does no harm.
func Escape(text string) string {
	return escaper.Replace(text)
}

// markup writes text in the markup of Slack and Chatbot, so that it shows as it is. That
// markup cannot escape its formatting marks, so a word that holds one is set as code.
func markup(text string) string {
	words := strings.Split(Escape(text), " ")
	for i, word := range words {
		if activeWord.MatchString(word) {
			words[i] = "`" + word + "`"
		}
	}
	return strings.Join(words, " ")
}

var chat = style{
	name:   func(name string) string { return "`" + Escape(name) + "`" },
	strong: func(action string) string { return "*" + markup(action) + "*" },
	text:   markup,
}

// MarkupParagraphs is the body in chat markup: the lines of each section, led by its title.
func (d Digest) MarkupParagraphs() [][]string {
	l := d.fitted()
	l.style = chat
	var paragraphs [][]string
	for _, section := range l.sections() {
		if section.title != "" {
			section.lines = slices.Insert(section.lines, 0, "*"+strings.ToUpper(section.title)+"*")
		}
		paragraphs = append(paragraphs, section.lines)
	}
	return paragraphs
}

// PointerMarkup is the pointer to the full report in chat markup.
func (d Digest) PointerMarkup() string {
	text, address := d.pointer()
	if strings.HasPrefix(address, "https://") {
		return "<" + Escape(address) + "|" + strings.TrimSuffix(text, ":") + ">"
	}
	return markup(strings.TrimSpace(text + " " + address))
}

// Icon is an emoji for the severity. Only a digest with nothing open gets a green one.
func (d Digest) Icon() string {
	switch {
	case d.Severity == Risk:
		return ":rotating_light:"
	case d.Severity == Warning || d.Totals.AtRisk > 0:
		return ":warning:"
	case d.Severity == Notice || d.StillOpen.Tables > 0:
		return ":bulb:"
	default:
		return ":white_check_mark:"
	}
}
