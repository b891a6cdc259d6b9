//go:build !linux

package proc

// CanConfine reports whether this system enforces [Spec.Writable].
func CanConfine() bool { return false }
