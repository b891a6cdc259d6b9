package diff

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// IsBinary reports whether a diff of content would tell a reader nothing. A few
// bytes that are not UTF-8, as in Latin-1 text, do not make it so.
func IsBinary(content string) bool {
	invalid := len(content) - len(strings.ToValidUTF8(content, ""))
	return strings.Contains(content, "\x00") || invalid > len(content)/8
}

// Describe returns the one line that stands for binary content in a diff.
func Describe(content string) string {
	sum := sha256.Sum256([]byte(content))
	return fmt.Sprintf("(binary: %d bytes, SHA-256 %x)\n", len(content), sum[:12])
}
