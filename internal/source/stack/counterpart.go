package stack

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

// Counterpart is where a folder would be in a base folder, which is a checkout, a part of one, or that very folder.
func Counterpart(folder, base string) string {
	folder, _ = filepath.Abs(folder) // Without a working folder, no file is found either.
	here, _ := filepath.Abs(".")
	// The base may stand for any of the folders above, up to the top of a checkout or else the working one.
	above := []string{folder}
	for at := folder; !isCheckout(at) && at != filepath.Dir(at); at = filepath.Dir(at) {
		above = slices.Insert(above, 0, filepath.Dir(at))
	}
	if at := slices.Index(above, here); at >= 0 && !isCheckout(above[0]) {
		above = above[at:]
	}
	from := func(at string) string {
		within, _ := filepath.Rel(at, folder)
		return filepath.Join(base, within)
	}
	// The surest sign comes first.
	for _, standsFor := range []func(i int) bool{
		func(i int) bool { return isCheckout(base) && isCheckout(above[i]) },
		func(i int) bool { return above[i] != folder && IsFolder(from(above[i])) },
		func(i int) bool { return filepath.Base(above[i]) == filepath.Base(base) },
		func(i int) bool {
			return above[i] != folder && IsFolder(filepath.Join(base, filepath.Base(above[i+1])))
		},
		func(i int) bool { return isCheckout(base) && above[i] == here },
	} {
		for i := range above {
			if standsFor(i) {
				return from(above[i])
			}
		}
	}
	return base
}

func isCheckout(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git"))
	return err == nil || IsFolder(filepath.Join(folder, ".github"))
}

// Earlier is the base's copy of a file that goes with a pair, such as its parameters, or empty if it has none.
func (p Pair) Earlier(path, base string) string {
	from, _ := filepath.Abs(filepath.Dir(cmp.Or(p.Path, path)))
	to, _ := filepath.Abs(path)
	relative, _ := filepath.Rel(from, to)
	earlier := filepath.Join(Counterpart(from, base), relative)
	if !isFile(earlier) || !isWithin(earlier, base) || SameFile(earlier, path) {
		return ""
	}
	return earlier
}

func isWithin(path, folder string) bool {
	path, _ = filepath.Abs(path)
	folder, _ = filepath.Abs(folder)
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
