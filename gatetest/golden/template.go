package golden

import (
	"bytes"
	"cmp"
	"fmt"
	"go/token"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
)

const templateFlag = "template"

func init() {
	if testing.Testing() {
		gotest.ShareFlag(templateFlag, "with -update, record a template's data as actions (GOLDIE_TEMPLATE=1)")
	}
}

// AssertWithTemplate is Assert for a golden file that is a text/template, which is executed with data.
//
// An update keeps the file's actions, and is refused if it cannot. With -template, or
// GOLDIE_TEMPLATE=1, it writes the file anew as UpdateWithTemplate does.
func (g *Goldie) AssertWithTemplate(t testing.TB, name string, data any, actualData []byte) { //nolint:thelper // as New
	t.Helper()
	a := &assertion{t: t, got: actualData, template: &templated{data, g.ignoreMissingKeys}}
	if failure := g.check(a, name); failure != "" {
		t.Error(failure)
	}
}

// UpdateWithTemplate is Update, with an action in place of each value of data that occurs.
//
//nolint:thelper // it returns its error
func (g *Goldie) UpdateWithTemplate(t testing.TB, name string, data any, actualData []byte) error {
	return g.write(&assertion{t: t, got: actualData, template: &templated{data: data}}, name)
}

// A templated is how a golden file that is a template gives its text.
type templated struct {
	data              any // as text/template takes it
	ignoreMissingKeys bool
}

func (p *templated) execute(source string) (string, error) {
	missing := "missingkey=error"
	if p.ignoreMissingKeys {
		missing = "missingkey=default"
	}
	parsed, err := template.New("golden").Option(missing).Parse(source)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = parsed.Execute(&text, p.data)
	return text.String(), err
}

// fit returns a template that gives the assertion's result: the stored one, if that does.
func (p *templated) fit(a *assertion, stored []byte) ([]byte, error) {
	equal := a.g.equal
	if equal == nil {
		equal = bytes.Equal
	}
	want, err := p.execute(string(stored))
	if err == nil && stored != nil && equal(a.got, []byte(want)) {
		return stored, nil
	}
	anew, given := gotest.GivenFlag(templateFlag)
	if !given {
		anew = os.Getenv("GOLDIE_TEMPLATE")
	}
	source, kept := p.abstract(string(a.got)), true
	if !isTrue(anew) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", a.shown, err)
		}
		source, kept = p.refit(string(stored), string(a.got))
	}
	if text, err := p.execute(source); err == nil && kept && equal(a.got, []byte(text)) {
		return []byte(source), nil
	}
	m := outcome.Differs(a.shown, "what the template gives", 1, want, string(a.got))
	return nil, fmt.Errorf("%san update does not record this, since it cannot keep the template's actions; "+
		"edit the file, or use -update -template", render.Mismatch(&m))
}

var action = regexp.MustCompile(`\{\{.*?\}\}`)

// refit returns a template for the text, and whether that has all the actions of the old one.
// A line that the old one gives stays as it is. In the others, the values of the actions that are
// left over become those actions again.
func (p *templated) refit(old, text string) (source string, kept bool) {
	spellings := map[string][]string{} // the lines of old that are left, by what they give
	for line := range strings.Lines(old) {
		gives, err := p.execute(line)
		if err != nil { // as for a range over several lines
			return "", false
		}
		spellings[gives] = append(spellings[gives], line)
	}
	lines := slices.Collect(strings.Lines(text))
	var changed []int
	for i, line := range lines {
		if same := spellings[line]; len(same) > 0 {
			lines[i], spellings[line] = same[0], same[1:]
		} else {
			changed = append(changed, i)
		}
	}
	actions := map[string]string{}
	for _, gives := range slices.Sorted(maps.Keys(spellings)) {
		for _, left := range action.FindAllString(strings.Join(spellings[gives], ""), -1) {
			value, _ := p.execute(left) // one that fails by itself is lost, which the count shows
			actions[value] = left
		}
	}
	for _, i := range changed {
		lines[i] = withActions(lines[i], actions)
	}
	source = strings.Join(lines, "")
	// One that is more often there than before may stand for other text that only looks like its value.
	differs := func(each string) bool { return strings.Count(source, each) != strings.Count(old, each) }
	return source, !slices.ContainsFunc(action.FindAllString(old, -1), differs)
}

// abstract returns a template for the text, with an action for each value of the data.
func (p *templated) abstract(text string) string {
	actions := map[string]string{}
	findValues(reflect.ValueOf(p.data), "", actions)
	return withActions(text, actions)
}

// longestPath ends the walk through data that points to itself.
const longestPath = 200

// findValues enters the action that gives each value in v, which the expression at gives.
func findValues(v reflect.Value, at string, actions map[string]string) {
	if !v.IsValid() || !v.CanInterface() || len(at) > longestPath {
		return
	}
	_, printsItself := reflect.TypeAssert[fmt.Stringer](v)
	switch kind := v.Kind(); {
	case !printsItself && (kind == reflect.Pointer || kind == reflect.Interface):
		findValues(v.Elem(), at, actions)
	case !printsItself && kind == reflect.Struct:
		for i := range v.NumField() {
			findValues(v.Field(i), at+"."+v.Type().Field(i).Name, actions)
		}
	case kind == reflect.Map:
		for key, value := range v.Seq2() {
			if name := fmt.Sprint(key); token.IsIdentifier(name) {
				findValues(value, at+"."+name, actions)
			} else {
				findValues(value, fmt.Sprintf("(index %s %#v)", cmp.Or(at, "."), key.Interface()), actions)
			}
		}
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range v.Len() {
			findValues(v.Index(i), fmt.Sprintf("(index %s %d)", cmp.Or(at, "."), i), actions)
		}
	default:
		text, mine := fmt.Sprint(v), "{{"+cmp.Or(at, ".")+"}}"
		actions[text] = min(mine, cmp.Or(actions[text], mine)) // the same in whichever order a map is walked
	}
}

// withActions returns a template that gives the text, with these actions in place of their values.
func withActions(text string, actions map[string]string) string {
	values := slices.DeleteFunc(slices.Collect(maps.Keys(actions)), func(value string) bool { return value == "" })
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	var pairs []string
	for _, value := range values {
		pairs = append(pairs, "{"+value, `{{"{"}}`+actions[value], value, actions[value])
	}
	return strings.NewReplacer(append(pairs, "{{", `{{"{{"}}`)...).Replace(text)
}
