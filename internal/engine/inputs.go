package engine

import (
	"bytes"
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
)

// inputsOf returns the files beside the case file that went into a result.
func (e *engine) inputsOf(j job, attempt *runner.Attempt) (inputs []change.Input) {
	add := func(dir, glob string) {
		if input := e.inputs.Of(dir, glob); !slices.Contains(inputs, input) {
			inputs = append(inputs, input)
		}
	}
	named := slices.Concat(j.c.Inputs, []string{j.c.Tape})
	for _, step := range slices.Concat([]casefile.Step{j.c.Step}, j.c.Steps) {
		named = append(named, step.StdinFile)
	}
	for _, result := range attempt.Results {
		for _, file := range result.Read {
			add(filepath.Dir(file), filepath.Base(file))
		}
		if e.Run.InPlace { // it need not declare what it reads, so its command lines have to tell
			named = append(named, j.filesAmong(result.Command)...)
		}
	}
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
