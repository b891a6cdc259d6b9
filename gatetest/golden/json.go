package golden

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-cmp/cmp"
)

var typedRedaction = regexp.MustCompile(`^"\[redacted (object|array|boolean|null|number)\]"$`)

// redacted returns what stands for a value. It keeps the type, which is no part of what varies.
func redacted(value []byte) string {
	switch value[0] {
	case '"':
		if typedRedaction.Match(value) { // two paths lead to it
			return string(value)
		}
		return `"[redacted]"`
	case '{':
		return `"[redacted object]"`
	case '[':
		return `"[redacted array]"`
	case 't', 'f':
		return `"[redacted boolean]"`
	case 'n':
		return `"[redacted null]"`
	}
	return `"[redacted number]"`
}

// A redaction is a path into a JSON value, cut at its dots.
type redaction struct {
	path  string
	steps []string // keys and indexes; anyStep for *
}

// anyStep is not UTF-8, so no key that was decoded is equal to it.
const anyStep = "\xff"

func parseRedaction(path string) redaction {
	r := redaction{path: path}
	var step []byte
	escaped := false // the step has a backslash
	for i := 0; i <= len(path); i++ {
		switch {
		case i == len(path) || path[i] == '.':
			if string(step) == "*" && !escaped {
				step = []byte(anyStep)
			}
			r.steps, step, escaped = append(r.steps, string(step)), nil, false
		case path[i] == '\\' && i+1 < len(path):
			i++
			step, escaped = append(step, path[i]), true
		default:
			step = append(step, path[i])
		}
	}
	return r
}

// redact replaces the values at the redactions' paths. It works on the text, since
// decoding and encoding again would reorder a struct's fields.
func redact(text []byte, redactions []redaction) ([]byte, error) {
	// The longest first, so that one inside another still finds its value.
	redactions = slices.Clone(redactions)
	slices.SortStableFunc(redactions, func(a, b redaction) int { return len(b.steps) - len(a.steps) })
	for _, r := range redactions {
		replaced, matches, err := redactAt(text, r.steps)
		if err != nil {
			return nil, err
		}
		if matches == 0 {
			return nil, fmt.Errorf("WithRedact(%q) matches nothing; fix the path or remove it", r.path)
		}
		text = replaced
	}
	return text, nil
}

// redactAt redacts in one value, which is compact JSON.
func redactAt(value []byte, steps []string) (out []byte, matches int, err error) {
	if len(steps) == 0 {
		return []byte(redacted(value)), 1, nil
	}
	if value[0] != '{' && value[0] != '[' {
		return value, 0, nil
	}
	d := json.NewDecoder(bytes.NewReader(value))
	if _, err := d.Token(); err != nil {
		return nil, 0, err
	}
	copied := 0
	for index := 0; d.More(); index++ {
		key := json.Token(strconv.Itoa(index))
		if value[0] == '{' {
			key, err = d.Token()
			if err != nil {
				return nil, 0, err
			}
		}
		var element json.RawMessage
		if err := d.Decode(&element); err != nil {
			return nil, 0, err
		}
		if steps[0] != anyStep && key != steps[0] {
			continue
		}
		replacement, n, err := redactAt(element, steps[1:])
		if err != nil {
			return nil, 0, err
		}
		end := int(d.InputOffset())
		out = append(append(out, value[copied:end-len(element)]...), replacement...)
		copied, matches = end, matches+n
	}
	return append(out, value[copied:]...), matches, nil
}

// jsonDifferences returns a line for each path at which two JSON texts differ. It
// returns none if only their layout does, or if one is not JSON.
func jsonDifferences(want, got []byte) []string {
	if !json.Valid(want) || !json.Valid(got) {
		return nil
	}
	var r pathReporter
	type whole struct{ Value any } // alone, go-cmp would take a null for no value
	cmp.Equal(whole{decode(want)}, whole{decode(got)}, cmp.Reporter(&r))
	return r.lines
}

// decode keeps each number as it is written: a float64 would round a large one.
func decode(valid []byte) (value any) {
	d := json.NewDecoder(bytes.NewReader(valid))
	d.UseNumber()
	_ = d.Decode(&value) // it is valid
	return value
}

// A pathReporter words go-cmp's differences itself, with paths as WithRedact takes them.
type pathReporter struct {
	path  cmp.Path
	lines []string
}

func (r *pathReporter) PushStep(step cmp.PathStep) { r.path = append(r.path, step) }

func (r *pathReporter) PopStep() { r.path = r.path[:len(r.path)-1] }

var escapeKey = strings.NewReplacer(`\`, `\\`, `.`, `\.`, `*`, `\*`)

func (r *pathReporter) Report(result cmp.Result) {
	if result.Equal() {
		return
	}
	var steps []string
	for _, step := range r.path {
		switch step := step.(type) {
		case cmp.MapIndex:
			steps = append(steps, escapeKey.Replace(step.Key().String()))
		case cmp.SliceIndex:
			// An element that was removed has an index only in the golden file.
			index, inGot := step.SplitKeys()
			if inGot >= 0 {
				index = inGot
			}
			steps = append(steps, strconv.Itoa(index))
		}
	}
	place := strings.Join(steps, ".")
	if len(steps) == 0 {
		place = "the whole value"
	}
	want, got := r.path.Last().Values()
	r.lines = append(r.lines, fmt.Sprintf("%s: found %s, want %s", place, describe(got), describe(want)))
}

// describe returns the start of a decoded value's text.
func describe(value reflect.Value) string {
	if !value.IsValid() {
		return "nothing"
	}
	var text strings.Builder
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false)
	_ = e.Encode(value.Interface()) // it was decoded from JSON
	whole := strings.TrimSuffix(text.String(), "\n")
	if start := fmt.Sprintf("%.100s", whole); start != whole {
		return start + "..."
	}
	return whole
}
