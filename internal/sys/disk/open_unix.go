//go:build unix

package disk

import "syscall"

// Nonblock is a flag of os.OpenFile that means nothing for a plain file.
// Without it package os sets it and takes it back, with four system calls that are
// an eighth of a small case's time.
const Nonblock = syscall.O_NONBLOCK
