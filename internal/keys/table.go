package keys

import (
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/keys/host"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/result/normalize"
)

// A key is a row of the table. To add one, give Case a field and the table a row. With
// a new Need, every runtime refuses the key until it offers that.
type key struct {
	name   string
	levels Level
	merge  merge
	needs  func(*Case) Need // asked only if the key is set to something
	value  value
}

var table = []key{
	// What runs. resolve.go reads cases and steps, since their entries have keys of their own.
	{"schemaVersion", InFile | InSection, replaces, always(Nothing), value{}},
	{"cases", InFile, replaces, always(Cases), value{}},
	{"name", InCase, replaces, always(Nothing), one(readText, func(c *Case) *string { return &c.Name })},
	{"arguments", wholeCase, replaces, always(NamedData), arguments},
	{"args", eachRun, replaces, always(Args), list((*literal.Field).Texts, func(c *Case) *[]string { return &c.Args })},
	{"steps", wholeCase, replaces, always(Steps), value{}},
	{"split", InFile, replaces, always(Headings), one(readSplit, func(c *Case) *int { return &c.Split })},

	// What it gets.
	{"stdin", eachRun, replaces, always(Stdin), stdin},
	{"stdinFile", eachRun, replaces, always(Stdin), stdinFile},
	{"env", eachRun, addsUp, always(Env), list((*literal.Field).Environ, func(c *Case) *[]string { return &c.Env })},
	{"secrets", wholeCase, addsUp, always(Env), list(readSecrets, func(c *Case) *[]string { return &c.Secrets })},
	{"redact", wholeCase, addsUp, always(Env), list(readRedact, func(c *Case) *[]string { return &c.Redact })},
	{"files", wholeCase, replaces, always(WorkDir | FreshDir),
		list(readFiles, func(c *Case) *[]WorkFile { return &c.Files })},
	{"inputs", wholeCase, replaces, needsOfInputs, list(readInputs, func(c *Case) *[]string { return &c.Inputs })},
	{"dir", eachRun, replaces, always(OtherDir), one(readDir, func(c *Case) **Place { return &c.Dir })},
	{"terminal", eachRun | InBlock, replaces, always(Terminal), terminal},
	{"tape", wholeCase, replaces, needsOfTape, one(readWord, func(c *Case) *string { return &c.Tape })},
	{"tapeDigest", wholeCase, replaces, needsOfTape, one(readWord, func(c *Case) *string { return &c.TapeDigest })},
	{"http", wholeCase, replaces, always(HTTP), list(readHTTP, func(c *Case) *[]Server { return &c.HTTP })},
	{"replay", wholeCase, replaces, always(HTTP), replay},

	// What is checked.
	{"kind", eachRun | InBlock, replaces, needsOfKind,
		one(oneOf(Run, Refuse, Fault, Crash), func(c *Case) *Kind { return &c.Kind })},
	{"name", InStep, replaces, always(Nothing), one(readWord, func(c *Case) *string { return &c.Title })},
	{"outputs", wholeCase, replaces, always(OutputFiles | FreshDir),
		list(readOutputs, func(c *Case) *[]string { return &c.Outputs })},
	{"tree", wholeCase, replaces, needsOfTree, list(readTree, func(c *Case) *[]Place { return &c.Tree })},
	{"expect", wholeCase, addsToSuite, needsOfExpect, expectRules},
	{"known", wholeCase | InBlock, replaces, always(Nothing), one(readWord, func(c *Case) *string { return &c.Known })},
	{"strict", wholeCase, replaces, always(Assertions), one(readBool, func(c *Case) *bool { return &c.Strict })},
	{"record", wholeCase, replaces, always(Record),
		one(oneOf("none", "statuses", "output"), func(c *Case) *string { return &c.Record })},

	// What varies.
	{"scrub", wholeCase | InBlock, addsToSuite, needsOfScrub,
		list(readScrub, func(c *Case) *normalize.Rules { return &c.Scrub })},
	{"normalize", wholeCase | InBlock, replaces, needsOfNormalize,
		one(readNormalize, func(c *Case) *normalize.Modes { return &c.Normalize })},

	// Where, when and how long.
	{"only", wholeCase, replaces, always(Nothing), list(host.Conditions, func(c *Case) *[]string { return &c.Only })},
	{"requires", wholeCase, addsToSuite, always(Nothing),
		list(host.Requirements, func(c *Case) *[]string { return &c.Requires })},
	{"class", wholeCase, replaces, always(Nothing),
		one(oneOf(Bounded, Battery, Provisioned), func(c *Case) *Class { return &c.Class })},
	{"pool", wholeCase, replaces, always(Nothing), one(readText, func(c *Case) *string { return &c.Pool })},
	{"timeout", wholeCase, replaces, always(Nothing),
		one(positive[time.Duration]("duration"), func(c *Case) *time.Duration { return &c.Timeout })},
	{"memoryCeiling", wholeCase, replaces, always(Ceiling),
		one(positive[int64]("u64"), func(c *Case) *int64 { return &c.MemoryCeiling })},
}

