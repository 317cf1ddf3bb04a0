package stack

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tablefit/internal/source/iac"
)

// Pair is a file to check, with its earlier version. Either is empty if only the other exists.
type Pair struct {
	Path, Base string
	// Named means that the owner named this very file, and not a folder or a pattern.
	Named bool
	// Moved means that the two were paired by their tables, and not by their paths.
	Moved bool
}

// Pairs lists what files, folders and patterns name, now or in the base. That is a file, a folder or empty.
func Pairs(patterns []string, base string) (all []Pair, err error) {
	hasBases := IsFolder(base)
	if hasBases {
		patterns = slices.Concat(patterns, unexpanded(patterns))
	}
	for _, pattern := range patterns {
		pairs, err := pairsOf(filepath.Clean(pattern), base)
		if err != nil {
			return nil, err
		}
		all = append(all, pairs...)
	}
	// Of two files that lead to one base, it is that of the nearer.
	slices.SortStableFunc(all, func(a, b Pair) int { return cmp.Or(len(a.Path)-len(b.Path), cmp.Compare(a.Path, b.Path)) })
	var present, gone []Pair
	for _, pair := range all {
		switch {
		case pair.Path == "":
			gone = append(gone, pair)
		case !slices.ContainsFunc(present, func(p Pair) bool { return p.Path == pair.Path }):
			if hasBases && slices.ContainsFunc(present, pair.sharesBase) {
				pair.Base = ""
			}
			present = append(present, pair)
		}
	}
	for _, pair := range gone {
		if slices.ContainsFunc(present, pair.sharesBase) {
			continue
		}
		if at := slices.IndexFunc(present, pair.movedTo); at >= 0 {
			present[at].Base, present[at].Moved = pair.Base, true
		} else {
			present = append(present, pair)
		}
	}
	return present, nil
}

func (p Pair) sharesBase(other Pair) bool { return p.Base == other.Base }

func (p Pair) movedTo(other Pair) bool {
	if name := NameOf(other.Path); other.Base != "" || name != "" {
		return other.Base == "" && name == NameOf(p.Base) && !relocates(p.Base, other.Path)
	}
	now, _ := iac.ReadFile(other.Path, iac.Options{}) // What cannot be read continues nothing, and is reported later.
	was, _ := iac.ReadFile(p.Base, iac.Options{})
	return now.Continues(was)
}

// unexpanded is the pattern that a shell has turned into these paths, leaving out the files that are gone.
func unexpanded(paths []string) []string {
	if len(paths) < 2 {
		return nil
	}
	parts, last := strings.Split(filepath.ToSlash(paths[0]), "/"), strings.Split(filepath.ToSlash(paths[len(paths)-1]), "/")
	for i := range min(len(parts), len(last)) {
		if parts[i] != last[i] {
			parts[i] = "*" + filepath.Ext(parts[i])
		}
	}
	pattern := filepath.FromSlash(strings.Join(parts, "/"))
	if matches, _ := filepath.Glob(pattern); !slices.Equal(slices.Sorted(slices.Values(matches)),
		slices.Sorted(slices.Values(paths))) {
		return nil
	}
	return []string{pattern}
}

func pairsOf(pattern, base string) (pairs []Pair, err error) {
	if IsFolder(pattern) {
		if pairs, err = pairsIn(pattern, "**", base); err == nil && len(pairs) == 0 {
			err = fmt.Errorf("%s holds no template and no plan", pattern)
		}
		return pairs, err
	}
	if _, err := os.Stat(pattern); err == nil || pattern == "-" {
		return []Pair{named(pattern, base)}, nil
	}
	matches, _ := filepath.Glob(pattern) // A malformed pattern matches nothing.
	for _, match := range matches {
		inner := []Pair{named(match, base)}
		if IsFolder(match) {
			if inner, err = pairsIn(match, "**", base); err != nil {
				return nil, err
			}
		}
		pairs = append(pairs, inner...)
	}
	// Only a search finds what is gone, or is at any depth.
	var found []Pair
	if folder, rest := doublestar.SplitPattern(filepath.ToSlash(pattern)); IsFolder(base) || strings.Contains(rest, "**") {
		found, err = pairsIn(filepath.FromSlash(folder), rest, base)
	}
	if pairs = append(pairs, found...); len(pairs) == 0 {
		// Reading it reports that it is missing.
		pairs = []Pair{named(pattern, base)}
	}
	return pairs, err
}

func named(path, base string) Pair {
	if !IsFolder(base) {
		return Pair{Path: path, Base: base, Named: true}
	}
	// What SAM has built is a copy of the template above it.
	for _, source := range []string{path, strings.Replace(path, filepath.Join(".aws-sam", "build"), ".", 1)} {
		if earlier := filepath.Join(Counterpart(filepath.Dir(source), base), filepath.Base(source)); isFile(earlier) {
			return Pair{Path: path, Base: earlier, Named: true}
		}
	}
	return Pair{Path: path, Named: true}
}

// pairsIn takes a pattern for files within a folder, or for the folders that hold them.
func pairsIn(folder, pattern, base string) (pairs []Pair, err error) {
	wanted := func(path string) bool {
		return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
	}
	names, err := filesIn(folder, wanted)
	if err != nil {
		return nil, err
	}
	var before []string
	earlier, hasBases := "", IsFolder(base)
	if hasBases {
		earlier = Counterpart(folder, base)
		if before, err = filesIn(earlier, wanted); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, before)))) {
		var pair Pair
		if slices.Contains(names, name) {
			pair.Path = filepath.Join(folder, name)
		}
		if slices.Contains(before, name) {
			pair.Base = filepath.Join(earlier, name)
		} else if !hasBases {
			pair.Base = base
		}
		// The base may lie within the folder, and be found there too.
		if base == "" || pair.Path == "" || isWithin(folder, base) || !isWithin(pair.Path, base) {
			pairs = append(pairs, pair)
		}
	}
	return pairs, nil
}

// Unchanged reports whether a file has the very bytes of its base.
func (p Pair) Unchanged() bool {
	now, err := os.ReadFile(p.Path)
	was, otherErr := os.ReadFile(p.Base)
	return err == nil && otherErr == nil && bytes.Equal(now, was)
}
