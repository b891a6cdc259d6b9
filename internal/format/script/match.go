package script

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/transcript"
)

// A block is what a transcript has, or would have, of one command.
type block struct {
	label
	transcript.Case
}

// An entry is a line that has a block, or may have one on another host.
type entry struct {
	line *Line
	own  label  // as the line's place among the uses of its command gives it
	want *block // the stored one; nil if there is none
	ran  *block // nil if the line was passed over

	crashed bool // its program has shown a sign of a crash that no kind declares
}

// A match says which block is of which line, after one run.
type match struct {
	doc     *Document
	entries []*entry // in the transcript's order
	orphans []*block
}

// blocksOf returns what the commands gave, by the Name of their lines.
func blocksOf(runs []transcript.Run) map[string]*block {
	ran := make(map[string]*block, len(runs))
	for _, run := range runs {
		if l := labelOf(run.Title); run.Title != "" {
			run.Title = ""
			ran[l.id()] = &block{l, transcript.Case{Runs: []transcript.Run{run}}}
		}
	}
	return ran
}

// match pairs the lines with the stored blocks, and with the runs.
func (d *Document) match(runs []transcript.Run) *match {
	m, ran := &match{doc: d}, blocksOf(runs)
	place := map[*entry]int{}
	for i := range d.Source.Lines {
		l := &d.Source.Lines[i]
		if l.Name == "" || !d.Records() || slices.Contains(d.notPrograms, l.Name) {
			continue
		}
		if at := d.Source.recordedAt(l); at > 0 || ran[l.Name] != nil {
			e := &entry{line: l, own: labelOf(l.Name), ran: ran[l.Name]}
			m.entries, place[e] = append(m.entries, e), cmp.Or(at, l.Number)
		}
	}
	slices.SortStableFunc(m.entries, func(a, b *entry) int { return place[a] - place[b] })

	for i, want := range m.byName(d.blocks) {
		m.entries[i].want = want
	}
	m.findOrphans()
	m.realign()
	m.preferOutput()
	return m
}

// noteCrashes marks the entries whose programs have ended in a way that no update records.
func (m *match) noteCrashes(results []runner.Result) {
	for i := range results {
		if results[i].Unrecordable == nil {
			continue
		}
		for _, e := range m.entries {
			e.crashed = e.crashed || e.line.Name == results[i].Title
		}
	}
}

// byName returns for each entry the block that the names alone give it, or nil. The blocks of a
// command go by their numbers if each has that of one of its uses, and else by their order.
func (m *match) byName(blocks []*block) []*block {
	uses := map[string]int{}
	for _, e := range m.entries {
		uses[e.own.command] = max(uses[e.own.command], e.own.use())
	}
	byID, byCommand, inOrder := map[string]*block{}, map[string][]*block{}, map[string]bool{}
	for _, b := range blocks {
		byID[b.id()], byCommand[b.command] = b, append(byCommand[b.command], b)
		inOrder[b.command] = inOrder[b.command] || b.use() == 0 || b.use() > uses[b.command]
	}
	found := make([]*block, len(m.entries))
	for i, e := range m.entries {
		command := e.own.command
		if !inOrder[command] {
			found[i] = byID[e.own.id()]
		} else if left := byCommand[command]; len(left) > 0 {
			found[i], byCommand[command] = left[0], left[1:]
		}
	}
	return found
}

func (m *match) findOrphans() {
	taken := map[*block]bool{}
	for _, e := range m.entries {
		taken[e.want] = true
	}
	m.orphans = slices.DeleteFunc(slices.Clone(m.doc.blocks), func(b *block) bool { return taken[b] })
}

