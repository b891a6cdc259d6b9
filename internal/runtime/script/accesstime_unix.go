//go:build unix

package script

import (
	"time"

	"golang.org/x/sys/unix"
)

func accessTime(path string) (when time.Time, known bool) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return time.Unix(stat.Atim.Unix()), err == nil
}
