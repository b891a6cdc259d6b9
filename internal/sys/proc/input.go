package proc

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// pipeRoom is how much an empty pipe takes without blocking, on every system.
	pipeRoom = 4096
	// readPatience is how long a run that is over waits for a Read of its input.
	readPatience = 100 * time.Millisecond
)

// An input is a program's standard input.
type input struct {
	file     *os.File // what the program reads
	borrowed bool     // file stays open when the program has started
	// Where the input is still to be copied, source goes to pipe.
	source io.Reader
	pipe   *os.File
}

// sharedNull stays open, which saves most runs the opening of a file.
var sharedNull atomic.Pointer[os.File]

func devNull() (*os.File, error) {
	if file := sharedNull.Load(); file != nil {
		return file, nil
	}
	file, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	if !sharedNull.CompareAndSwap(nil, file) {
		_ = file.Close()
	}
	return sharedNull.Load(), nil
}

func openInput(source io.Reader) (input, error) {
	if source == nil {
		file, err := devNull()
		return input{file: file, borrowed: true}, err
	}
	if file, ok := source.(*os.File); ok {
		return input{file: file, borrowed: true}, nil
	}
	if !fitsPipe(source) {
		r, w, err := os.Pipe()
		return input{file: r, source: source, pipe: w}, err
	}
	// A small input is written now, which saves a goroutine.
	r, w, err := blockingPipe()
	if err != nil {
		return input{}, err
	}
	_, err = io.Copy(w, source)
	_ = w.Close()
	if err != nil {
		_ = r.Close()
	}
	return input{file: r}, err
}

// fitsPipe reports whether source can be copied to an empty pipe without waiting.
func fitsPipe(source io.Reader) bool {
	switch source := source.(type) {
	case *bytes.Reader:
		return source.Len() <= pipeRoom
	case *strings.Reader:
		return source.Len() <= pipeRoom
	}
	return false
}

// handedOver closes what this process has no use for once the program has
// started, or has failed to.
func (in input) handedOver(started bool) {
	if !in.borrowed {
		_ = in.file.Close()
	}
	if !started && in.pipe != nil {
		_ = in.pipe.Close()
	}
}

// feed copies the input to the program until stop is called.
func (in input) feed(fail func(error)) (stop func()) {
	if in.pipe == nil {
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		// The tree is ended first, or it would take a broken input for a whole one.
		if err := in.copy(); err != nil {
			fail(fmt.Errorf("reading the program's input: %w", err))
		}
		_ = in.pipe.Close()
	}()
	return func() {
		_ = in.pipe.Close()
		select {
		case <-done:
		case <-time.After(readPatience):
		}
	}
}

// copy returns only errors in reading: a program need not read all its input.
func (in input) copy() error {
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	for {
		n, readErr := in.source.Read(buf[:])
		_, writeErr := in.pipe.Write(buf[:n])
		if readErr != nil && readErr != io.EOF {
			return readErr
		}
		if readErr == io.EOF || writeErr != nil {
			return nil // The program has closed its input, which it may.
		}
	}
}
