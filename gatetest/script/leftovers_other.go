//go:build !linux

package script

// endLeftovers does nothing: testscript starts no process group or job for a script,
// and only Linux shows which processes have inherited its variables.
func endLeftovers(map[string]bool) {}
