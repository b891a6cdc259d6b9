package engine

import (
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/result/outcome"
)

func (e *engine) findHeader(f *file) (header.Header, error) {
	if finder, ok := e.Format.(format.HeaderFinder); ok {
		return finder.HeaderOf(&f.File)
	}
	return header.Find(f.Path, f.Source), nil
}

// noteScript counts what a file of commands leaves unchecked, so that none of it goes unseen.
func (e *engine) noteScript(f *file) {
	script, ok := f.doc.(format.Script)
	if !ok {
		return
	}
	f.script = true
	e.note(func(s *Summary) {
		s.NotRun.Blocks += script.ShownOnly()
		if script.Len() == 0 {
			s.NotRun.Files++
		}
	})
}

// earlierMismatches returns how the commands differ that had ended before a script failed.
func (j job) earlierMismatches(attempt *runner.Attempt) []outcome.Mismatch {
	if !j.file.script || len(attempt.Runs) == 0 {
		return nil
	}
	return j.file.doc.Match(j.c, attempt.Runs[:len(attempt.Runs)-1], format.Start)
}