// realign finds out which use of a command was added or removed, by what the others gave. With
// as many blocks as uses it does nothing, so no result passes for being that of another line.
func (m *match) realign() {
	surplus, unsettled := map[string]int{}, map[string]bool{}
	for _, b := range m.doc.blocks {
		surplus[b.command]++
	}
	for _, b := range m.orphans {
		unsettled[b.command] = true
	}
	for _, e := range m.entries {
		command := e.own.command
		surplus[command]--
		unsettled[command] = unsettled[command] || e.want == nil && e.ran != nil
	}
	moves := func(command string) bool { return unsettled[command] && surplus[command] != 0 }
	if !slices.ContainsFunc(m.doc.blocks, func(b *block) bool { return moves(b.command) }) {
		return
	}
	// The other commands take part too: they show the place where outputs are all alike.
	pairs := diff.Align(len(m.entries), len(m.doc.blocks), func(i, j int) float64 {
		e, b := m.entries[i], m.doc.blocks[j]
		switch {
		case e.own.command != b.command, !moves(b.command) && e.want != b:
			return 0
		case e.ran == nil:
			return 1
		case b.varies: // it would fit any output, so that says less than one that differs
			return 1.5
		case sameRuns(&b.Case, &e.ran.Case):
			return 8
		}
		return 2
	})
	for _, e := range m.entries {
		if moves(e.own.command) {
			e.want = nil
		}
	}
	for _, pair := range pairs {
		m.entries[pair[0]].want = m.doc.blocks[pair[1]]
	}
	// A line that has moved past others is still compared with a block that is left.
	m.findOrphans()
	for _, e := range m.entries {
		i := slices.IndexFunc(m.orphans, func(b *block) bool { return b.command == e.own.command })
		if e.want == nil && i >= 0 && moves(e.own.command) {
			e.want, m.orphans = m.orphans[i], slices.Delete(m.orphans, i, i+1)
		}
	}
}

// preferOutput lets no block with output go while another of its command stays that has none.
// Which of the uses was removed is only a guess, and a wrong one would end a check unseen.
func (m *match) preferOutput() {
	for i, orphan := range m.orphans {
		isUnchecked := func(e *entry) bool { return e.want != nil && e.want.varies && e.own.command == orphan.command }
		if at := slices.IndexFunc(m.entries, isUnchecked); at >= 0 && !orphan.varies {
			m.orphans[i], m.entries[at].want = m.entries[at].want, orphan
		}
	}
}

func sameRuns(a, b *transcript.Case) bool {
	return (&transcript.Case{Stepped: a.Stepped, Runs: a.Runs}).Equal(&transcript.Case{Stepped: b.Stepped, Runs: b.Runs})
}

// result returns the block that an entry is to have, or nil if it has none.
func (m *match) result(e *entry) *block {
	if e.ran == nil {
		return e.want
	}
	b := *e.ran
	if e.want != nil {
		b.tag = e.want.tag
	}
	if m.staysUnrecorded(e) {
		b.label, b.Runs = e.want.label, []transcript.Run{{Exit: b.Runs[0].Exit}}
	}
	b.Name = b.String()
	return &b
}

// staysUnrecorded reports whether the transcript says that a line's output varies, and still has reason to.
// The output of a crash is never left out, since its status may be that of a refusal.
func (m *match) staysUnrecorded(e *entry) bool {
	return e.want != nil && e.want.varies && !e.crashed && !e.want.isRemedied(m.doc.Case(0))
}

// results returns the block of each entry, or nil. Those that are stored keep their tags.
func (m *match) results() []*block {
	taken := map[string]bool{}
	for _, b := range m.doc.blocks {
		taken[b.id()] = true
	}
	all := make([]*block, len(m.entries))
	for i, e := range m.entries {
		b := m.result(e)
		for n := 1; b != nil && e.want == nil && taken[b.id()]; n++ {
			b = b.tagged(" #+" + strconv.Itoa(n))
		}
		if b != nil {
			all[i], taken[b.id()] = b, true
		}
	}
	// Where lines that were passed over leave gaps, only their numbers say whose the blocks are.
	misread := map[string]bool{}
	for i, b := range m.byName(slices.DeleteFunc(slices.Clone(all), func(b *block) bool { return b == nil })) {
		command := m.entries[i].own.command
		misread[command] = misread[command] || b != all[i]
	}
	for i, e := range m.entries {
		if all[i] != nil && misread[e.own.command] {
			all[i] = all[i].tagged(e.own.tag)
		}
	}
	return all
}

func (b *block) tagged(tag string) *block {
	other := *b
	other.tag = tag
	other.Name = other.String()
	return &other
}
