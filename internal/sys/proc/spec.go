package proc

import (
	"cmp"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/sys/envvar"
)

// DefaultMemoryCeiling is that of a case, a program or a mutant for which the user sets none.
const DefaultMemoryCeiling = 4 << 30

// A Spec describes one run of a program.
type Spec struct {
	// Path is the program. A name without a separator is looked up in this
	// process's PATH; any other relative path starts from Dir.
	Path string
	// Name is what the program is told that it is called, and what errors call
	// it; empty for Path.
	Name string
	// Args are the arguments, without the program's name.
	Args []string
	// Dir is the directory that the program starts in; empty for this process's.
	Dir string
	// Env is the whole environment: nil is an empty one. The last of a name wins.
	Env []string
	// Pinned starts the program with umask 022 and with no signal ignored or
	// blocked, whatever this process has inherited.
	Pinned bool
	// Writable, unless it is nil, names the only files and directories that the tree may
	// write to, beside harmless devices, and keeps it from signalling any other process.
	// See [CanConfine]. It excludes Pinned.
	Writable []string

	// Stdin is the program's input; nil is end of file, and an *os.File is handed
	// to the program itself. An error in reading it ends the tree and is returned.
	// A Read that blocks does not delay the result.
	Stdin io.Reader
	// Stdout and Stderr receive the output; nil discards it. They are never
	// called at once, nor after the run has ended. One writer for both gets the
	// output in the order written. An error in writing ends the tree and is returned.
	Stdout, Stderr io.Writer
	// Direct hands a Stdout or Stderr that is an *os.File to the program itself,
	// as a shell does, so that the program notices when the reader of a pipe is
	// gone. What it writes there does not count towards OutputLimit.
	Direct bool
	// Terminal, if set, gives the program a controlling terminal, which takes the
	// place of each of the three streams that is nil. Death by a Ctrl-C that was
	// typed on it is no error: the status is 130.
	Terminal *Terminal

	// MemoryCeiling bounds the resident bytes of each process; 0 for none.
	MemoryCeiling int64
	// OutputLimit bounds the bytes of both streams together; 0 for none.
	OutputLimit int64
	// CPULimit bounds the processor time of each process on Linux, and of the whole
	// tree on Windows; 0 for none. No other system enforces it.
	CPULimit time.Duration
	// CPUTime, if set, receives the processor time that the program has used. That
	// includes the children that it waited for, and is no less than what CPULimit bounds.
	CPUTime *time.Duration
	// Linger, if set, lets what the program leaves running live on. It is called
	// before a run ends without an error, and the caller must then call end.
	// Until then the output of those processes is discarded, and they are all
	// ended if one crosses the ceiling.
	Linger func(end func())
}

func (s *Spec) name() string { return cmp.Or(s.Name, s.Path) }

// directFile returns the file behind w if the program is to write to it itself.
func (s *Spec) directFile(w io.Writer) *os.File {
	if file, ok := w.(*os.File); ok && s.Direct {
		return file
	}
	return nil
}

// mergesOutput reports whether Stdout and Stderr are one writer. They then share
// a pipe, which keeps their order.
func (s *Spec) mergesOutput() bool {
	// Comparing two values of a type such as a func would panic.
	canCompare := s.Stdout == nil || reflect.ValueOf(s.Stdout).Comparable()
	return canCompare && s.Stdout == s.Stderr
}

// Environ returns this process's environment without the GATE_ and GOLDIE_ variables,
// which would change what a test run by a child does.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name := envvar.Name(entry)
		return strings.HasPrefix(name, "GATE_") || strings.HasPrefix(name, "GOLDIE_")
	})
}
