package diag

import "strings"

// List is Report without its last two lines, which only count the refusals.
func List(refusals []Refusal) string {
	report := Report(refusals)
	return report[:strings.LastIndex(report, "tricli: falseStart")]
}
