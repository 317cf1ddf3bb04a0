package snapshot

import (
	"fmt"
	"regexp"
	"strings"

	"tablefit/analyzer"
)

// pseudonyms numbers names in the order met. A hash would let anyone test a guess.
type pseudonyms struct {
	byKind map[string]map[string]string
	// inText has every name, whatever its kind.
	inText map[string]string
}

func newPseudonyms() pseudonyms {
	return pseudonyms{byKind: map[string]map[string]string{}, inText: map[string]string{}}
}

func (p pseudonyms) of(kind, name string) string {
	return p.numbered(kind+"-%d", name)
}

func (p pseudonyms) account(id string) string {
	return p.numbered("%012d", id)
}

func (p pseudonyms) numbered(format, name string) string {
	if name == "" {
		return ""
	}
	if p.byKind[format] == nil {
		p.byKind[format] = map[string]string{}
	}
	known := p.byKind[format]
	if known[name] == "" {
		known[name] = fmt.Sprintf(format, len(known)+1)
	}
	p.inText[name] = known[name]
	return known[name]
}

func (p pseudonyms) tableID(id analyzer.TableID) analyzer.TableID {
	id.Account = p.account(id.Account)
	if keyspace, table, found := strings.Cut(id.Name, "."); found && id.Service == analyzer.Keyspaces {
		// CQL names have no hyphens.
		id.Name = p.numbered("keyspace_%d", keyspace) + "." + p.numbered("table_%d", table)
	} else {
		id.Name = p.of("table", id.Name)
	}
	return id
}

var (
	// private matches what may hold names that the scan never listed: ARNs, URLs, quoted
	// text, resource ids, addresses, access key ids, and a name after the word for it.
	private = regexp.MustCompile(strings.Join([]string{
		`(?:\barn:|\bhttps?://)[^\s"]*[^\s".,:;)]`,
		`"(?:[^"\\]|\\.)*"`, `\B'[^']*'\B`,
		`\b(?:table|keyspace|role|user)/\S*[^\s".,:;)]`,
		`[\w.+-]+@[\w.-]*\w`, `\b\d{1,3}(?:\.\d{1,3}){3}\b`, `\bA[KS]IA[A-Z0-9]{16}\b`,
	}, "|"))
	namedAfterWord = regexp.MustCompile(`\b((?i:role|profile|keyspace)(?:: | ))[\w+=,.@/-]*\w`)
	word           = regexp.MustCompile(`[\w.-]+`)
	accountID      = regexp.MustCompile(`\b\d{12}\b`)
)

const hiddenText = "[hidden]"

// scrub rewrites a message. It would rather hide a harmless word than keep a name.
func (p pseudonyms) scrub(text string) string {
	text = private.ReplaceAllString(text, hiddenText)
	text = namedAfterWord.ReplaceAllString(text, "${1}"+hiddenText)
	return word.ReplaceAllStringFunc(text, func(token string) string {
		name := strings.TrimRight(token, ".")
		if pseudonym := p.inText[token]; pseudonym != "" {
			return pseudonym
		}
		if pseudonym := p.inText[name]; pseudonym != "" {
			return pseudonym + token[len(name):]
		}
		pieces := strings.Split(token, ".")
		for i, piece := range pieces {
			if pieces[i] = p.inText[piece]; pieces[i] == "" {
				pieces[i] = accountID.ReplaceAllStringFunc(piece, p.account)
			}
		}
		return strings.Join(pieces, ".")
	})
}
