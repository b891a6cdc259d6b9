package app

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/sys/disk"
)

// An Output is a file that a flag names. tri replaces only what it has itself written in the
// same format, since a flag that is taken for a switch swallows the name of a source.
type Output struct {
	Flag   string // without its dashes
	Path   string // "" if the flag is not given; nothing is then checked or written
	Format OutputFormat
}

// An OutputFormat says how tri knows a file of its own.
type OutputFormat struct {
	name       string
	start, end string // each such file has these; Write adds the end
}

// The formats of outputs.
var (
	JUnit    = OutputFormat{name: "JUnit XML", end: "<!-- JUnit XML, written by tri -->\n"}
	HTML     = OutputFormat{name: "a web page", end: "<!-- a web page, written by tri -->\n"}
	Markdown = OutputFormat{name: "a summary", end: "<!-- a summary, written by tri -->\n\n"}
	LCOV     = OutputFormat{name: "LCOV", start: "TN:tri\n"}
	Stryker  = OutputFormat{
		name:  "a Stryker report",
		start: `{"schemaVersion":"2","thresholds":{"high":80,"low":60},"framework":{"name":"trigate"`,
	}
)

func (f OutputFormat) recognises(content []byte) bool {
	content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	hasEnd := bytes.HasSuffix(bytes.TrimSpace(content), bytes.TrimSpace([]byte(f.end)))
	return hasEnd && bytes.HasPrefix(content, []byte(f.start))
}

// Check returns a UsageError if writing the output would lose anything. Call it before the
// work, so that none is wasted.
func (o Output) Check() error {
	// 1. Nothing is there to lose. If the path cannot be written, the write says so.
	info, err := os.Stat(o.Path)
	if err != nil {
		return nil //nolint:nilerr // as above
	}
	if info.IsDir() {
		return Usagef("--%s: %s is a directory, want the name of a file to write", o.Flag, o.Path)
	}
	if isStream(info) || info.Size() == 0 {
		return nil
	}
	// 2. The summary of a CI job is there for every step to add to.
	if o.Format == Markdown && isFile(info, os.Getenv("GITHUB_STEP_SUMMARY")) {
		return nil
	}
	// 3. Any other file must be an earlier output.
	content, err := disk.Read(o.Path, o.Path, disk.NoLimit)
	if err != nil {
		return Usagef("--%s: %w", o.Flag, err)
	}
	if !o.Format.recognises(content) {
		return Usagef("--%s: %s exists, and is not %s that tri wrote: name another file to write, or delete it",
			o.Flag, o.Path, o.Format.name)
	}
	return nil
}

// Write replaces the file, whole or not at all. Call it only once there is a result. It checks
// again, since what ran meanwhile may have written a file of that name.
func (o Output) Write(data []byte) error {
	if info, err := os.Stat(o.Path); o.Path == "" || (err == nil && isStream(info)) {
		return o.Append(data)
	}
	if err := o.Check(); err != nil {
		return errors.New(err.Error()) // by now it is no wrong usage
	}
	target, err := safefile.Resolve(o.Path)
	if err == nil {
		err = safefile.Write(target, bytes.NewReader(append(data, o.Format.end...)))
	}
	return o.explain(err)
}

// Append is Write for a file whose content is to stay.
func (o Output) Append(data []byte) error {
	if o.Path == "" {
		return nil
	}
	if err := o.Check(); err != nil {
		return errors.New(err.Error())
	}
	file, err := os.OpenFile(o.Path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return o.explain(err)
	}
	_, err = file.Write(append(data, o.Format.end...))
	return o.explain(errors.Join(err, file.Close()))
}

func (o Output) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("--%s: cannot write %s: %w", o.Flag, o.Path, err)
}

// isStream reports whether a file is a pipe, a device, or where tri's own output goes.
func isStream(info fs.FileInfo) bool {
	for _, own := range []*os.File{os.Stdout, os.Stderr} {
		if ownInfo, err := own.Stat(); err == nil && os.SameFile(info, ownInfo) {
			return true
		}
	}
	return !info.Mode().IsRegular()
}

func isFile(info fs.FileInfo, path string) bool {
	other, err := os.Stat(path)
	return err == nil && os.SameFile(info, other)
}
