package keys

import (
	"strings"
	"time"

	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/result/normalize"
)

const maxCases = 100_000

// unset is the case that no header has touched.
var unset = Case{Name: "default", Class: Bounded}

// A Source is the syntax of a header.
type Source struct {
	Path  string         // leads its errors
	Value *literal.Value // nil if there is none, or nothing of it can be read
	Errs  []error        // each is a *literal.Error
}

// Lowest returns the layer under all of a suite's headers, which has what the suite's own fields set.
func Lowest(scrub normalize.Rules, timeout time.Duration) *File {
	file := &File{base: unset}
	file.base.Scrub, file.base.Timeout = scrub, timeout
	return file
}

// Over returns the cases of a file's header, or of one of a suite's. Its keys lie over
// those of under, which is what the suite has set so far, or nil. An error is an *Error.
func (s Source) Over(under *File) (*File, error) {
	suite := &unset
	if under != nil {
		suite = &under.base
	}
	errs := s.errors()
	file := &File{HasHeader: s.Value != nil, base: *suite}
	file.base.suite = suite
	file.base.set(layer{s.Path, s.Value, &suite.top}, InFile, &errs)
	if cases, path := file.base.field("cases"); cases != nil {
		file.setCases(path, cases, &errs)
	} else {
		file.base.finish(&errs)
	}
	if err := errs.err(); err != nil {
		return nil, err
	}
	return file, nil
}

// Inside returns outer with the keys of a header further in, which stands InSection or InBlock.
func (s Source) Inside(outer *Case, level Level) (*Case, error) {
	c, errs := *outer, s.errors()
	c.set(layer{s.Path, s.Value, &outer.top}, level, &errs)
	c.finish(&errs)
	if err := errs.err(); err != nil {
		return nil, err
	}
	return &c, nil
}

func (s Source) errors() (errs errorList) {
	for _, err := range s.Errs {
		errs.add(s.Path, err)
	}
	return errs
}

// set makes l the innermost of c's headers, and merges its keys with the values that c has.
func (c *Case) set(l layer, level Level, errs *errorList) {
	c.top = l
	if l.value == nil {
		return
	}
	if f := l.value.Field("stdinFile"); f != nil && l.value.Field("stdin") != nil {
		errs.add(l.path, f.Pos.Errorf("`stdin` and `stdinFile` are both set: keep one"))
	}
	for i := range l.value.Fields {
		f := &l.value.Fields[i]
		k, err := lookup(f, level)
		if err == nil && k.value.fill != nil {
			err = k.value.fill(c, k.merge.kept(c, level), f)
		}
		errs.add(l.path, err)
	}
}

func (f *File) setCases(path string, list *literal.Field, errs *errorList) {
	named, err := chests(list)
	if len(named) > maxCases {
		err = list.Pos.Errorf("%d cases are more than the limit of %d in a file: split it", len(named), maxCases)
	}
	if err != nil {
		errs.add(path, err)
		return
	}
	f.Named, f.named, f.namedIn = true, named, path
	spelled := make(map[string]*literal.Value, len(named))
	var c Case
	for i := range named {
		f.fill(&c, i, errs)
		errs.add(path, claimName(c.top.value, spelled))
	}
}

// fill makes c the i-th named case.
func (f *File) fill(c *Case, i int, errs *errorList) {
	*c = f.base
	c.set(layer{f.namedIn, &f.named[i].Value, &f.base.top}, InCase, errs)
	c.finish(errs)
}

// claimName enters a case's name among those taken so far, by go test's spelling.
func claimName(entry *literal.Value, taken map[string]*literal.Value) error {
	f := entry.Field("name")
	if f == nil {
		return entry.Pos.Errorf("this case has no `name`")
	}
	name := &f.Value
	spelling := testname.Spell(name.Text)
	switch other := taken[spelling]; {
	case name.Kind != literal.Text:
		return nil // reported with the case's other keys
	case name.Text == "":
		return name.Pos.Errorf("a case's name cannot be empty")
	case strings.Contains(name.Text, "/"):
		return name.Pos.Errorf("case name %q contains `/`, which go test reads as a subtest", name.Text)
	case other == nil:
		taken[spelling] = name
		return nil
	case other.Text == name.Text:
		return name.Pos.Errorf("case name %q is already used on line %d", name.Text, other.Pos.Line)
	default:
		return name.Pos.Errorf("%q and %q (line %d) both map to the subtest name %s: rename one",
			name.Text, other.Text, other.Pos.Line, spelling)
	}
}

// finish reads what depends on all of a case's other keys.
func (c *Case) finish(errs *errorList) {
	if tape, _ := c.field("tape"); tape == nil && c.TapeDigest != "" {
		f, path := c.field("tapeDigest")
		errs.add(path, f.Pos.Errorf("`tapeDigest` pins a tape, but the case has no `tape`"))
	}
	steps, path := c.field("steps")
	if steps == nil {
		return
	}
	entries, err := chests(steps)
	errs.add(path, err)
	c.Steps = make([]Step, len(entries))
	titles := map[string]int32{}
	for i := range entries {
		step := Case{Step: c.Step, suite: c.suite}
		step.set(layer{path: path, value: &entries[i].Value}, InStep, errs)
		c.Steps[i] = step.Step
		if title := step.Title; title != "" {
			at := entries[i].Value.Field("name").Value.Pos
			if line, used := titles[title]; used {
				errs.add(path, at.Errorf("step name %q is already used on line %d", title, line))
			}
			titles[title] = at.Line
		}
	}
}

// chests returns the entries of a chest[] that must have some.
func chests(f *literal.Field) ([]literal.Field, error) {
	if err := f.Check("chest[]"); err != nil {
		return nil, err
	}
	if len(f.Value.Fields) == 0 {
		return nil, f.Pos.Errorf("`%s` is empty, so nothing would run: add an entry or remove the key", f.Name)
	}
	return f.Value.Fields, nil
}
