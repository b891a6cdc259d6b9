// Package proc runs one child process within bounds on its time, memory and
// output, and ends everything that it started. [Run] waits for the program, and
// [Start] returns a handle to signal it and to wait for it.
//
// The program and all its descendants are its tree. Memory is read every 10 ms,
// so a process overshoots its ceiling by what it can touch in that time. The tree
// is ended outright, so files that it would have cleaned up stay behind. It gets
// no signal from the terminal, so Ctrl-Z does not pause it.
//
// When the program ends, a process that still has its output open gets a few
// seconds to finish it, and less if it looks like a daemon.
//
// # Linux
//
// The program leads a new session, so it has no terminal unless the Spec gives it
// one, and its own setsid and setpgid fail. A process
// belongs to the tree if its session or its parent does, if it has the
// program's output or descriptor 19 (a pipe for this purpose) open, or if it
// has inherited the tree's mark: a value of the limit on file locks, which the
// kernel ignores. A process that is older than the program never belongs.
//
// Out of reach are a process that runs as another user, one that some service
// starts on the program's behalf, and a daemon that closes every descriptor and
// was forked in the instant before the program was marked. A mark names only the
// outermost and the innermost of nested trees, so a daemon with no other tie
// outlives the trees between them. If this process is killed outright, the kernel
// kills the program's process group, and every other that a reading has found.
//
// # macOS
//
// A process belongs to the tree if its session or its parent does, so a daemon
// that detaches between two readings escapes. If this process is killed
// outright, the tree lives on.
//
// # Windows
//
// The tree is a job object, which no descendant can leave and which ends with
// this process. Resident memory is the working set. There are no signals, so a
// crash is an exit status.
//
// # Other systems
//
// On any other Unix the tree is the program's process group, and a memory
// ceiling is refused. Elsewhere no program starts.
package proc
