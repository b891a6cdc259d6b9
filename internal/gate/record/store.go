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

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/gate/tree"
)

// A Store is a .gate directory:
//
//	HOST/LEAF/   a RunDir
//	_bin/        a copy of tri, for a build.ninja that would outlive the original
//	_failed/     the causes of each leaf's recent failures, only to show a pass as flaky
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
		return safefile.Write(ignore, strings.NewReader("*\n"))
	}
	return nil
}

// RunDir returns the directory of a leaf on a host.
func (s Store) RunDir(host, leaf string) RunDir {
	return RunDir(filepath.Join(string(s), fileName(host), fileName(leaf)))
}

// KeepProgram copies a program into the store, and returns the copy's path.
func (s Store) KeepProgram(file string) (string, error) {
	kept := filepath.Join(string(s), "_bin", filepath.Base(file))
	if err := replaceWith(kept, file); err != nil {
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

// KeepListing adds l to the few latest listings of its pattern.
func (s Store) KeepListing(l *tree.Listing) { keepRecent(s.listing(l.Pattern, l.Digest), l.Text, 4) }

func (s Store) failure(host, leaf, basis string) string {
	return filepath.Join(string(s), "_failed", fileName(host), fileName(leaf), fileName(basis))
}

// Failure returns why a leaf failed on the basis with that digest, or "".
func (s Store) Failure(host, leaf, basis string) (cause string) {
	text, _ := os.ReadFile(s.failure(host, leaf, basis)) // usually there is none
	return string(text)
}

// KeepFailure adds to the latest failures of a leaf. They are kept apart from
// its results, which a run that is killed would take with it.
func (s Store) KeepFailure(host, leaf, basis, cause string) {
	keepRecent(s.failure(host, leaf, basis), []byte(cause), 32)
}

// keepRecent writes or touches file, and removes all but the newest files beside
// it. No verdict rests on them, so it may fail in silence.
func keepRecent(file string, content []byte, most int) {
	now := time.Now()
	if err := os.Chtimes(file, now, now); err == nil {
		return
	}
	if err := safefile.Write(file, bytes.NewReader(content)); err != nil {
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
