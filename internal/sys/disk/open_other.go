//go:build !unix

package disk

// Nonblock is a flag of os.OpenFile that saves nothing on this system.
const Nonblock = 0
