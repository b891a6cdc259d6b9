package golden

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	const text = `{"z":1,"items":[{"id":12345678901234567890,"n":1.0},{"n":"id"},{"id":{"a":[1]}}],"a.b":null,"*":"s","\u003c":[[1,2],[3]]}`
	for paths, changes := range map[string][]string{
		"items.*.id":        {`12345678901234567890`, `{"a":[1]}`},
		"items.0.n":         {`1.0`},
		`a\.b \*`:           {`null`, `"s"`},
		"<.*.1":             {`2]`},
		"items.2 *.2.id.a":  {`{"id":{"a":[1]}}`},
		"items.3":           nil,
		"items.id":          nil,
		"z.*":               nil,
		"a.b":               nil,
		"items.0.n missing": nil,
	} {
		var redactions []redaction
		for path := range strings.FieldsSeq(paths) {
			redactions = append(redactions, parseRedaction(path))
		}
		want := text
		for _, old := range changes {
			if old == `2]` {
				want = strings.Replace(want, old, `"[redacted number]"]`, 1)
			} else {
				want = strings.Replace(want, old, redacted([]byte(old)), 1)
			}
		}
		got, err := redact([]byte(text), redactions)
		if changes == nil && (err == nil || !strings.Contains(err.Error(), "matches nothing")) || changes != nil && string(got) != want {
			t.Errorf("%s: got %s, %v", paths, got, err)
		}
	}
}

func TestAssertJSON(t *testing.T) {
	type item struct {
		Price uint64
		ID    int `json:"id"`
	}
	reply := func(id int, prices ...uint64) any {
		var items []item
		for _, price := range prices {
			items = append(items, item{price, id})
		}
		return map[string]any{"items": items}
	}
	s := newSandbox(t)
	options := []Option{WithRedact("items.*.id")}
	s.run(true, options, givesJSON(reply(1, 1<<60)))
	s.has("x.golden", "{\n  \"items\": [\n    {\n      \"Price\": 1152921504606846976,\n      \"id\": \"[redacted number]\"\n    }\n  ]\n}")
	s.run(false, options, givesJSON(reply(2, 1<<60)))
	s.run(false, options, givesJSON(reply(2, 1<<60+1)), "items.0.Price: found 1152921504606846977, want 1152921504606846976")
	s.run(true, options, givesJSON(reply(2)), `WithRedact("items.*.id") matches nothing`)
	s.run(true, nil, givesJSON(func() {}), "unsupported type")

	s.write("x.golden", `{"a":1}`)
	s.run(false, nil, givesJSON(map[string]int{"a": 1}), `-{"a":1}`) // the layout counts, as for goldie
}

func TestJSONDifferences(t *testing.T) {
	for _, c := range []struct {
		want, got string
		lines     []string
	}{
		{`{"a":1.0}`, `{"a":1}`, []string{"a: found 1, want 1.0"}},
		{`{"a":1}`, `{"a":"1"}`, []string{`a: found "1", want 1`}},
		{`{"a.b":null}`, `{"c":"<"}`, []string{`a\.b: found nothing, want null`, `c: found "<", want nothing`}},
		{`[1,2,3]`, `[1,3]`, []string{"1: found nothing, want 2"}},
		{`[]`, `null`, []string{"the whole value: found null, want []"}},
		{`{"a":1} x`, `{"a":2}`, nil},
		{`{ "a": 1 }`, `{"a":1}`, nil},
	} {
		if got := jsonDifferences([]byte(c.want), []byte(c.got)); !slices.Equal(got, c.lines) {
			t.Errorf("%s against %s: got %q, want %q", c.got, c.want, got, c.lines)
		}
	}
}

func FuzzRedact(f *testing.F) {
	f.Add(`{"a":[{"b":1},"x"]}`, "a.*.b")
	f.Fuzz(func(t *testing.T, text, path string) {
		compact, err := json.Marshal(json.RawMessage(text))
		if err != nil {
			t.Skip()
		}
		out, err := redact(compact, []redaction{parseRedaction(path)})
		if err != nil {
			if !strings.Contains(err.Error(), "matches nothing") {
				t.Error(err)
			}
			return
		}
		if !json.Valid(out) {
			t.Errorf("got %s", out)
		}
		for _, line := range jsonDifferences(compact, out) {
			if !strings.Contains(line, "redacted") && !strings.Contains(line, "found nothing") {
				t.Errorf("%s: something else has changed: %s", out, line)
			}
		}
	})
}

func TestARedactionKeepsTheType(t *testing.T) {
	s := newSandbox(t)
	options := []Option{WithRedact("id"), WithRedact("*")}
	values := []any{5, nil, "5", true, []int{5}, map[string]int{}}
	for i, recorded := range values {
		s.run(true, options, givesJSON(map[string]any{"id": recorded}))
		s.run(false, options, givesJSON(map[string]any{"id": values[(i+1)%len(values)]}), "id: found ")
	}
}

func TestReadyMadeRules(t *testing.T) {
	s := newSandbox(t)
	options := []Option{WithRules("uuid", "time"), WithRound(3)}
	s.run(true, options, gives("x", "123e4567-e89b-12d3-a456-426614174000 2001-02-03T04:05:06Z 0.33333"))
	s.has("x.golden", "<UUID1> <TIME> 0.333")
	s.run(true, []Option{WithRules("uid")}, gives("x", ""), `in WithRules: found "uid"`)
	s.run(true, []Option{WithRound(0)}, gives("x", ""), "in WithRound: found 0")
}
