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

// filesIn lists the templates and plans in a folder and below it, by their paths from there. Of what the CDK wrote, it
// takes the stacks of the manifest, since older ones are left lying, and nested ones are read with their parents.
func filesIn(folder string, wanted func(path string) bool) (paths []string, err error) {
	if !IsFolder(folder) {
		return nil, nil
	}
	manifests := map[string]map[string]iac.Options{}
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		name := entry.Name()
		stacks := manifests[filepath.Dir(path)]
		_, listed := stacks[name]
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			if wanted(path) && (listed || len(stacks) == 0 && slices.Contains(templateEndings, filepath.Ext(name)) &&
				holdsCode(filepath.Join(folder, path))) {
				paths = append(paths, filepath.FromSlash(path))
			}
		case path != "." && (name[0] == '.' || name == "node_modules" || strings.HasPrefix(name, "asset.")):
			return fs.SkipDir
		default:
			manifests[filepath.FromSlash(path)] = synthesised(filepath.Join(folder, path))
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", folder, err)
	}
	return paths, nil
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
	return err != nil || declaresResources.Match(start) ||
		strings.HasPrefix(filepath.Base(path), "serverless.") && bytes.Contains(start, []byte("AWS::DynamoDB::"))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsFolder is false if the path cannot be found.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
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
