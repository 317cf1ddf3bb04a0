package fix

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/myers"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	maxFileBytes  = 4 << 20
	byteOrderMark = "\ufeff"
)

var (
	terraformFile = regexp.MustCompile(`\.(tf|tofu|tfvars)(\.json)?$`)
	templateFile  = regexp.MustCompile(`\.(ya?ml|json|template|cfn)$`)
	// programFile may declare a table through the CDK or the like.
	programFile = regexp.MustCompile(`\.(ts|js|py|java|go|cs|hcl)$`)
	aboutTables = regexp.MustCompile(`(?i)dynamodb|cassandra|SimpleTable`)
	firstIndent = regexp.MustCompile(`(?m)^([ \t]+)[\w"]`)
)

// file is one file of code, as edited so far.
type file struct {
	// path has no links in it, and name is how a diff calls it.
	path, name string
	original   string
	// text has no byte order mark, and ends with a line break.
	text string
	// locked says why the file may not be changed, if that is so.
	locked string
	// body is the parsed text of a Terraform file.
	body *hclsyntax.Body
	// readers are the root modules that may take a file of variables.
	readers []*module
}

func (f *file) lineBreak() string {
	if strings.Count(f.original, "\r\n")*2 > strings.Count(f.original, "\n") {
		return "\r\n"
	}
	return "\n"
}

// indent is one level of the file's own indentation.
func (f *file) indent() string {
	if match := firstIndent.FindStringSubmatch(f.text); match != nil {
		return match[1]
	}
	return "  "
}

// content is the text as it is to be saved.
func (f *file) content() string {
	text := f.text
	if !strings.HasSuffix(f.original, "\n") {
		text = strings.TrimSuffix(text, f.lineBreak())
	}
	if strings.HasPrefix(f.original, byteOrderMark) {
		text = byteOrderMark + text
	}
	return text
}

func (f *file) lineOf(offset int) int {
	return 1 + strings.Count(f.text[:offset], "\n")
}

func (f *file) lineStart(offset int) int {
	return strings.LastIndexByte(f.text[:offset], '\n') + 1
}

// lineEnd is the offset after the line's break.
func (f *file) lineEnd(offset int) int {
	return offset + strings.IndexByte(f.text[offset:], '\n') + 1
}

// files are those under the given paths, and the Terraform files that they need.
type files struct {
	byPath map[string]*file
	// roots are the given paths without their links, and base is where a diff's names start.
	roots []string
	base  string
}

func readFiles(paths []string) (*files, error) {
	all := &files{byPath: map[string]*file{}}
	for _, path := range paths {
		root, err := realPath(path)
		if err != nil {
			return nil, err
		}
		all.roots = append(all.roots, root)
	}
	var err error
	if all.base, err = realPath("."); err != nil {
		return nil, err
	}
	// git apply takes no name that leaves its folder.
	if slices.ContainsFunc(all.roots, func(root string) bool { return !within(all.base, root) }) {
		all.base = all.roots[0]
		for slices.ContainsFunc(all.roots, func(root string) bool { return !within(all.base, root) }) &&
			all.base != filepath.Dir(all.base) || !isFolder(all.base) {
			all.base = filepath.Dir(all.base)
		}
		// A bare main.tf would also fit the environment in the current folder.
		all.base = cmp.Or(repositoryOf(all.base), all.base)
	}
	for _, root := range all.roots {
		err = errors.Join(err, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && path != root && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
				return filepath.SkipDir
			case entry.IsDir():
				return nil
			}
			_, err = all.read(path)
			return err
		}))
	}
	return all, err
}

// repositoryOf is the top of the Git work tree that holds a folder, or "".
func repositoryOf(folder string) string {
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
	}
	return ""
}

func realPath(path string) (string, error) {
	resolved, err := filepath.Abs(path)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("cannot read %s: %w", path, cause.Err)
	}
	return resolved, err
}

func within(root, path string) bool {
	relative, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(relative)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// read returns nil for a file that cannot declare a table.
func (all *files) read(path string) (*file, error) {
	terraform := terraformFile.MatchString(path)
	if !terraform && !templateFile.MatchString(path) && !programFile.MatchString(path) &&
		!slices.Contains(all.roots, path) {
		return nil, nil
	}
	resolved, err := realPath(path)
	if err != nil {
		return nil, nil //nolint:nilerr // A link that leads nowhere declares nothing.
	}
	f := all.byPath[resolved]
	if f == nil {
		info, err := os.Stat(resolved)
		switch {
		case err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes && !terraform:
			return nil, err
		case info.Size() > maxFileBytes:
			return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxFileBytes>>20)
		}
		content, err := os.ReadFile(resolved)
		if err != nil || !terraform && !aboutTables.Match(content) {
			return nil, err
		}
		f = &file{path: resolved, name: path, original: string(content)}
		if relative, err := filepath.Rel(all.base, path); err == nil {
			f.name = filepath.ToSlash(relative)
		}
		if f.text = strings.TrimPrefix(f.original, byteOrderMark); !strings.HasSuffix(f.text, "\n") {
			f.text += f.lineBreak()
		}
		all.byPath[resolved] = f
	}
	if !slices.ContainsFunc(all.roots, func(root string) bool { return within(root, resolved) }) {
		f.locked = "is outside the given paths"
	} else if resolved != path {
		f.locked = "is shared through a link"
	}
	return f, nil
}

func (all *files) sorted() []*file {
	return slices.SortedFunc(maps.Values(all.byPath), func(a, b *file) int { return strings.Compare(a.path, b.path) })
}

// File is one that was edited.
type File struct {
	// Path has no links in it, and lies inside the given paths.
	Path          string
	Before, After string
	name          string
}

// Diff is the edit as git apply takes it.
func (f File) Diff() string {
	label := func(side string) string {
		// Without a tab, a name would end at its first space.
		if name := side + f.name; strings.ContainsAny(name, "\"\\\t\r\n") {
			return strconv.Quote(name)
		} else if strings.Contains(name, " ") {
			return name + "\t"
		}
		return side + f.name
	}
	diff := udiff.Unified(label("a/"), label("b/"), f.Before, f.After)
	// That shows lines which stay as changed, around a long insertion. The exact algorithm needs 32 bytes for
	// each line of the file and of the diff multiplied.
	if strings.Count(f.After, "\n")*strings.Count(diff, "\n") < 4<<20 {
		edits := myers.ComputeEdits(f.Before, f.After) //nolint:staticcheck // Nothing replaces it for exact diffs.
		// Edits that were computed from a text always fit it.
		diff, _ = udiff.ToUnified(label("a/"), label("b/"), f.Before, edits, udiff.DefaultContextLines)
	}
	return diff
}
