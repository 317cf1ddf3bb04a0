package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/natefinch/atomic"
)

// drafts are the files that a run is writing. Each takes its place only when it is whole,
// and an interrupt removes the rest without waiting for whoever is writing them.
type drafts struct {
	mutex     sync.Mutex
	all       []*draft
	discarded bool
}

// draft is a file beside its target.
type draft struct {
	*os.File
	// target is empty for a device or a pipe, which is written directly.
	target string
}

// start opens a draft for a path, so that a path that cannot be written fails before the work.
func (d *drafts) start(path string) (*draft, error) {
	existing, err := os.Stat(path)
	if err == nil && !existing.Mode().IsRegular() {
		// Renaming would replace /dev/null itself. Opening a pipe can block, so no lock is held.
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		return &draft{File: file}, cannotWrite(path, err)
	}
	permissions, target := fs.FileMode(0o666), path
	if err == nil {
		permissions = existing.Mode().Perm()
		if target, err = filepath.EvalSymlinks(path); err != nil {
			return nil, cannotWrite(path, err)
		}
	}

	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.discarded {
		return nil, cannotWrite(path, fs.ErrClosed)
	}
	temporary := filepath.Join(filepath.Dir(target), ".tablefit-"+rand.Text())
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	d.all = append(d.all, &draft{File: file, target: target})
	return d.all[len(d.all)-1], nil
}

// discard removes the drafts that were not committed.
func (d *drafts) discard() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.discarded = true
	for _, draft := range d.all {
		draft.discard()
	}
}

func (d *draft) discard() {
	// Both fail for a committed draft, which is closed and no longer has this name.
	_ = d.Close()
	if d.target != "" {
		_ = os.Remove(d.Name())
	}
}

func (d *draft) commit() error {
	if d.target == "" {
		return cannotWrite(d.Name(), d.Close())
	}
	if err := errors.Join(d.Sync(), d.Close()); err != nil {
		return cannotWrite(d.target, err)
	}
	return cannotWrite(d.target, atomic.ReplaceFile(d.Name(), d.target))
}

// cannotWrite names the path that the user gave, and not the draft's.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// sameFile also holds for two spellings of a file that does not exist yet.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB) && infoA.Mode().IsRegular()
	}
	pathA, errA := filepath.Abs(a)
	pathB, errB := filepath.Abs(b)
	return errA == nil && errB == nil && pathA == pathB
}
