package beside

import (
	"github.com/trigate/trigate/internal/outcome"
	"github.com/trigate/trigate/transcript"
)

// Parse returns a transcript's blocks. A missing or empty file has none.
func Parse(path string, content []byte) ([]transcript.Case, error) { return parse(path, content) }

// Compare returns the one mismatch of two blocks, or none if they are equal.
func Compare(file string, want, got *transcript.Case) []outcome.Mismatch {
	return compare(file, want, got)
}
