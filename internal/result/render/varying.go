package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/result/normalize"
	"github.com/trigate/trigate/internal/result/outcome"
)

// A varying sums up the output of a suite of scripts that varies.
type varying struct {
	commands, scripts int
	rules             []string
	isNew             bool
}

func (v *varying) add(more *outcome.Varying) {
	if more == nil {
		return
	}
	v.commands, v.scripts = v.commands+more.Commands, v.scripts+min(more.Commands, 1)
	v.rules, v.isNew = append(v.rules, more.Scrub...), v.isNew || more.IsNew
}

// String proposes only scrubs. A mode such as sort would weaken the check of every command.
func (v *varying) String() (text string) {
	if v.commands > 0 {
		text = fmt.Sprintf("only the status is recorded of %s in %s, marked `# output varies`\n",
			Count(v.commands, "command"), Count(v.scripts, "script"))
	}
	rules := slices.DeleteFunc(normalize.ReadyNames(), func(name string) bool { return !slices.Contains(v.rules, name) })
	if len(rules) == 0 {
		return text
	}
	return text + "to record more, and on any host, give script.Run this option and update again:\n" +
		"    script.Header{Text: `scrub = [\"" + strings.Join(rules, `", "`) + "\"]`}\n"
}
