//go:build !linux

package proc

// KillByVariable does nothing, as only Linux shows the variables of other processes.
func KillByVariable(string, []string) {}
