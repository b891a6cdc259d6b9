//go:build !unix

package script

import "time"

// accessTime is not known on Windows, which updates it late or never.
func accessTime(string) (when time.Time, known bool) { return when, false }
