//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/trigate/trigate/internal/bench/work"
)

// A generator makes the files of a suite. Those with an expected result have it
// in capitals, so that spoil can make it wrong.
type generator interface {
	files(cases int) []file
}

type file struct{ name, text string }

// caseFile returns the file of case i that has this extension.
func caseFile(i int, extension, text string) file {
	return file{fmt.Sprintf("testdata/c%d.%s", i, extension), text}
}

// one returns case i's input, and what the work makes of it.
func one(i int) (input, stdout, stderr string) {
	input = fmt.Sprintf("the input of case %d\n", i)
	var out, errs bytes.Buffer
	work.Upper([]byte(input), &out, &errs)
	return input, out.String(), errs.String()
}

func record(stdout, stderr string) string {
	return string(work.Record(1, []byte(stdout), []byte(stderr)))
}

// files is an input and a transcript for each case.
type files struct{}

func (files) files(cases int) (all []file) {
	for i := range cases {
		input, stdout, stderr := one(i)
		all = append(all, caseFile(i, "txt", input), caseFile(i, "expected", record(stdout, stderr)))
	}
	return all
}

// scripts is a testscript file for each case, which runs a command so many times. Those
// runs share their two expected files.
type scripts struct {
	command string
	runs    int
}

func (s scripts) files(cases int) (all []file) {
	commands := strings.Repeat("! "+s.command+" in\ncmp stdout out\ncmp stderr err\n", s.runs)
	for i := range cases {
		input, stdout, stderr := one(i)
		script := fmt.Sprintf("%s-- in --\n%s-- out --\n%s-- err --\n%s", commands, input, stdout, stderr)
		all = append(all, caseFile(i, "txtar", script))
	}
	return all
}

// recordedScripts is the scripts that start a program, each with a transcript as well.
type recordedScripts struct{}

func (recordedScripts) files(cases int) (all []file) {
	// The transcripts come first, so that one of them is what spoil makes wrong.
	for i := range cases {
		_, stdout, stderr := one(i)
		all = append(all, caseFile(i, "expected", "-- case ! exec upper in --\n"+record(stdout, stderr)))
	}
	return append(all, scripts{"exec upper", 1}.files(cases)...)
}

// namedTranscripts is one file of named cases, with its transcript.
type namedTranscripts struct{}

func (namedTranscripts) files(cases int) []file {
	var header, transcript strings.Builder
	for i := range cases {
		input, stdout, stderr := one(i)
		fmt.Fprintf(&header, "{ name = \"c%d\", stdin = %q },\n", i, input)
		fmt.Fprintf(&transcript, "-- case c%d --\n%s", i, record(stdout, stderr))
	}
	return []file{
		{"testdata/all.tri", "#{ cases = [\n" + header.String() + "] }\n"},
		{"testdata/all.expected", transcript.String()},
	}
}

// namedClaims is one source test of named cases.
type namedClaims struct{}

func (namedClaims) files(cases int) []file {
	var header strings.Builder
	for i := range cases {
		input, stdout, _ := one(i)
		fmt.Fprintf(&header, "{ name = \"c%d\", arguments = { input = %q, want = %q } },\n", i, strings.TrimSpace(input), strings.TrimSpace(stdout))
	}
	return []file{{"testdata/all_test.tri", "#{ cases = [\n" + header.String() + "] }\n" +
		"bool main(text input, text want) { return input.upper() == want }\n"}}
}

// programs is the interpreters' work. Each fails unless its answer is right.
type programs struct{}

func (programs) files(int) []file {
	return []file{{"fib.tri", `i64 fib(i64 n) {
    if (n < 2) { return n }
    return fib(n - 1) + fib(n - 2)
}
bool main() { return "INPUT " + text(fib(30)) == "INPUT 832040" }
`}, {"fib.star", `def fib(n):
    if n < 2:
        return n
    return fib(n - 1) + fib(n - 2)
if "INPUT " + str(fib(30)) != "INPUT 832040":
    fail("wrong")
`}, {"sum.tri", `bool main() {
    i64[] all = []
    repeat (5_000_000, i64 i = 0) { all.add(i) }
    i64 sum = 0
    foreach (n in all) { sum += n }
    return "INPUT " + text(sum) == "INPUT 12499997500000"
}
`}, {"sum.star", `def main():
    all = []
    for i in range(5000000):
        all.append(i)
    sum = 0
    for n in all:
        sum += n
    return sum
if "INPUT " + str(main()) != "INPUT 12499997500000":
    fail("wrong")
`}}
}

// suites writes each suite once.
type suites struct {
	dir  string
	made map[string]bool
}

func (s *suites) directory(of side) (string, error) {
	dir := filepath.Join(s.dir, fmt.Sprintf("%T%x-%d", of.suite, of.suite, of.cases))
	if s.made[dir] {
		return dir, nil
	}
	s.made[dir] = true
	if err := os.MkdirAll(filepath.Join(dir, "testdata"), 0o777); err != nil || of.suite == nil {
		return dir, err
	}
	defer syscall.Sync() // to keep the writing out of the timings
	for _, f := range of.suite.files(of.cases) {
		path := filepath.Join(dir, f.name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(f.text), 0o666)); err != nil {
			return "", err
		}
	}
	return dir, nil
}

// spoil makes one expected result of a suite wrong, or of programs each, and
// returns what undoes that.
func spoil(dir string, of side) (restore func() error, err error) {
	saved := map[string]string{}
	for _, f := range of.suite.files(of.cases) {
		if wrong := strings.Replace(f.text, "INPUT", "WRONG", 1); wrong != f.text {
			saved[f.name] = f.text
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, f.name), []byte(wrong), 0o666))
			if of.cases > 0 {
				break
			}
		}
	}
	return func() (err error) {
		for name, text := range saved {
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
		}
		return err
	}, err
}

// eachTranscript calls do with the path and the right text of each transcript.
func eachTranscript(dir string, of side, do func(path, text string) error) error {
	for _, f := range of.suite.files(of.cases) {
		if strings.HasSuffix(f.name, ".expected") {
			if err := do(filepath.Join(dir, f.name), f.text); err != nil {
				return err
			}
		}
	}
	return nil
}
