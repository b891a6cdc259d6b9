package suite

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/trigate/trigate/internal/testname"
	"github.com/trigate/trigate/internal/verdict"
	"github.com/trigate/trigate/transcript"
)

// record takes got as the case's new transcript, if a second run gives the same.
func (e *engine) record(ctx context.Context, j job, got *transcript.Case) Outcome {
	second := e.runner.Run(ctx, &j.file.File, j.c, nil)
	second.Release(false)
	if second.Err != nil {
		out := noResult(second)
		out.Report = "not recorded: the second run gave no result\n" + out.Report
		return out
	}
	if _, diff := transcript.Diff(got, j.block(second)); diff != "" {
		return failed("not recorded: two runs differ (- first, + second); replace what varies with `scrub`\n%s", diff[len(diffHead):len(diff)-1])
	}
	f := j.file
	f.mu.Lock()
	if f.recorded == nil {
		f.recorded = map[string]*transcript.Case{}
	}
	f.recorded[got.Name] = got
	f.mu.Unlock()
	// A file's only case answers for the write itself; named ones are written together.
	if !f.Header.Named {
		if err := e.store(f, f.orphans()); err != nil {
			return failed("%v", err)
		}
		f.stored, f.recorded = nil, nil
	}
	return Outcome{Verdict: verdict.Pass, Updated: true, Report: "recorded in " + e.shown(f.transcript) + "\n"}
}

const diffHead = "--- expected\n+++ actual\n"

// orphans returns the stored blocks whose case is not in the header.
func (f *file) orphans() (gone []*transcript.Case) {
	known := 0
	for _, name := range f.blockNames() {
		if f.expected(name) != nil {
			known++
		}
	}
	if known == len(f.stored) {
		return nil
	}
	declared := map[string]bool{}
	for _, name := range f.blockNames() {
		declared[name] = true
	}
	for i := range f.stored {
		if !declared[f.stored[i].Name] {
			gone = append(gone, &f.stored[i])
		}
	}
	return gone
}

// blockNames returns the name of each case's block, in the header's order.
func (f *file) blockNames() []string {
	names := make([]string, f.Header.Len())
	for i := 0; f.Header.Named && i < len(names); i++ {
		names[i] = f.Header.Name(i)
	}
	return names
}

// complete writes what a file's cases recorded, and deals with its orphaned blocks.
func (e *engine) complete(f *file) {
	if f.SourceTest {
		return
	}
	gone := f.orphans()
	var drop []*transcript.Case
	if e.Update && f.passed.Load() == int64(f.Header.Len()) {
		drop, gone = gone, nil
	}
	if len(f.recorded)+len(drop) > 0 {
		if err := e.store(f, drop); err != nil {
			// Not a fault for the front, whose filter or -failfast could hide it.
			e.note(func(*Summary) { e.unwritten = errors.Join(e.unwritten, err) })
			return
		}
	}
	for _, block := range gone {
		id := ID{Path: f.ID, Case: block.Name, Fault: true, Deep: f.hasDeep}
		if e.Case != "" || e.Filter.Match(id.String()) < testname.Most {
			continue
		}
		what := fmt.Sprintf("the header has no case %q", block.Name)
		if block.Name == "" {
			what = "the header now names its cases, and this block has no name"
		}
		e.offer(id, func() Outcome {
			out := failed("%s:%d: orphan: %s; delete the block, or update with all of the file's cases running and passing",
				e.shown(f.transcript), block.Line, what)
			out.Updatable = !e.NoUpdate
			return out
		})
	}
}

// merge returns the text of a transcript that has f's new blocks in place of the
// current ones. The others keep their bytes, and one that the header does not
// know stays, at the end, unless it is to be dropped.
func (f *file) merge(current []transcript.Case, drop []*transcript.Case, format func(*transcript.Case) string) ([]string, error) {
	left := make(map[string]string, len(current))
	for i := range current {
		left[current[i].Name] = current[i].Text
	}
	for _, block := range drop {
		delete(left, block.Name)
	}
	var blocks []string
	for _, name := range f.blockNames() {
		if block := f.recorded[name]; block != nil {
			blocks = append(blocks, format(block))
		} else if text, ok := left[name]; ok {
			blocks = append(blocks, text)
		}
		delete(left, name)
	}
	if _, unnamed := left[""]; unnamed || !f.Header.Named && len(left) > 0 {
		return nil, errors.New("it cannot hold named cases beside an unnamed one: delete it, or update all of the file's cases at once")
	}
	for i := range current {
		if text, ok := left[current[i].Name]; ok {
			blocks = append(blocks, text)
		}
	}
	return blocks, nil
}

// judgeOrphan fails a transcript that has no case file, or prunes it.
func (e *engine) judgeOrphan(f *file) Outcome {
	const what = "orphan: no file beside this transcript has its stem"
	stored, _, err := e.readTranscript(f.ID)
	switch {
	case err != nil || stored == nil:
		return failed("%s: %s, and it does not parse as a transcript, so it is never pruned: delete it or ignore it", f.Path, what)
	case !e.Prune:
		return failed("%s: %s: bring its case back, delete it, or run go test with -gate.prune", f.Path, what)
	}
	if err := os.Remove(f.Abs); err != nil {
		return failed("%s: %s: %v", f.Path, what, err)
	}
	return Outcome{Verdict: verdict.Pass, Updated: true, Report: "pruned " + f.Path + "\n"}
}
