// Package script runs an existing testscript suite as it is, and adds trigate's
// guards, transcripts, updates and review. One line changes:
//
//	script.Run(t, params)                  // was testscript.Run(t, params)
//	script.Run(t, params, script.Statuses) // also record each command's exact status
//	script.Run(t, params, script.Output)   // and its stderr and stdout
//
// Whatever passed under testscript still passes, except a "! exec" that is satisfied by
// a program that crashes or does not start, a background command that crashes or fails
// unseen, a script with no commands, and a run of no script.
//
// The flags and variables of package gatetest apply. -update records the transcripts,
// and rewrites the sections that a failing cmp names, as Params.UpdateScripts does.
//
// A script may have a header in its leading comments, and a [Header] sets keys for many:
//
//	# #{ record = "statuses", timeout = 30s, requires = ["exec:git"] }
package script

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/format/beside"
	scriptformat "github.com/trigate/trigate/internal/format/script"
	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/gotest/subtests"
	scriptruntime "github.com/trigate/trigate/internal/runtime/script"
)

// An Option is a [Record], a [Header], a [Variant] or an [Ignore].
type Option interface{ apply(*options) }

type options struct {
	record  Record
	headers []engine.Header
	variant Variant
	ignore  []string
}

// A Record says what a script's transcript has of each command. The zero Record
// is no transcript. Of several, the one that records most counts.
//
// A command's block is named by its line's words, with conditions and "!", and with variables
// unexpanded. The blocks of a repeated command go by their numbers if each has that of one of
// its lines, and else by their order. A status is a shell's: 126 for a program that cannot start,
// 127 for a missing one, and 128 plus a signal's number. A stored exit=-9 means signal 9.
//
// A block keeps only the status if its output varies and cannot have been recorded before. So
// that is refused for a new line while another's block is an orphan, and for any use of a recorded
// command while one comes or goes.
type Record uint8

// What can be recorded, in NAME.expected beside the script.
const (
	Statuses Record = iota + 1 // the exact exit status
	Output                     // the status, stderr and stdout
)

var recordKeys = [...]string{Statuses: scriptformat.RecordStatuses, Output: scriptformat.RecordOutput}

func (r Record) apply(o *options) { o.record = max(o.record, r) }

// A Header sets keys for the scripts that match, under each script's own header, as a
// gatetest.Header does for case files. Several apply in their order.
type Header struct {
	// Match has globs from Params.Dir, or from the directory that contains all of
	// Params.Files. Each must match a script. Without any, the Header is for every script.
	Match []string
	// Text is what would stand between the header's braces, such as `timeout = 5s`.
	Text string
}

func (h Header) apply(o *options) { o.headers = append(o.headers, engine.Header(h)) }

// A Variant names another set of transcripts for the same scripts: NAME@VARIANT.expected.
type Variant string

func (v Variant) apply(o *options) { o.variant = v }

// An Ignore has globs from Params.Dir for the files of another suite in that directory, so that
// their transcripts are no orphans.
type Ignore []string

func (i Ignore) apply(o *options) { o.ignore = append(o.ignore, i...) }

// Run runs the scripts that p names as parallel subtests of t. Like testscript.Run,
// it returns before they do. But under -failfast, those that failed last time run before it returns.
func Run(t *testing.T, p testscript.Params, opts ...Option) {
	t.Helper()
	if deadline, ok := t.Deadline(); ok && p.Deadline.IsZero() {
		p.Deadline = deadline
	}
	if p.UpdateScripts {
		gotest.ForbidCaching() // a cached pass would write nothing
	}
	var o options
	for _, option := range opts {
		option.apply(&o)
	}
	runtime := &scriptruntime.Suite{Params: p}
	cfg, configErr := o.config(runtime)
	scripts, err := subtests.New(t)
	err = errors.Join(configErr, err)
	if err == nil {
		err = scripts.Configure(cfg)
	}
	if err != nil {
		scripts.Conclude(engine.Summary{}, err)
		return
	}
	scripts.Start(scriptruntime.Context, runtime.Close)
}

// config turns the options and the runtime's Params into the engine's terms.
func (o *options) config(runtime *scriptruntime.Suite) (*engine.Config, error) {
	if o.record > Output {
		return nil, errors.New("script.Run takes script.Statuses or script.Output")
	}
	transcripts, err := beside.New(string(o.variant))
	if err != nil {
		return nil, err
	}
	p := &runtime.Params
	format := &scriptformat.Format{Transcripts: transcripts, Record: recordKeys[o.record], Runtime: runtime.For}
	cfg := &engine.Config{
		Dir: p.Dir, Flat: true, Match: []string{format.Glob()}, Ignore: o.ignore, Headers: o.headers,
		Format: format, UpdateSources: p.UpdateScripts, Timeout: -1, HeadersName: "script.Header",
		IgnoreForm: "the option script.Ignore{%q}",
	}
	cfg.Run.Runtime = runtime
	if p.Dir == "" && p.Files == nil {
		return nil, errors.New("no case ran: the Params have neither Dir nor Files")
	}
	if p.Dir == "" { // as under testscript, Dir outranks Files
		cfg.Dir, cfg.Files, err = commonDir(p.Files)
		cfg.Match, format.Files = []string{"**"}, cfg.Files
	}
	return cfg, err
}

// commonDir returns the innermost directory that contains all the files, and their slash paths from it.
func commonDir(files []string) (dir string, names []string, err error) {
	names = make([]string, len(files))
	if len(files) == 0 {
		return ".", names, nil
	}
	dir = filepath.Dir(files[0])
	for i := 0; i < len(files); i++ {
		absDir, dirErr := filepath.Abs(dir)
		absFile, fileErr := filepath.Abs(files[i])
		name, relErr := filepath.Rel(absDir, absFile)
		if err := cmp.Or(dirErr, fileErr, relErr); err != nil {
			return "", nil, err
		}
		names[i] = filepath.ToSlash(name)
		if strings.HasPrefix(names[i], "../") { // start again from the directory above
			dir, i = filepath.Join(dir, ".."), -1
		}
	}
	return dir, names, nil
}
