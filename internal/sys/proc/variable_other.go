//go:build !linux

package proc

// KillByVariable does nothing, as only Linux shows the variables of other processes.
func KillByVariable(string, []string) {}

// TieByVariable does nothing, as only Linux can have the kernel end a process with this one.
func TieByVariable(string, func(value string) bool) (end func()) { return func() {} }
