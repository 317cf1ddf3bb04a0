package htmlreport

import (
	"crypto/rand"
	"html"
	"html/template"
	"strconv"
	"strings"

	"tablefit/analyzer"
	"tablefit/internal/output/describe"
)

// links makes the tables that a section names into links to their cards. Sections are plain text, in which a
// table called "writes" cannot be told from the word. So they are written with a token for each name.
type links struct {
	names   describe.Names
	entries []entry
	// fence stands either side of an entry's number. It is random, so that no text from outside holds it.
	fence string
}

func newLinks(names describe.Names, entries []entry) links {
	return links{names: names, entries: entries, fence: rand.Text()}
}

// tokens are the names to write sections with.
func (l links) tokens() describe.Names {
	tokens := l.names
	tokens.Instead = make(map[analyzer.TableID]string, len(l.entries))
	for i, e := range l.entries {
		if tokens.Instead[e.Table.TableID] == "" {
			tokens.Instead[e.Table.TableID] = l.fence + strconv.Itoa(i) + l.fence
		}
	}
	return tokens
}

// in puts a link in the place of each token.
func (l links) in(drawn template.HTML) (template.HTML, error) {
	pieces := strings.Split(string(drawn), l.fence)
	for i := 1; i < len(pieces); i += 2 {
		at, err := strconv.Atoi(pieces[i])
		if err != nil {
			return "", err
		}
		e := l.entries[at]
		pieces[i] = `<a class="table" href="` + e.Link() + `">` + html.EscapeString(l.names.Of(e.Table.TableID)) + "</a>"
	}
	return template.HTML(strings.Join(pieces, "")), nil
}
