package gobuild

import (
	"errors"
	"flag"
	"io"
	"regexp"
	"slices"
	"strings"
)

// A flagList names the flags of a program that make it read no file besides the sources. A build
// with any other may depend on what neither go list nor a build id shows, so nothing of it is reused.
type flagList struct {
	switches, withAnyValue string
	withSomeValues         map[string]func(string) bool
}

var (
	goFlags = flagList{
		// Each second line has flags of go test, which go build passes over in GOFLAGS.
		switches: "a asan cover modcacherw msan race trimpath v work x " +
			"failfast fullpath json short",
		withAnyValue: "covermode coverpkg mod p tags " +
			"count cpu parallel run shuffle skip timeout vet",
		withSomeValues: map[string]func(string) bool{
			"buildmode": oneOf("default", "exe", "pie"),
			"buildvcs":  oneOf("false"),
			"pgo":       oneOf("auto", "off"),
			"gcflags":   flagList{switches: "B N l m"}.coversPerPackage,
			"ldflags":   flagList{switches: "s w", withAnyValue: "X buildid"}.coversPerPackage,
		},
	}
	errUnknownValue = errors.New("unknown value")
)

func oneOf(values ...string) func(string) bool {
	return func(value string) bool { return slices.Contains(values, value) }
}

// covers reports whether args has nothing but flags of the list.
func (l flagList) covers(args []string) bool {
	set := flag.NewFlagSet("", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	for name := range strings.FieldsSeq(l.switches) {
		set.Bool(name, false, "")
	}
	for name := range strings.FieldsSeq(l.withAnyValue) {
		set.String(name, "", "")
	}
	for name, isKnown := range l.withSomeValues {
		set.Func(name, "", func(value string) error {
			if !isKnown(value) {
				return errUnknownValue
			}
			return nil
		})
	}
	namesAFileOfFlags := func(arg string) bool { return strings.HasPrefix(arg, "@") }
	return set.Parse(args) == nil && set.NArg() == 0 && !slices.ContainsFunc(args, namesAFileOfFlags)
}

// coversPerPackage is covers for a value such as that of -gcflags, which may start with "PATTERN=".
func (l flagList) coversPerPackage(value string) bool {
	if !strings.HasPrefix(strings.TrimSpace(value), "-") {
		_, value, _ = strings.Cut(value, "=")
	}
	return l.covers(words(value))
}

var word = regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`)

// words splits flags as the go command does: a quote counts only at the start of a word.
func words(flags string) (list []string) {
	for _, match := range word.FindAllStringSubmatch(flags, -1) {
		list = append(list, strings.Join(match[1:], ""))
	}
	return list
}
