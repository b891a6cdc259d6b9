package header

import (
	"slices"

	"github.com/trigate/trigate/internal/keys/expect"
	"github.com/trigate/trigate/internal/keys/host"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/result/normalize"
)

// To add a key, give Extra a field (StepExtra, if a step may set it), and add a
// row with a Read function to the table. The engine refuses the key until a
// runtime or a format declares that it honours it.

// Extra has the values of the keys for which casefile.Case has no field. Cases
// share its slices, so a Read function replaces one and never appends to it.
type Extra struct {
	StepExtra
	Steps []StepExtra // one for each of Case.Steps, with the case's values under its own

	Files []File // those of Case.Files, with their modes
	Tree  []Place

	Scrub     normalize.Rules // all of them; Case.Scrub has only the literal ones
	Normalize normalize.Modes
	Secrets   []string // names of variables

	Expect []*expect.Rule
	Known  string   // why the case is a known bug
	Only   []string // conditions for host.Excludes

	HTTP   []Server
	Strict bool

	Split  int    // the level of the headings that start the cases of a Markdown file; 0 for none
	Record string // what a script's transcript has: "none", "statuses" or "output"

	// These two are for a Read function.
	Path  string // of the header that is being read
	Under *Extra // what the suite sets for the file, to which some keys add; may be nil
}

func (x *Extra) under() *Extra {
	if x.Under == nil {
		return new(Extra)
	}
	return x.Under
}

// Step returns the values for step i, or the case's own if it has no steps.
func (x *Extra) Step(i int) *StepExtra {
	if len(x.Steps) == 0 {
		return &x.StepExtra
	}
	return &x.Steps[i]
}

// StepExtra has the values of the keys for which casefile.Step has no field.
type StepExtra struct {
	Title    string     // the step's name
	Dir      *Place     // where it runs; nil for the work directory
	Terminal []Exchange // nil without the key, and empty for a terminal on which nothing is typed
}

// An Exchange is a text to wait for on a terminal, and what to type then.
type Exchange struct{ Expect, Send string }

// A Level is a set of the places in a header where a key may stand.
type Level uint8

// The places.
const (
	InFile Level = 1 << iota
	InCase
	InStep

	fileOrCase = InFile | InCase
	anywhere   = InFile | InCase | InStep
)

// A Key is a key of a header.
type Key struct {
	Name  string
	Level Level
	// Read stores the key's value. It is nil if casefile.Case has a field for all of it.
	// An error is a *literal.Error, or several of them joined.
	Read func(*Extra, *literal.Field) error
}

var table = []Key{
	{Name: "schemaVersion", Level: InFile},
	{Name: "cases", Level: InFile},
	{Name: "name", Level: InCase},
	{Name: "arguments", Level: fileOrCase},
	{Name: "args", Level: anywhere},
	{Name: "stdin", Level: anywhere},
	{Name: "stdinFile", Level: anywhere},
	{Name: "env", Level: anywhere},
	{Name: "kind", Level: anywhere},
	{Name: "steps", Level: fileOrCase},
	{"files", fileOrCase, readFiles},
	{Name: "inputs", Level: fileOrCase},
	{Name: "outputs", Level: fileOrCase},
	{"scrub", fileOrCase, readScrub},
	{Name: "requires", Level: fileOrCase},
	{Name: "class", Level: fileOrCase},
	{Name: "pool", Level: fileOrCase},
	{Name: "timeout", Level: fileOrCase},
	{Name: "memoryCeiling", Level: fileOrCase},
	{Name: "tape", Level: fileOrCase},
	{Name: "tapeDigest", Level: fileOrCase},

	{"name", InStep, func(x *Extra, f *literal.Field) (err error) {
		x.Title, err = Word(f)
		return err
	}},
	{"dir", anywhere, readDir},
	{"tree", fileOrCase, readTree},
	{"normalize", fileOrCase, readNormalize},
	{"secrets", fileOrCase, readSecrets},
	{"expect", fileOrCase, readExpect},
	{"known", fileOrCase, func(x *Extra, f *literal.Field) (err error) {
		x.Known, err = Word(f)
		return err
	}},
	{"only", fileOrCase, func(x *Extra, f *literal.Field) (err error) {
		x.Only, err = host.Conditions(f)
		return err
	}},
	{"record", fileOrCase, func(x *Extra, f *literal.Field) (err error) {
		x.Record, err = OneOf(f, "none", "statuses", "output")
		return err
	}},
	{"http", fileOrCase, readHTTP},
	{"strict", fileOrCase, readStrict},
	{"split", InFile, func(x *Extra, f *literal.Field) error {
		level, err := f.Positive("u8")
		if err == nil && level > 6 {
			err = f.Value.Pos.Errorf("`split`: found %d, want a heading's level, from 1 to 6", level)
		}
		x.Split = int(level)
		return err
	}},
	{"terminal", anywhere, readTerminal},
}

func readTerminal(x *Extra, f *literal.Field) (err error) {
	keys := []Typed{{"expect", "text"}, {"send", "text"}}
	x.Terminal, err = Entries(f, keys, func(entry *literal.Value) (Exchange, error) {
		if len(entry.Fields) == 0 {
			return Exchange{}, entry.Pos.Errorf("an entry of `terminal` needs `expect`, `send` or both")
		}
		return Exchange{TextOf(entry, "expect"), TextOf(entry, "send")}, nil
	})
	return err
}

// Lookup returns the key that f sets, or an error if it is none that may stand at that level.
func Lookup(f *literal.Field, level Level) (*Key, error) {
	if key := find(f.Name, level); key != nil {
		return key, nil
	}
	var allowed []string
	for _, key := range table {
		if key.Level&level != 0 {
			allowed = append(allowed, key.Name)
		}
	}
	return nil, f.Unknown(allowed)
}

func find(name string, level Level) *Key {
	i := slices.IndexFunc(table, func(key Key) bool { return key.Name == name && key.Level&level != 0 })
	if i < 0 {
		return nil
	}
	return &table[i]
}

func isFileKey(name string) bool { return find(name, InFile) != nil }
