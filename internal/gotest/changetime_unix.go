//go:build unix

package gotest

import (
	"time"

	"golang.org/x/sys/unix"
)

// changeTime returns when a file last changed. Unlike its modification time, that
// cannot be set back, and unlike os.Stat, asking adds no line to the test log.
func changeTime(name string) (when time.Time, exists bool) {
	var stat unix.Stat_t
	if unix.Stat(name, &stat) != nil {
		return when, false
	}
	return time.Unix(stat.Ctim.Unix()), true
}