// A Level is a set of the places where a key may stand.
type Level uint8

// The places.
const (
	InFile    Level = 1 << iota // a file's header, or one of the suite's
	InCase                      // an entry of cases
	InSection                   // the header of a case of a Markdown file, which its heading names
	InStep                      // an entry of steps
	InBlock                     // the header of one console block

	wholeCase = InFile | InCase | InSection
	eachRun   = wholeCase | InStep
)

var levelNames = map[Level]string{
	InFile: "a file's header", InCase: "a case", InSection: "the header of a case",
	InStep: "a step", InBlock: "the header of a block",
}

// A merge says what becomes of the value that a key has from the headers further out.
type merge uint8

const (
	replaces    merge = iota
	addsToSuite       // a case replaces its file's list, but neither takes back the suite's; a block adds to its case's
	addsUp            // nothing takes back an entry
)

// kept returns the case whose list stays, in front of the one that a header gives c at that level.
func (m merge) kept(c *Case, level Level) *Case {
	switch {
	case m == replaces:
		return &unset
	case m == addsToSuite && level != InBlock:
		return c.suite
	}
	return c
}

// A value is the field of Case that a key fills.
type value struct {
	// fill returns a *literal.Error, or several of them joined. Cases share their slices,
	// so it replaces one and never appends to it.
	fill func(c, kept *Case, f *literal.Field) error
	// isEmpty reports whether the key is set to nothing. That is how a case takes back a
	// value of its file's, which every runtime can honour.
	isEmpty func(*Case) bool
}

func one[T comparable](read func(*literal.Field) (T, error), field func(*Case) *T) value {
	return value{
		fill: func(c, _ *Case, f *literal.Field) (err error) {
			*field(c), err = read(f)
			return err
		},
		isEmpty: func(c *Case) bool {
			var zero T
			return *field(c) == zero
		},
	}
}

func list[S ~[]T, T any](read func(*literal.Field) (S, error), field func(*Case) *S) value {
	return value{
		fill: func(c, kept *Case, f *literal.Field) error {
			own, err := read(f)
			*field(c) = slices.Concat(*field(kept), own)
			return err
		},
		isEmpty: func(c *Case) bool { return len(*field(c)) == 0 },
	}
}

// The values that are neither a plain one nor a plain list.
var (
	arguments = value{
		fill: func(c, _ *Case, f *literal.Field) error {
			c.Arguments = Chest{c.top.path, &f.Value}
			return f.Check("chest")
		},
		isEmpty: func(c *Case) bool { return len(c.Arguments.literal().Fields) == 0 },
	}
	// These two are one value, so each replaces the other.
	stdin = value{
		fill: func(c, _ *Case, f *literal.Field) error {
			c.Stdin, c.StdinFile = f.Value.Text, ""
			return f.Check("text")
		},
		isEmpty: func(c *Case) bool { return c.Stdin == "" },
	}
	stdinFile = value{
		fill: func(c, _ *Case, f *literal.Field) (err error) {
			c.Stdin = ""
			c.StdinFile, err = readWord(f)
			return err
		},
		isEmpty: func(c *Case) bool { return c.StdinFile == "" },
	}
	replay = value{
		fill: func(c, _ *Case, f *literal.Field) (err error) {
			c.Replay, err = readReplay(f)
			return err
		},
		isEmpty: func(c *Case) bool { return len(c.Replay.IgnoreHeaders) == 0 && !c.Replay.AnyOrder },
	}
	// An empty list still asks for a terminal.
	terminal = value{fill: func(c, _ *Case, f *literal.Field) (err error) {
		c.Terminal, err = readTerminal(f)
		return err
	}}
	// A rule is reported long after it is read, so it keeps the path of its header.
	expectRules = value{
		fill: func(c, kept *Case, f *literal.Field) error {
			rules, err := readExpect(c.top.path, f)
			c.Expect = slices.Concat(kept.Expect, rules)
			return err
		},
		isEmpty: func(c *Case) bool { return len(c.Expect) == 0 },
	}
)

// find returns the key of that name that may stand at one of the levels, or nil.
func find(name string, levels Level) *key {
	for i := range table {
		if k := &table[i]; k.name == name && k.levels&levels != 0 {
			return k
		}
	}
	return nil
}

// lookup returns the key that f sets, or an error if it is none that may stand at that level.
func lookup(f *literal.Field, level Level) (*key, error) {
	if k := find(f.Name, level); k != nil {
		return k, nil
	}
	if find(f.Name, eachRun) == nil {
		return nil, f.Unknown(Names(level))
	}
	return nil, f.Pos.Errorf("`%s` cannot stand in %s: the keys here are %s",
		f.Name, levelNames[level], strings.Join(Names(level), ", "))
}

// Names returns the keys that may stand at a level.
func Names(level Level) (names []string) {
	for _, k := range table {
		if k.levels&level != 0 {
			names = append(names, k.name)
		}
	}
	return names
}

// IsFileKey reports whether a file's header may have a key of that name.
func IsFileKey(name string) bool { return find(name, InFile) != nil }
