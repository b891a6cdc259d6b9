// Package publish writes the result of a mutation run for other readers than a
// terminal: in Stryker's report format, as a web page, and as GitHub annotations.
package publish

import (
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/mutate"
)

// The types of the mutation-testing-report-schema, as far as we fill them in.
type (
	strykerReport struct {
		SchemaVersion string `json:"schemaVersion"`
		Thresholds    struct {
			High int `json:"high"`
			Low  int `json:"low"`
		} `json:"thresholds"`
		Framework struct {
			Name string `json:"name"`
		} `json:"framework"`
		Files map[string]*strykerFile `json:"files"`
	}
	strykerFile struct {
		Language string          `json:"language"`
		Source   string          `json:"source"`
		Mutants  []strykerMutant `json:"mutants"`
	}
	strykerMutant struct {
		ID          string `json:"id"`
		MutatorName string `json:"mutatorName"`
		Replacement string `json:"replacement"`
		Location    struct {
			Start position `json:"start"`
			End   position `json:"end"` // exclusive
		} `json:"location"`
		Status       string `json:"status"`
		StatusReason string `json:"statusReason,omitempty"`
	}
	position struct {
		Line   int `json:"line"`
		Column int `json:"column"`
	}
)

// Scores from goodScore on are shown as good by Stryker's viewer, and those below fairScore
// as poor. They are its defaults, and decide no verdict.
const goodScore, fairScore = 80, 60

var strykerStatus = map[mutate.Fate]string{
	mutate.Killed: "Killed", mutate.Survived: "Survived", mutate.Unreached: "NoCoverage",
	mutate.Hung: "Timeout", mutate.Unviable: "CompileError", "": "Pending",
}

// Stryker returns r in the report format of the Stryker tools. A mutant that was
// not tried is pending.
func Stryker(r *mutate.Report) ([]byte, error) {
	out := strykerReport{SchemaVersion: "2", Files: map[string]*strykerFile{}}
	out.Thresholds.High, out.Thresholds.Low, out.Framework.Name = goodScore, fairScore, "trigate"
	count := 0
	add := func(result mutate.Result) {
		s := result.Source
		file := out.Files[s.Name()]
		if file == nil {
			file = &strykerFile{Language: strings.TrimPrefix(filepath.Ext(s.Path), "."), Source: strings.TrimPrefix(s.Text, literal.BOM)}
			out.Files[s.Name()] = file
		}
		count++
		m := strykerMutant{
			ID: strconv.Itoa(count), MutatorName: result.Operator, Replacement: result.Shown.Text,
			Status: strykerStatus[result.Fate], StatusReason: reason(result),
		}
		m.Location.Start, m.Location.End = positionOf(s, result.Shown.Start), positionOf(s, result.Shown.End)
		file.Mutants = append(file.Mutants, m)
	}
	for _, result := range r.Mutants {
		add(result)
	}
	for _, m := range r.Untried {
		add(mutate.Result{Mutant: m})
	}
	data, err := json.Marshal(out)
	return append(data, '\n'), err
}

func reason(r mutate.Result) string {
	if len(r.KilledBy) > 0 {
		return "killed by " + strings.Join(r.KilledBy, ", ")
	}
	return r.Detail
}

// positionOf counts columns as the format's readers do, which are JavaScript.
func positionOf(s *mutate.Source, offset int) position {
	line := s.LineAt(offset)
	start, _ := s.Line(line)
	return position{line, len(utf16.Encode([]rune(s.Text[start:offset]))) + 1}
}
