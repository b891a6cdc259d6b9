package script

import (
	"slices"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/result/normalize"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/unfit"
	"github.com/trigate/trigate/transcript"
)

// DropVarying implements format.Lenient. The Title of a run that loses its output says so.
func (d *Document) DropVarying(
	c *casefile.Case, first, second []transcript.Run, presentTime func(*transcript.Run) *unfit.Time,
) (dropped bool) {
	m := d.match(first)
	for _, e := range m.entries {
		isOwn := func(run transcript.Run) bool { return run.Title == e.line.Name }
		i, j := slices.IndexFunc(first, isOwn), slices.IndexFunc(second, isOwn)
		if i < 0 || j < 0 || !m.isFirstRecording(e) {
			continue
		}
		a, b := first[i], second[j]
		now := presentTime(&a)
		differs := a.Stdout != b.Stdout || a.Stderr != b.Stderr
		if a.Exit != b.Exit || !differs && now == nil {
			continue
		}
		l := e.own
		l.varies = true
		remedy, helps := normalize.Propose([]transcript.Run{a}, []transcript.Run{b}, c.Scrub, c.Normalize)
		if now != nil && now.IsReady && !slices.Contains(remedy.Scrub, "time") && !c.Scrub.Has("time") {
			remedy.Scrub = append(remedy.Scrub, "time")
		}
		if helps || !differs {
			l.remedy = remedy
		}
		first[i] = transcript.Run{Title: l.String(), Exit: a.Exit}
		second[j], dropped = first[i], true
	}
	return dropped
}

// isFirstRecording reports whether it is certain that no output of a line has been recorded.
func (m *match) isFirstRecording(e *entry) bool {
	// 1. A block has the output, even if that is nothing, unless it says that it has not.
	if e.want != nil {
		return e.want.varies && !m.staysUnrecorded(e)
	}
	// 2. An orphan may be the line's own block, from before the line was reworded.
	hasOutput := func(b *block) bool { return !b.varies }
	if slices.ContainsFunc(m.orphans, hasOutput) {
		return false
	}
	// 3. Of several uses of a command, it is a guess which one is new.
	return !slices.ContainsFunc(m.doc.blocks, func(b *block) bool { return b.command == e.own.command && hasOutput(b) })
}

// varying returns what the blocks of a result leave unchecked, and the rules that they call for, or nil.
func (m *match) varying(results []*block) *outcome.Varying {
	var v outcome.Varying
	for i, b := range results {
		e := m.entries[i]
		if e.ran == nil {
			continue
		}
		if b.varies {
			v.Commands, v.Scrub, v.IsNew = v.Commands+1, append(v.Scrub, b.remedy.Scrub...), v.IsNew || e.ran.varies
		}
		if isNew := e.want == nil || !e.want.Equal(&b.Case); isNew && normalize.NamesGoroot(&b.Runs[0]) {
			v.Scrub = append(v.Scrub, "goroot")
		}
	}
	if v.Commands == 0 && v.Scrub == nil {
		return nil
	}
	return &v
}
