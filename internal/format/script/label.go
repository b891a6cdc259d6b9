package script

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/result/normalize"
)

// A label is what the name of a block says. No word of a command has an unquoted #.
//
//	name = command [ " #" [ "+" ] number ] [ " # output varies" [ ": " keys ] ] .
type label struct {
	command string
	// tag tells the blocks of one command apart. #2 was its second use when it was recorded, and
	// #+1 was added before others, which keep their names.
	tag string
	// varies says that the block has only the status. The remedy would have made two runs equal.
	varies bool
	remedy normalize.Proposal
}

const variesMark = " # output varies"

var (
	afterCommand = regexp.MustCompile(`^( #\+?[1-9]\d*)?(` + variesMark + `(: .*)?)?$`)
	quotedName   = regexp.MustCompile(`"(\w+)"`)
)

// labelOf takes a name that is not of that form for a command, which no line then has.
func labelOf(name string) label {
	if !strings.Contains(name, "#") {
		return label{command: name}
	}
	words := splitWords(name)
	if words == nil {
		return label{command: name}
	}
	last := words[len(words)-1]
	command := name[:last.offset+len(last.text)]
	m := afterCommand.FindStringSubmatch(name[len(command):])
	if m == nil {
		return label{command: name}
	}
	l := label{command: command, tag: m[1], varies: m[2] != ""}
	for _, quoted := range quotedName.FindAllStringSubmatch(m[3], -1) {
		if slices.Contains(normalize.ModeNames, quoted[1]) {
			l.remedy.Normalize = append(l.remedy.Normalize, quoted[1])
		} else {
			l.remedy.Scrub = append(l.remedy.Scrub, quoted[1])
		}
	}
	return l
}

func (l *label) String() string {
	if !l.varies {
		return l.id()
	}
	var keys []string
	if rules := l.remedy.Scrub; rules != nil {
		keys = append(keys, `scrub = ["`+strings.Join(rules, `", "`)+`"]`)
	}
	if modes := l.remedy.Normalize; modes != nil {
		keys = append(keys, `normalize = ["`+strings.Join(modes, `", "`)+`"]`)
	}
	if keys == nil {
		return l.id() + variesMark
	}
	return l.id() + variesMark + ": " + strings.Join(keys, ", ")
}

// id returns what tells the block from the others.
func (l *label) id() string { return l.command + l.tag }

// use returns which use of its command the tag says that the block is of, from 1, or 0 if it does not say.
func (l *label) use() int {
	if l.tag == "" {
		return 1
	}
	if strings.Contains(l.tag, "+") {
		return 0
	}
	number, _ := strconv.Atoi(strings.TrimPrefix(l.tag, " #"))
	return number
}

// isRemedied reports whether a script now has the keys that the label proposes, so that the
// command's output is due to be recorded.
func (l *label) isRemedied(c *casefile.Case) bool {
	lacksRule := func(name string) bool { return !c.Scrub.Has(name) }
	lacksMode := func(name string) bool { return !c.Normalize.Has(1 << slices.Index(normalize.ModeNames, name)) }
	proposes := l.remedy.Scrub != nil || l.remedy.Normalize != nil
	return proposes && !slices.ContainsFunc(l.remedy.Scrub, lacksRule) &&
		!slices.ContainsFunc(l.remedy.Normalize, lacksMode)
}
