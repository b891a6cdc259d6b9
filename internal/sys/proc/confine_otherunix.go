//go:build unix && !linux

package proc

// A confiner starts a program as it is, since only Linux can confine one.
type confiner struct{}

func (*confiner) start(_ []string, fork func() (int, error)) (int, error) { return fork() }
func (*confiner) close()                                                  {}
