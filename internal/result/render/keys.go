package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/result/outcome"
)

func skipLine(s *outcome.Skip) string {
	switch {
	case s == nil, s.Kind == outcome.BySelf: // its log says why
		return ""
	case s.Kind == outcome.KnownBug:
		return "KNOWN: " + OneLine(s.Cause) + "\n"
	}
	return "SKIP: " + OneLine(s.Cause) + "\n"
}

func unmetLines(unmet []outcome.Unmet) (text string) {
	for _, u := range unmet {
		if u.Line == 0 {
			text += fmt.Sprintf("%s: %s\n", u.Path, u.Msg)
		} else {
			text += fmt.Sprintf("%s:%d: %s\n", u.Path, u.Line, u.Msg)
		}
	}
	return text
}

// proposal returns the keys to paste into a header, on a line of their own. For a
// key that the case already has, it names the entries to add.
func proposal(p *outcome.Proposal) string {
	var keys, additions []string
	for _, key := range [...]struct {
		name    string
		entries []string
	}{{"scrub", p.Scrub}, {"normalize", p.Normalize}} {
		list := `"` + strings.Join(key.entries, `", "`) + `"`
		if len(key.entries) == 0 {
			continue
		}
		if slices.Contains(p.Keys, key.name) {
			additions = append(additions, fmt.Sprintf("add %s to `%s`", list, key.name))
		} else {
			keys = append(keys, fmt.Sprintf("%s = [%s]", key.name, list))
		}
	}
	if keys != nil {
		additions = append(additions, "add this to the header:\n    "+strings.Join(keys, ", "))
	}
	return "if that is meant to vary, " + strings.Join(additions, ", and ") + "\n"
}
