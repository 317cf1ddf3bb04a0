package fix

import (
	"cmp"
	"fmt"
	"slices"
)

// span is a stretch of a file, in bytes. Its end is exclusive.
type span struct {
	file       *file
	start, end int
}

func (s span) text() string { return s.file.text[s.start:s.end] }

func (s span) holds(other span) bool {
	return s.file == other.file && s.start <= other.start && other.end <= s.end
}

func (s span) String() string { return fmt.Sprintf("%s:%d", s.file.name, s.file.lineOf(s.start)) }

// shape is what a place holds.
type shape int

const (
	// computed is a reference, a function or anything else that cannot be edited where it stands.
	computed shape = iota
	literal
	mapping
	list
)

// syntax is how a place is written.
type syntax int

const (
	hclBlock syntax = iota
	hclValue
	yamlBlock
	yamlFlow
	jsonValue
)

// place is a value in the owner's code, in any syntax, with where it stands.
type place struct {
	// span is the value, and member is that with its key.
	span
	member  span
	key     string
	shape   shape
	syntax  syntax
	parent  *place
	members []*place
	// value is what a single value comes to, if that is known. It is empty for null.
	value *string
	// shared says why an edit here would reach further than one table, if it would.
	shared string
	// follow, for a reference, gives the place where the value is set, or nil.
	follow func() *place
	// via is the reference that led here.
	via *reference
	// accepts, if set, holds a new value to its parameter's constraints.
	accepts func(value string) bool
}

// reference is one use of a local, a variable or a parameter.
type reference struct {
	from *place
	name string
	// uses are all those of the same value, this one among them.
	uses []span
}

func (p *place) adopt(member *place) {
	member.parent, p.members = p, append(p.members, member)
}

// share marks a place and all in it, if there is a reason.
func (p *place) share(why string) {
	p.shared = cmp.Or(p.shared, why)
	for _, member := range p.members {
		member.share(why)
	}
}

// get is nil if there is no such member, or no such place.
func (p *place) get(keys ...string) *place {
	for _, key := range keys {
		if p == nil {
			return nil
		}
		members := p.resolved().members
		at := slices.IndexFunc(members, func(member *place) bool { return member.key == key })
		if at < 0 {
			return nil
		}
		p = members[at]
	}
	return p
}

// string is empty for a value that is absent or not known.
func (p *place) string() string {
	if p == nil || p.value == nil {
		return ""
	}
	return *p.value
}

// resolved follows references as far as they lead. Its limit ends a cycle.
func (p *place) resolved() *place {
	for hops := 0; p.follow != nil && hops < 20; hops++ {
		next := p.follow()
		if next == nil {
			break
		}
		p = next
	}
	return p
}

// references are those that were followed on the way to a place.
func (p *place) references() []*reference {
	switch {
	case p == nil:
		return nil
	case p.via != nil:
		return append(p.via.from.references(), p.via)
	default:
		return p.parent.references()
	}
}
