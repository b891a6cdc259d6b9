// Package selection says which shard and which profile a case belongs to.
package selection

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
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

// Has reports whether the case of that name, in the file at that slash path, is in
// s. That depends on nothing else, so a case stays in its shard as others come and go.
func (s Shard) Has(path, name string) bool {
	if s.Count <= 1 {
		return true
	}
	sum := sha256.Sum256([]byte(path + "\x00" + name))
	return binary.BigEndian.Uint64(sum[:])%uint64(s.Count) == uint64(s.Index-1)
}

// ParseProfile reads a profile's name, and reports whether it is the deep one.
func ParseProfile(name string) (deep bool, err error) {
	if !slices.Contains([]string{"", "test", "deep"}, name) {
		return false, fmt.Errorf("found the profile %q, want deep, or test for the default", name)
	}
	return name == "deep", nil
}
