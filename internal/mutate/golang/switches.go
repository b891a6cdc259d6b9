package golang

import (
	"cmp"
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/gotest/reach"
	"github.com/trigate/trigate/internal/mutate"
)

// A switchID names a place in the switched code: a mutant's switch, or a probe that
// only shows whether its statement runs. Index 0 is the probe for a file's loading.
type switchID = reach.Place

// The files through which switched code is told what to do, and tells what it has
// done. Their paths are compiled in, so they also serve a program that a test builds
// and starts with a clean environment.
const (
	controlFile = "switch" // "FILE INDEX STACK"; without it every switch is off
	reachFile   = "reach"  // the log that package reach reads
)

// surveying is the ID at which every switch is off, and notes that it was reached.
var surveying = switchID{File: -1}

// control returns the content of the control file. A stack limit of 0 is Go's own.
func control(id switchID, stackLimit int) []byte {
	return fmt.Appendf(nil, "%d %d %d", id.File, id.Index, stackLimit)
}

// Each file gets its own copy of the support code, so that a test which builds with
// other tags still finds it. It is written for the oldest Go that a go.mod may name.
// The state is read on first use, since another file's variables may come first.
const (
	supportImports = `; import (_tri_atomic "sync/atomic"; _tri_debug "runtime/debug"; _tri_os "os"; _tri_strconv "strconv"; _tri_strings "strings")`
	supportCode    = `

const _triFILE_unread, _triFILE_off, _triFILE_survey = 0, -1, -2

var _triFILE_state int32 // or the index of the switch that is on
var _triFILE_seen [COUNT]uint32
var _ = _triFILE(0)

//go:noinline
func _triFILE(index int32) bool {
	state := _tri_atomic.LoadInt32(&_triFILE_state)
	if state == _triFILE_unread {
		state = _triFILE_read()
		_tri_atomic.StoreInt32(&_triFILE_state, state)
	}
	if state == _triFILE_survey && _tri_atomic.LoadUint32(&_triFILE_seen[index]) == 0 {
		_tri_atomic.StoreUint32(&_triFILE_seen[index], 1)
		if log, err := _tri_os.OpenFile(REACH, _tri_os.O_WRONLY|_tri_os.O_APPEND, 0); err == nil {
			log.WriteString("FILE " + _tri_strconv.Itoa(int(index)) + " " + _tri_strconv.Itoa(_tri_os.Getpid()) + "\n")
			log.Close()
		}
	}
	return state == index
}

func _triFILE_read() int32 {
	data, _ := _tri_os.ReadFile(CONTROL)
	words := _tri_strings.Fields(string(data) + " 0 0 0")
	if words[0] != "FILE" && words[0] != "-1" {
		return _triFILE_off
	}
	if limit, _ := _tri_strconv.Atoi(words[2]); limit > 0 {
		_tri_debug.SetMaxStack(limit)
	}
	if words[0] == "-1" {
		return _triFILE_survey
	}
	index, _ := _tri_strconv.Atoi(words[1])
	return int32(index)
}
`
)

// A switchedFile is a file with all its mutants in it.
type switchedFile struct {
	*file
	text  string // without the support code
	count int    // of indexes
	ids   map[*mutate.Mutant]switchID
}

// An insertion is text to put around a site, or before a statement.
type insertion struct {
	site
	before, after string
}

// switchFile puts the mutants of f behind switches at their sites. One that has no
// site gets a probe before its statement. No line moves.
func switchFile(f *file, mutants []*mutate.Mutant, sites map[*mutate.Mutant]site) (*switchedFile, error) {
	x, err := parse(token.NewFileSet(), f.Source)
	if err != nil {
		return nil, err
	}
	s := &switchedFile{file: f, count: 1, ids: map[*mutate.Mutant]switchID{}}
	nameEnd := x.end(x.tree.Name)
	insertions := []insertion{{site: site{start: nameEnd, end: nameEnd}, before: supportImports}}
	shared := map[site][]*mutate.Mutant{}
	for _, m := range mutants {
		at := sites[m]
		if at.form == noSwitch && m.Anchor == mutate.NoAnchor {
			s.ids[m] = switchID{File: f.number}
			continue
		}
		s.ids[m] = switchID{File: f.number, Index: s.count}
		s.count++
		if at.form == noSwitch {
			insertions = append(insertions, insertion{site: site{start: m.Anchor, end: m.Anchor}, before: s.isOn(m) + "; "})
		} else {
			shared[at] = append(shared[at], m)
		}
	}
	for at, together := range shared {
		insertions = append(insertions, s.choice(at, together))
	}
	s.text = insert(f.Text, insertions)
	return s, nil
}

func (s *switchedFile) isOn(m *mutate.Mutant) string {
	return fmt.Sprintf("_tri%d(%d)", s.number, s.ids[m].Index)
}

// choice returns the code that chooses between the mutants of a site and the
// original, which stays in place and may have switches inside it.
func (s *switchedFile) choice(at site, mutants []*mutate.Mutant) insertion {
	var alternatives, noneOn strings.Builder
	for _, m := range mutants {
		on, code := s.isOn(m), m.Within(at.start, at.end)
		back := ""
		if strings.Contains(s.Text[at.start:at.end], "\n") {
			back = lineDirective(s.Source, at.start)
		}
		switch at.form {
		case conditionForm:
			fmt.Fprintf(&alternatives, "%s && (%s) || %s", on, code, back)
			fmt.Fprintf(&noneOn, "!%s && ", on)
		case valueForm:
			fmt.Fprintf(&alternatives, "if %s { return (%s) }; %s", on, code, back)
		default:
			fmt.Fprintf(&alternatives, "if %s { %s } else %s", on, code, back)
		}
	}
	switch at.form {
	case conditionForm:
		return insertion{at, "(" + alternatives.String() + noneOn.String() + "(", "))"}
	case valueForm:
		return insertion{at, "(func() " + at.typeName + " { " + alternatives.String() + "return (", ") }())"}
	case simpleStatement:
		return insertion{at, "func() { " + alternatives.String() + "{ ", " } }()"}
	}
	return insertion{at, alternatives.String() + "{ ", " }"}
}

// insert returns text with the insertions, whose sites nest but do not overlap.
func insert(text string, insertions []insertion) string {
	slices.SortStableFunc(insertions, func(a, b insertion) int {
		// Of those that start together, a probe comes first, and then the outermost.
		isSwitch := func(i insertion) form { return min(i.form, statementForm) }
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(isSwitch(a), isSwitch(b)), cmp.Compare(b.end, a.end), cmp.Compare(a.form, b.form))
	})
	var out strings.Builder
	var open []insertion
	done := 0
	closeUpTo := func(offset int) {
		for len(open) > 0 && open[len(open)-1].end <= offset {
			inner := open[len(open)-1]
			out.WriteString(text[done:inner.end] + inner.after)
			open, done = open[:len(open)-1], inner.end
		}
		out.WriteString(text[done:offset])
		done = offset
	}
	for _, next := range insertions {
		closeUpTo(next.start)
		out.WriteString(next.before)
		open = append(open, next)
	}
	closeUpTo(len(text))
	return out.String()
}

// source returns the file for a worker whose control and reach files are in dir.
func (s *switchedFile) source(dir string) string {
	path := func(name string) string { return strconv.Quote(filepath.ToSlash(filepath.Join(dir, name))) }
	return s.text + strings.NewReplacer(
		"FILE", strconv.Itoa(s.number), "COUNT", strconv.Itoa(s.count), "CONTROL", path(controlFile), "REACH", path(reachFile),
	).Replace(supportCode)
}
