package tape

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
)

// A Recorder writes a tape as the run goes. Each line is one write, and nothing
// is buffered, so a process that is killed leaves all that it was answered.
type Recorder struct {
	to       io.Writer
	digest   hash.Hash
	reads    int
	requests int
	ended    bool
	err      error // the first; no line may follow one that is missing
}

// Record starts a tape. If that fails, so does all that follows.
func Record(to io.Writer, start Start) *Recorder {
	r := &Recorder{to: to, digest: sha256.New()}
	start.Version = cmp.Or(start.Version, Version3)
	r.write(&start)
	return r
}

// Read adds a read that has been answered.
func (r *Recorder) Read(read *Read) error {
	if r.write(&entry{Read: read}) {
		r.reads++
	}
	return r.err
}

// End completes the tape of a .tri program.
func (r *Recorder) End(end End) error {
	r.ended = r.write(&entry{End: &ending{Reads: r.reads, End: &end}})
	return r.err
}

// Err returns the first failure to write.
func (r *Recorder) Err() error { return r.err }

// Summary describes what has been written.
func (r *Recorder) Summary() Summary {
	return Summary{Reads: r.reads, Requests: r.requests, Finished: r.ended, Digest: hex.EncodeToString(r.digest.Sum(nil))}
}

// write takes a *Start, an *entry or a line of a body, and reports whether it is on the tape.
func (r *Recorder) write(record any) bool {
	if r.err != nil {
		return false
	}
	line, err := encode(record)
	if err == nil {
		err = checkLimits(line[:len(line)-1])
	}
	if err == nil {
		var n int
		n, err = r.to.Write(line)
		r.digest.Write(line[:n])
	}
	r.err = err
	return err == nil
}
