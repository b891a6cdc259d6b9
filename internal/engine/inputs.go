package engine

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/unfit"
	"github.com/trigate/trigate/internal/sys/disk"
)

// inputsOf returns the files beside the case file that went into a result.
func (e *engine) inputsOf(j job, attempt *runner.Attempt) (inputs []change.Input) {
	add := func(dir, glob string) {
		// A glob cannot lead out of its directory, and a review reads nothing outside the checkout.
		for strings.HasPrefix(glob, "../") && e.Pending != nil && disk.Within(filepath.Dir(dir), e.Pending.Root) {
			dir, glob = filepath.Dir(dir), glob[len("../"):]
		}
		if input := e.inputs.Of(dir, glob); !slices.Contains(inputs, input) {
			inputs = append(inputs, input)
		}
	}
	for _, result := range attempt.Results {
		for _, file := range result.Read {
			add(filepath.Dir(file), filepath.Base(file))
		}
	}
	named := slices.Concat(j.c.Inputs, []string{j.c.Tape}, e.readWhereTheyLie(j, attempt))
	for _, glob := range named {
		if glob != "" {
			add(e.suite.Root, path.Join(path.Dir(j.file.ID), glob))
		}
	}
	for _, glob := range e.Run.Inputs {
		add(e.suite.Root, path.Clean(glob))
	}
	if e.KeysIn != "" {
		add(e.KeysIn, "*.go")
	}
	return inputs
}

// readWhereTheyLie returns the inputs of which a case gets no copy, named from its directory.
func (e *engine) readWhereTheyLie(j job, attempt *runner.Attempt) (names []string) {
	for _, step := range slices.Concat([]casefile.Step{j.c.Step}, j.c.Steps) {
		if step.StdinFile != "" {
			names = append(names, step.StdinFile)
		}
	}
	if e.Run.InPlace { // it need not declare what it reads, so its command lines have to tell
		for _, result := range attempt.Results {
			names = append(names, j.filesAmong(result.Command)...)
		}
	}
	return names
}

// rewrittenInput returns an error if an edit would put the result in place of an input, as of a round trip.
func (e *engine) rewrittenInput(j job, attempt *runner.Attempt, edits []change.Edit) error {
	for _, name := range e.readWhereTheyLie(j, attempt) {
		input, err := os.Stat(filepath.Join(filepath.Dir(j.file.Abs), name))
		replacesIt := func(edit change.Edit) bool {
			stored, err := os.Stat(edit.Path)
			return err == nil && edit.Path != j.file.Abs && os.SameFile(input, stored)
		}
		if err == nil && slices.ContainsFunc(edits, replacesIt) {
			return fmt.Errorf("%s: an update does not record this: %s is an input of the case, and is never "+
				"rewritten; fix the program, or edit that file by hand", j.file.Path, name)
		}
	}
	return nil
}

// filesAmong returns those words of a command that name a file from the case's directory.
func (j job) filesAmong(command []string) []string {
	words := strings.FieldsFunc(strings.Join(command, " "), func(r rune) bool { return strings.ContainsRune(" =<'\"", r) })
	return slices.DeleteFunc(words, func(word string) bool {
		file := filepath.Join(filepath.Dir(j.file.Abs), word)
		info, err := os.Stat(file)
		return err != nil || !info.Mode().IsRegular() || file == j.file.Abs
	})
}

// presentTime returns the refusal of a result that tells when it was made, or nil.
func presentTime(j job, attempt *runner.Attempt, mismatches []outcome.Mismatch, inputs []change.Input) *outcome.Refusal {
	if replaysItsClock := j.c.Tape != "" && len(j.c.HTTP) == 0; replaysItsClock {
		return nil
	}
	var output []string
	for _, run := range attempt.Runs {
		output = append(output, run.Stderr, run.Stdout)
		for _, file := range run.Files {
			output = append(output, file.Name, file.Content)
		}
	}
	if rewrite := attempt.Findings().Rewrite; rewrite != nil {
		output = append(output, string(rewrite.Source))
	}
	isGiven := func(text string) bool {
		isExpected := func(m outcome.Mismatch) bool { return strings.Contains(m.Want, text) }
		// What a wildcard covers is not going to be stored.
		isStored := func(m outcome.Mismatch) bool { return strings.Contains(m.Got, text) || m.Binary != nil }
		return !slices.ContainsFunc(mismatches, isStored) || slices.ContainsFunc(mismatches, isExpected) ||
			bytes.Contains(j.file.Source, []byte(text)) || anyContains(inputs, text)
	}
	found := unfit.PresentTime(strings.Join(output, "\n"), attempt.Started, time.Now(), isGiven)
	if found == nil {
		return nil
	}
	return &outcome.Refusal{Reason: outcome.PresentTime, Time: found}
}

func anyContains(inputs []change.Input, text string) bool {
	for _, input := range inputs {
		for _, name := range input.Files() {
			if content, _ := change.Read(filepath.Join(input.Dir, name)); bytes.Contains(content, []byte(text)) {
				return true
			}
		}
	}
	return false
}
