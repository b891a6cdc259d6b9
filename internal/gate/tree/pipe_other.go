//go:build !linux

package tree

import "io/fs"

// writtenFrom finds nothing: only Linux shows who reads a pipe.
func writtenFrom([]fs.FileInfo) []fs.FileInfo { return nil }
