package stack

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tablefit/internal/source/iac"
)

var (
	templateEndings = []string{".json", ".yaml", ".yml", ".template"}
	// declaresResources finds the section of a template, however the rest is damaged.
	declaresResources = regexp.MustCompile(`(?m)^["']?Resources["']?\s*:|AWSTemplateFormatVersion|` +
		`^\s*\{\s*"?Resources"?\s*:|"Resources"\s*:\s*\{|"resource_changes"\s*:|"planned_values"\s*:`)
)

// In lists the templates and plans in a folder and below it, by their paths from there. Of what the CDK wrote, it
// takes the stacks of the manifest, since older ones are left lying, and nested ones are read with their parents.
func In(folder string) (paths []string, err error) {
	manifests := map[string]map[string]iac.Options{}
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		name := entry.Name()
		stacks := manifests[filepath.Dir(path)]
		_, listed := stacks[name]
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			if listed || len(stacks) == 0 && slices.Contains(templateEndings, filepath.Ext(name)) &&
				holdsCode(filepath.Join(folder, path)) {
				paths = append(paths, filepath.FromSlash(path))
			}
		case path != "." && (name[0] == '.' || name == "node_modules" || strings.HasPrefix(name, "asset.")):
			return fs.SkipDir
		default:
			manifests[filepath.FromSlash(path)] = synthesised(filepath.Join(folder, path))
		}
		return nil
	})
	return paths, err
}

// holdsCode is true of a file that cannot be read, so that the cause is reported.
func holdsCode(path string) bool {
	const enough = 4 << 20
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, enough))
	// Without its zeros and byte order mark, UTF-16 reads as ASCII.
	start = bytes.TrimLeft(bytes.ReplaceAll(start, []byte{0}, nil), "\ufeff\xff\xfe")
	return err != nil || declaresResources.Match(start)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// endings are a path and each of its ends that stay within a folder, longest first.
func endings(path string) (all []string) {
	parts := strings.Split(filepath.ToSlash(filepath.Clean(path)), "/")
	for i := range parts {
		if ending := filepath.Join(parts[i:]...); filepath.IsLocal(ending) {
			all = append(all, ending)
		}
	}
	return all
}

// BaseOf finds the earlier version of a file in a folder, by as much of the end of its path as is there.
// It is empty if there is none.
func BaseOf(path, folder string) string {
	for _, ending := range endings(path) {
		// The base of ./template.yaml is not that of a new service's, though it is that of a copy which SAM has built.
		candidate := filepath.Join(folder, ending)
		taken := isFile(ending) && !SameFile(ending, path) && !SameFile(ending, candidate) && path[0] != '.'
		if isFile(candidate) && !taken {
			return candidate
		}
	}
	return ""
}

// Gone lists the templates in a base folder that a path or a pattern would name if they were still there.
func Gone(pattern, folder string) (gone []string) {
	pattern = filepath.Clean(pattern)
	for _, ending := range endings(pattern) {
		// The base is either a checkout, or the very folder that the pattern is for.
		above := strings.TrimSuffix(pattern, ending)
		if above != "" && filepath.Base(above) != filepath.Base(folder) {
			continue
		}
		matches, _ := fs.Glob(os.DirFS(folder), filepath.ToSlash(ending)) // A malformed pattern matches nothing.
		for _, match := range matches {
			if path := filepath.Join(folder, match); !isFile(above+match) && holdsCode(path) {
				gone = append(gone, path)
			}
		}
	}
	return gone
}

// Moved reports whether a new template is an earlier one under another name. The CDK names its files for their stacks.
func Moved(path, base string) bool {
	now, _ := iac.ReadFile(path, iac.Options{}) // What cannot be read resembles nothing, and is reported later.
	was, _ := iac.ReadFile(base, iac.Options{})
	return NameOf(path) == "" && now.Resembles(was.LogicalIDs) && was.Resembles(now.LogicalIDs)
}

// ReadBase takes a file with nothing in it for a template that did not exist yet, as `git show` leaves one.
func ReadBase(path string, options iac.Options) (iac.File, error) {
	file, err := iac.ReadFile(path, options)
	switch {
	case errors.Is(err, iac.ErrEmpty):
		return Empty(path), nil
	case err == nil && file.Kind != iac.Template:
		return file, fmt.Errorf("--base takes templates, and %s is a plan", path)
	default:
		return file, err
	}
}
