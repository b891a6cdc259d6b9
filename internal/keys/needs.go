package keys

import (
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/keys/expect"
	"github.com/trigate/trigate/internal/result/normalize"
)

// A Need is a set of the things without which a key would have no effect.
type Need uint32

// Nothing is the need of a key that the engine honours by itself.
const Nothing Need = 0

// The needs, each with the keys that have it.
const (
	Cases       Need = 1 << iota // cases: one file can be run several times, under names
	Headings                     // split
	Steps                        // steps: a case can be several calls
	Args                         // args
	NamedData                    // arguments: something reads them
	Stdin                        // stdin, stdinFile
	Env                          // env, secrets, redact: the program gets the call's environment
	WorkDir                      // files, inputs
	FreshDir                     // files, outputs, an archive, a tree in it: the work directory is not the user's own
	OtherDir                     // dir
	Terminal                     // terminal
	Ceiling                      // memoryCeiling
	Tape                         // tape and tapeDigest without http: the runtime replays its own reads
	HTTP                         // http, replay, and the tape that goes with it
	OneStatus                    // kind = "run" or "refuse": a call has one exit status
	Failing                      // any kind but "run": a case may pass with a status other than 0
	Crashing                     // kind = "crash"
	Output                       // scrub, normalize: the output is compared
	OneStream                    // normalize = ["merge"]: a program can write both streams to one pipe
	OutputFiles                  // outputs, tree: files are read when the last call has ended
	Transcript                   // tree: there is a transcript to contain it
	Comments                     // expect: the file's comments can speak of the whole case's output
	Stderr                       // an entry of expect with in = "stderr": it is a stream of its own
	Assertions                   // strict
	Record                       // record
	TriSyntax                    // no key: the runtime parses a .tri file, so it reports a header after code itself
)

// Offers are the needs that a runtime meets. The zero value meets none, so a key that
// a runtime has not heard of is refused, and never ignored.
type Offers struct {
	met     Need
	reasons []reason
}

// A reason says why some needs are not met.
type reason struct {
	needs Need
	why   string
}

// Offer returns the offers that meet these needs.
func Offer(needs Need) Offers { return Offers{met: needs} }

// With returns the offers that also meet these needs.
func (o Offers) With(needs Need) Offers { return Offers{o.met | needs, o.reasons} }

// Without returns the offers that do not meet these needs. The reason ends the sentence
// "`key` cannot be honoured: ", and the first that is given for a need counts.
func (o Offers) Without(needs Need, why string) Offers {
	return Offers{o.met &^ needs, append(slices.Clip(o.reasons), reason{needs, why})}
}

// Meet reports whether all of these needs are met.
func (o Offers) Meet(needs Need) bool { return needs&^o.met == Nothing }

// Check returns an error, at its place, for the first key of c whose needs are not met.
func (o Offers) Check(c *Case) error {
	for _, name := range c.allKeys() {
		if err := o.CheckKey(c, name); err != nil {
			return err
		}
	}
	return nil
}

// CheckKey is Check for one of the keys that are set for c.
func (o Offers) CheckKey(c *Case, name string) error {
	k := find(name, eachRun)
	unmet := k.needs(c) &^ o.met
	if unmet == Nothing || k.isEmpty(c) {
		return nil
	}
	reasons := slices.Concat(o.reasons, lastReasons)
	first := slices.IndexFunc(reasons, func(r reason) bool { return r.needs&unmet != 0 })
	return c.Errorf(name, "`%s` cannot be honoured: %s", name, reasons[first].why)
}

// lastReasons serve where a runtime gives none of its own.
var lastReasons = []reason{
	{Tape, "without `http`, only the embedded runtime replays tapes"},
	{^Nothing, "this suite's runtime has no use for it"},
}

// isEmpty reports whether the key is set to nothing, for c and each of its steps.
func (k *key) isEmpty(c *Case) bool {
	if k.value.isEmpty == nil || !k.value.isEmpty(c) {
		return false
	}
	hasIt := func(s Step) bool { return !k.value.isEmpty(&Case{Step: s}) }
	return !slices.ContainsFunc(c.Steps, hasIt)
}

func always(needs Need) func(*Case) Need { return func(*Case) Need { return needs } }

var needsOfKinds = map[Kind]Need{Run: OneStatus, Refuse: OneStatus | Failing, Fault: Failing, Crash: Failing | Crashing}

func needsOfKind(c *Case) Need {
	needs := needsOfKinds[c.Kind]
	for _, step := range c.Steps {
		needs |= needsOfKinds[step.Kind]
	}
	return needs
}

// IsArchive reports whether an input is unpacked into the work directory, and not copied.
func IsArchive(input string) bool { return strings.HasSuffix(input, ".txtar") }

func needsOfInputs(c *Case) Need {
	if slices.ContainsFunc(c.Inputs, IsArchive) {
		return WorkDir | FreshDir
	}
	return WorkDir
}

func needsOfTree(c *Case) Need {
	if slices.ContainsFunc(c.Tree, func(p Place) bool { return p.Root == "" }) {
		return OutputFiles | Transcript | FreshDir
	}
	return OutputFiles | Transcript
}

func needsOfTape(c *Case) Need {
	if len(c.HTTP) > 0 {
		return HTTP
	}
	return Tape
}

func needsOfExpect(c *Case) Need {
	if slices.ContainsFunc(c.Expect, func(r *expect.Rule) bool { return r.In == expect.Stderr }) {
		return Comments | Stderr
	}
	return Comments
}

func needsOfScrub(c *Case) Need {
	if len(c.HTTP) > 0 { // a tape compares its requests after the scrubs
		return Nothing
	}
	return needsOfOutput(c, "scrub")
}

func needsOfNormalize(c *Case) Need {
	if c.Normalize.Has(normalize.Merge) {
		return needsOfOutput(c, "normalize") | OneStream
	}
	return needsOfOutput(c, "normalize")
}

// needsOfOutput lets what a suite sets for all its files pass by those that compare no output.
func needsOfOutput(c *Case, key string) Need {
	own, _ := c.field(key)
	ofSuite, _ := c.suite.field(key)
	if own == ofSuite || len(own.Value.Fields) == 0 {
		return Nothing
	}
	return Output
}
