package record

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/gate/tree"
)

// A Store is a .gate folder:
//
//	HOST/LEAF/   a Folder
//	_bin/        a copy of tri, for a build.ninja that would outlive the original
//	_inputs/     recent listings of each pattern, only to say why a leaf reruns
//	_locks/      a file for each leaf and each place in a pool
type Store string

// StoreIn returns the store of the plan in dir.
func StoreIn(dir string) Store { return Store(filepath.Join(dir, tree.StateDir)) }

// Create makes the store, if it is not there, and has git ignore it.
func (s Store) Create() error {
	if err := os.MkdirAll(filepath.Join(string(s), "_locks"), 0o777); err != nil {
		return err
	}
	if ignore := filepath.Join(string(s), ".gitignore"); !exists(ignore) {
		return WriteFile(ignore, strings.NewReader("*\n"))
	}
	return nil
}

// Folder returns the folder of a leaf on a host.
func (s Store) Folder(host, leaf string) Folder {
	return Folder(filepath.Join(string(s), fileName(host), fileName(leaf)))
}

// KeepProgram copies a program into the store, and returns the copy's path.
func (s Store) KeepProgram(file string) (string, error) {
	kept := filepath.Join(string(s), "_bin", filepath.Base(file))
	if err := copyFile(kept, file); err != nil {
		return "", err
	}
	return kept, os.Chmod(kept, 0o755)
}

var (
	plainName  = regexp.MustCompile(`^[a-z0-9]([a-z0-9_./-]{0,60}[a-z0-9])?$`)
	deviceName = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
	notPlain   = regexp.MustCompile(`[^a-z0-9]+`)
)

// fileName returns a name that is safe on every system, where the receipts may
// travel, and that no other label shares even if case is ignored.
func fileName(label string) string {
	if plainName.MatchString(label) && !deviceName.MatchString(label) {
		return strings.ReplaceAll(label, "/", "+")
	}
	stem := strings.Trim(notPlain.ReplaceAllString(strings.ToLower(label), "-"), "-")
	sum := sha256.Sum256([]byte(label))
	return fmt.Sprintf("%.40s~%x", stem, sum[:6])
}

func (s Store) listing(pattern, digest string) string {
	return filepath.Join(string(s), "_inputs", fileName(pattern), fileName(digest))
}

// Listing returns the text of an input's listing, if the store still has it.
func (s Store) Listing(in Input) (text []byte, ok bool) {
	text, err := os.ReadFile(s.listing(in.Pattern, in.Digest))
	return text, err == nil
}

// KeepListing adds l to the few latest listings of its pattern. No verdict
// rests on them, so it may fail in silence.
func (s Store) KeepListing(l *tree.Listing) {
	const most = 4
	file := s.listing(l.Pattern, l.Digest)
	if now := time.Now(); os.Chtimes(file, now, now) == nil || WriteFile(file, bytes.NewReader(l.Text)) != nil {
		return
	}
	entries, _ := os.ReadDir(filepath.Dir(file))
	written := func(e os.DirEntry) int64 {
		if info, err := e.Info(); err == nil {
			return info.ModTime().UnixNano()
		}
		return 0
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return cmp.Compare(written(b), written(a)) })
	for _, old := range entries[min(most, len(entries)):] {
		_ = os.Remove(filepath.Join(filepath.Dir(file), old.Name()))
	}
}
