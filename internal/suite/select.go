package suite

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/testname"
)

// A Shard is one of Count slices of a suite, numbered from 1. The zero Shard is all of it.
type Shard struct{ Index, Count int }

// ParseShard reads "I/N", or "" for the zero Shard.
func ParseShard(text string) (Shard, error) {
	if text == "" {
		return Shard{}, nil
	}
	i, n, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(i)
	count, countErr := strconv.Atoi(n)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return Shard{}, fmt.Errorf("found the shard %q, want I/N with I from 1 to N, such as 2/8", text)
	}
	return Shard{index, count}, nil
}

// has depends on nothing but the case's identity, so that a case stays in its
// shard as others come and go.
func (s Shard) has(id ID) bool {
	if s.Count <= 1 {
		return true
	}
	sum := sha256.Sum256([]byte(id.Path + "\x00" + id.CaseName()))
	return binary.BigEndian.Uint64(sum[:])%uint64(s.Count) == uint64(s.Index-1)
}

// ParseProfile reads a profile's name, and reports whether it is the deep one.
func ParseProfile(name string) (deep bool, err error) {
	if !slices.Contains([]string{"", "test", "deep"}, name) {
		return false, fmt.Errorf("found the profile %q, want deep, or test for the default", name)
	}
	return name == "deep", nil
}

func (c *Config) validate() (err error) {
	for _, glob := range slices.Concat(c.Match, c.Ignore, c.Run.Inputs) {
		if !doublestar.ValidatePattern(glob) {
			err = errors.Join(err, fmt.Errorf("%q is not a valid glob", glob))
		}
	}
	if strings.ContainsAny(c.Variant, `/\@:`) {
		err = errors.Join(err, fmt.Errorf("the variant %q cannot be part of a file name: leave out / \\ @ and :", c.Variant)) //nolint:revive,staticcheck // the colon is data
	}
	for name, depth := range c.Pools {
		if depth < 1 {
			err = errors.Join(err, fmt.Errorf("the pool %q has depth %d, want 1 or more", name, depth))
		}
	}
	if c.Parallel < 0 {
		err = errors.Join(err, fmt.Errorf("there cannot be %d workers", c.Parallel))
	}
	return err
}

// selectCases checks each case of f, and picks those that this run is to judge, in
// the order of their names.
func (e *engine) selectCases(f *file) error {
	_, embedded := e.Run.Runtime.(*runner.Tri)
	var filtered, checked, hasBlocks bool
	deferred := 0
	picks := make([]pick, 0, f.Header.Len())
	for i := range f.Header.Len() {
		j := f.job(pick{index: i})
		if err := e.check(f, j.c); err != nil {
			return err
		}
		j.match = e.Filter.Match(j.id().String())
		if j.match == testname.Inside && !checked {
			checked, hasBlocks = true, embedded && f.SourceTest && runner.HasBlocks(f.Source)
		}
		f.hasDeep = f.hasDeep || isDeep(j.c)
		switch {
		case j.match == testname.None, j.match == testname.Inside && !hasBlocks, e.Case != "" && e.Case != j.c.Name:
			filtered = true
		case isDeep(j.c) && !e.Deep, !e.Shard.has(j.id()):
			deferred++
		default:
			picks = append(picks, pick{i, j.c.Name, j.match})
		}
	}
	slices.SortFunc(picks, func(a, b pick) int { return strings.Compare(a.name, b.name) })
	if f.picks = picks; filtered || deferred > 0 {
		e.note(func(s *Summary) { s.Filtered, s.Deferred = s.Filtered || filtered, s.Deferred+deferred })
	}
	return nil
}

func (e *engine) check(f *file, c *casefile.Case) error {
	if !f.Header.HasHeader {
		return nil
	}
	if err := e.runner.Check(&f.File, c); err != nil {
		return err
	}
	return e.checkTape(f, c)
}

// A pick is a selected case that waits for its turn.
type pick struct {
	index int
	name  string
	match testname.Match
}

func (f *file) job(p pick) job { return job{f, f.Header.Case(p.index), p.match} }

// A job is a case whose turn has come.
type job struct {
	file  *file
	c     *casefile.Case
	match testname.Match
}

func (j job) id() ID {
	id := ID{Path: j.file.ID, Deep: isDeep(j.c)}
	if j.file.Header.Named {
		id.Case = j.c.Name
	}
	return id
}

// blockSelector returns the Call.Select for a job, or nil if all its blocks run.
func (e *engine) blockSelector(j job) func([]string) bool {
	if j.match == testname.All || !j.file.SourceTest {
		return nil
	}
	return func(block []string) bool {
		return e.Filter.Enters(j.id().String() + "/" + strings.Join(block, "/"))
	}
}

// selectsAny reports whether the filter selects one of the blocks itself, rather
// than only entering it in search of another.
func (e *engine) selectsAny(parent string, blocks []runner.Block) bool {
	return slices.ContainsFunc(blocks, func(b runner.Block) bool {
		name := parent + "/" + b.Name
		return e.Filter.Match(name) >= testname.Most || e.selectsAny(name, b.Blocks)
	})
}
