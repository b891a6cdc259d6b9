package tape

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestLimitsOnBothSides(t *testing.T) {
	nested := func(n int) string {
		return `{"answer":[` + strings.Repeat(`{"items":[`, n) + `{"value":{"base64":""}}` + strings.Repeat("]}", n) + "]}"
	}
	items := func(n int) string { return `{"at":"[,\"[,","args":[` + strings.Repeat("{},", n-1) + "{}]}" }
	long := strings.Repeat("x", maxLine+1)
	for _, c := range []struct {
		within, past string
		want         error
	}{
		{nested(maxDepth), nested(maxDepth + 1), errTooDeep},
		{items(maxItems), items(maxItems + 1), errTooMany},
		{long[1:], long, errTooLong},
	} {
		l := newLines(io.MultiReader(strings.NewReader(c.within), strings.NewReader("\r\n"), strings.NewReader(c.past)))
		l.text = make([]byte, 0, len(c.past)+1)
		if within, past := l.next(), l.next(); within != nil || !errors.Is(past, c.want) {
			t.Errorf("got %v and then %v, want nil and then %v", within, past, c.want)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestALineWithoutEndIsRefused(t *testing.T) {
	l := newLines(endless{})
	l.text = make([]byte, 0, maxLine+1<<20)
	if err := l.next(); !errors.Is(err, errTooLong) {
		t.Errorf("got %v", err)
	}
}

func TestTheRecorderWritesOnlyWhatOpens(t *testing.T) {
	var file bytes.Buffer
	r := Record(&file, Start{})
	read := &Read{Name: "f", Values: []Value{{Text: "\xff"}}, State: strings.Repeat("0", 64)}
	deepen := func() { read.Values = []Value{{Items: read.Values}} }
	for range maxDepth {
		deepen()
	}
	within := r.Read(read)
	deepen()
	if past := r.Read(read); within != nil || !errors.Is(past, errTooDeep) {
		t.Fatalf("got %v and then %v", within, past)
	}
	if opened, err := Open(t.Context(), "x", bytes.NewReader(file.Bytes()), ""); err != nil || opened.Reads != 1 {
		t.Errorf("got %v, %v", opened, err)
	}
}
