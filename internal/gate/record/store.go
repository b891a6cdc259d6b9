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
//	_failed/     the causes of each leaf's recent failures, by which a pass is known as flaky
//	_inputs/     recent listings of each pattern, only to say why a leaf reruns
//	_locks/      a file for each leaf and each place in a pool, and one that all running leaves share
//	_untracked   the untracked files of the tree, as they were while no leaf ran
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

// Store returns the store in which the directory lies.
func (f RunDir) Store() Store { return Store(filepath.Dir(filepath.Dir(string(f)))) }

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

// listing goes by all of a leaf's inputs too. They say what the pattern leaves out, and the
// listings of other leaves must not push out this one's.
func (s Store) listing(inputs []string, pattern, digest string) string {
	key := strings.Join(append([]string{pattern}, inputs...), " ")
	return filepath.Join(string(s), "_inputs", fileName(key), fileName(digest))
}

// Listing returns the text of an input's listing, if the store still has it.
func (s Store) Listing(inputs []string, in Input) (text []byte, ok bool) {
	text, err := os.ReadFile(s.listing(inputs, in.Pattern, in.Digest))
	return text, err == nil
}

// KeepListing adds l to the few latest listings of its pattern.
func (s Store) KeepListing(inputs []string, l *tree.Listing) {
	_ = keepRecent(s.listing(inputs, l.Pattern, l.Digest), l.Text, 4) // no verdict rests on it
}

func (s Store) untracked() string { return filepath.Join(string(s), "_untracked") }

// Untracked returns the names that KeepUntracked was last given.
func (s Store) Untracked() []string {
	text, _ := os.ReadFile(s.untracked()) // at first there are none
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == 0 })
}

// KeepUntracked notes the untracked files that are no leaf's scratch.
func (s Store) KeepUntracked(names []string) {
	_ = safefile.Write(s.untracked(), strings.NewReader(strings.Join(names, "\x00"))) // at worst a leaf waits longer
}

func (s Store) failures() string { return filepath.Join(string(s), "_failed") }

// Failure returns why a leaf failed in a trial, which names what was tried, or "".
// If host is "" it may have been on any.
func (s Store) Failure(host, leaf, trial string) (cause string) {
	hosts, _ := os.ReadDir(s.failures()) // usually there is none
	for _, dir := range hosts {
		if host == "" || dir.Name() == fileName(host) {
			text, _ := os.ReadFile(filepath.Join(s.failures(), dir.Name(), fileName(leaf), fileName(trial)))
			cause = cmp.Or(cause, string(text))
		}
	}
	return cause
}

// KeepFailure adds to the latest failures of a leaf. They are kept apart from
// its results, which a run that is killed would take with it.
func (s Store) KeepFailure(host, leaf, trial, cause string) error {
	file := filepath.Join(s.failures(), fileName(host), fileName(leaf), fileName(trial))
	return keepRecent(file, []byte(cause), 64)
}

// keepRecent writes or touches file, and removes all but the newest files beside it.
func keepRecent(file string, content []byte, most int) error {
	now := time.Now()
	if err := os.Chtimes(file, now, now); err == nil {
		return nil
	}
	if err := safefile.Write(file, bytes.NewReader(content)); err != nil {
		return err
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
	return nil
}
