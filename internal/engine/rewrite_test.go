package engine_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A rewriter wants each case file to say one of its words, in turn and then the last.
type rewriter struct {
	runner.Defaults
	wants  []string
	prints string
	skip   *outcome.Skip
	err    error // of the Rewrite
}

func (r *rewriter) Run(_ context.Context, call runner.Call) (runner.Result, error) {
	want, text := r.wants[0], string(call.File.Source)
	r.wants = r.wants[min(1, len(r.wants)-1):]
	if call.Rewritten != nil {
		text = string(call.Rewritten)
	}
	fmt.Fprintln(call.Stdout, r.prints)
	result := runner.Result{Log: "wants " + want, Skip: r.skip}
	if !strings.HasSuffix(text, want) {
		m := outcome.Differs(call.File.Path, "the text", 1, text, want)
		result.Rewrite = &runner.Rewrite{Mismatches: []outcome.Mismatch{m}, Source: []byte(want), Err: r.err}
	}
	return result, nil
}

// A rewriteSuite has one case, whose file and whose stored output both say "old".
type rewriteSuite struct {
	t *testing.T
	engine.Config
}

func newRewriteSuite(t *testing.T) *rewriteSuite {
	t.Helper()
	dir := t.TempDir()
	assert.NilError(t, os.WriteFile(filepath.Join(dir, "x.in"), []byte("old"), 0o666))
	assert.NilError(t, os.WriteFile(filepath.Join(dir, "x.expected"), []byte("exit=0\n-- stdout --\nold\n"), 0o666))
	pending := change.Open(t.TempDir(), dir)
	return &rewriteSuite{t, engine.Config{Dir: dir, Match: []string{"*.in"}, Format: beside.Format{}, Pending: pending}}
}

// run returns the outcome, and as state the verdict, the last words of the two files and the number of pending changes.
func (s *rewriteSuite) run(r *rewriter) (out outcome.Outcome, state string) {
	s.t.Helper()
	s.Run.Runtime = r
	_, err := engine.Run(s.t.Context(), s.Config, func(_ outcome.ID, judge func() outcome.Outcome) { out = judge() })
	assert.NilError(s.t, err)
	state = out.Verdict.String()
	for _, name := range []string{"x.in", "x.expected"} {
		text, err := os.ReadFile(filepath.Join(s.Dir, name))
		assert.NilError(s.t, err)
		words := strings.Fields(string(text))
		state += " " + words[len(words)-1]
	}
	pending, _ := filepath.Glob(filepath.Join(s.Pending.Dir, "*", "*"+change.Ext))
	return out, fmt.Sprint(state, " ", len(pending))
}

func TestWhatBecomesOfARewrite(t *testing.T) {
	for _, c := range []struct{ mode, wants, prints, state, recorded string }{
		{"", "old", "old", "pass old old 0", ""},
		{"", "new", "old", "fail old old 1", ""},
		{"", "new", "new", "fail old old 2", ""},
		{"update", "new", "old", "pass new old 0", "x.in"},
		{"update", "new", "new", "pass new new 0", "x.in and x.expected"},
		{"update", "old", "new", "pass old new 0", "x.expected"},
		{"update", "new other", "old", "fail old old 0", ""},
		{"update", "old other", "new", "fail old old 0", ""},
		{"sources", "new", "old", "pass new old 0", "x.in"},
		{"sources", "new", "new", "fail new old 1", "x.in"},
		{"sources", "old", "new", "fail old old 1", ""},
	} {
		s := newRewriteSuite(t)
		s.Update, s.UpdateSources = c.mode == "update", c.mode == "sources"
		out, state := s.run(&rewriter{wants: strings.Fields(c.wants), prints: c.prints})
		assert.Check(t, state == c.state, "%v: got %s", c, state)
		recorded := strings.ReplaceAll(out.Recorded, s.Dir+string(filepath.Separator), "")
		assert.Check(t, recorded == c.recorded, "%v: recorded in %s", c, recorded)
		assert.Check(t, (out.Replaced != nil) == (c.recorded != "" && out.Verdict == verdict.Pass), "%v", c)
	}
}

func TestEachPendingChangeOfACaseLastsAsLongAsItsCause(t *testing.T) {
	s := newRewriteSuite(t)
	out, _ := s.run(&rewriter{wants: []string{"new"}, prints: "new"})
	saying := func(text string) change.Source {
		return change.Source{Path: out.Edits[0].Path, Digest: change.SourceDigest([]byte(text))}
	}
	assert.DeepEqual(t, out.Edits[1].Sources, []change.Source{saying("old"), saying("new")})
	_, state := s.run(&rewriter{wants: []string{"old"}, prints: "new"})
	assert.Equal(t, state, "fail old old 1")
	_, state = s.run(&rewriter{wants: []string{"new"}, prints: "old"})
	assert.Equal(t, state, "fail old old 1")
	_, state = s.run(&rewriter{wants: []string{"old"}, prints: "old"})
	assert.Equal(t, state, "pass old old 0")
}

func TestARewriteThatCannotBeMadeRecordsNothing(t *testing.T) {
	s := newRewriteSuite(t)
	s.Update = true
	out, state := s.run(&rewriter{wants: []string{"new"}, prints: "new", err: errors.New("two want one section")})
	assert.Equal(t, state, "fail old old 0")
	assert.Error(t, out.Err, "two want one section")
}

func TestACaseThatSkipsItselfIsStillCompared(t *testing.T) {
	s := newRewriteSuite(t)
	skip := &outcome.Skip{Kind: outcome.BySelf, Cause: "no tool"}
	out, _ := s.run(&rewriter{wants: []string{"old"}, prints: "new", skip: skip})
	assert.Assert(t, out.Verdict == verdict.Fail && out.Skip == nil)

	s.Headers = []engine.Header{{Text: `known = "a bug"`}} // a skip does not show that it is fixed
	out, _ = s.run(&rewriter{wants: []string{"old"}, prints: "old", skip: skip})
	assert.Assert(t, out.Verdict == verdict.Pass && out.Skip == skip && out.Log == "wants old")

	skip.Hold = true
	out, _ = s.run(&rewriter{wants: []string{"old"}, prints: "old", skip: skip})
	assert.Assert(t, out.Verdict == verdict.Hold && out.Skip == skip && out.Hold == "no tool")
}
