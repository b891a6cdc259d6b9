package tape_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trigate/trigate/internal/tape"
)

// A run is all that a tape contains.
type run struct {
	start tape.Start
	reads []tape.Read
	end   tape.End
}

func state(digit string) string { return strings.Repeat(digit, 64) }

func text(s string) tape.Value { return tape.Value{Type: "text", Text: tape.Text(s)} }

// sample is what testdata/v1.tape contains.
func sample() run {
	noDevice := tape.Text("no device")
	return run{
		tape.Start{
			Version: 1, Program: "../a/main.tri", Args: []tape.Text{"-v", "\xff"},
			Case: &tape.Case{Name: "default", Args: []tape.Text{"-v"}},
		},
		[]tape.Read{
			{Name: "clock.now", At: "a/main.tri:2:5", Values: []tape.Value{{Type: "duration", Text: "1500000000"}}, State: state("0")},
			{
				Name: "rates.get", At: "a/rates.tri:7:9", State: state("1"),
				Args: []tape.Value{text("<€>\r\n\"\\"), {Type: "u64[]", Text: "1 18446744073709551615"}},
				Values: []tape.Value{
					{Type: "chest", Items: []tape.Value{
						{Name: "rate", Type: "f64", Text: "0.1"},
						{Name: "\xfe", Type: "text[]", Items: []tape.Value{text(""), text("a\xffb")}},
					}},
					{Type: "none"},
				},
			},
			{Name: "fs.read", At: "a/main.tri:4:1", Args: []tape.Value{text("x")}, Values: []tape.Value{text(""), {Type: "error", Text: "gone"}}, State: state("2")},
			{Name: "disk.spin", At: "a/main.tri:5:1", Fault: &tape.Fault{Code: "R.host", Cause: "disk.spin panicked: oh"}, State: state("2")},
			{Name: "disk.open", At: "a/main.tri:6:1", Hold: &noDevice, State: state("2")},
		},
		tape.End{Exit: 70, Fault: "fault [divide] 1 / 0", State: state("3")},
	}
}

func (r run) record(to io.Writer) (*tape.Recorder, error) {
	recorder := tape.Record(to, r.start)
	for i := range r.reads {
		_ = recorder.Read(&r.reads[i]) // End reports it too
	}
	return recorder, recorder.End(r.end)
}

func (r run) text(tb testing.TB) string {
	tb.Helper()
	var b strings.Builder
	if _, err := r.record(&b); err != nil {
		tb.Fatal(err)
	}
	return b.String()
}

func open(content string) (*tape.Tape, error) {
	return tape.Open(context.Background(), "x.tape", strings.NewReader(content), "")
}

// replay compares r with a tape, and returns the outcome and the answers that it got.
func (r run) replay(t *testing.T, content string) (out *tape.Outcome, answers []tape.Read) {
	t.Helper()
	opened, err := open(content)
	if err != nil {
		t.Fatal(err)
	}
	replayer, err := opened.Replay()
	for i := 0; err == nil && i < len(r.reads); i++ {
		asked := &r.reads[i]
		var kept *tape.Read
		if kept, err = replayer.Answer(&tape.Read{Name: asked.Name, At: asked.At, Args: asked.Args, State: asked.State}); err == nil {
			answers = append(answers, *kept)
		} else if _, again := replayer.Answer(asked); !errors.Is(again, err) || !errors.Is(replayer.Stopped(), err) {
			t.Errorf("the replay went on after %v", err)
		}
	}
	if err == nil {
		out, err = replayer.End("main", r.end)
	}
	if err != nil && !errors.As(err, &out) {
		t.Fatal(err)
	}
	return out, answers
}

func TestSampleOfVersion1OpensWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/v1.tape")
	if err != nil {
		t.Fatal(err)
	}
	want, clean := sample(), string(data)
	if diff := cmp.Diff(clean, want.text(t)); diff != "" {
		t.Errorf("the recorder no longer writes the sample:\n%s", diff)
	}
	for how, content := range map[string]string{
		"as written":      clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":             "\uFEFF" + clean,
		"empty lines":     strings.ReplaceAll(clean, "\n", "\n \r\n\n"),
		"no last newline": strings.TrimSuffix(clean, "\n"),
	} {
		opened, err := tape.Open(t.Context(), "x.tape", strings.NewReader(content), fmt.Sprintf("%X", sha256.Sum256(data)))
		if err != nil {
			t.Fatalf("%s: %v", how, err)
		}
		out, answers := want.replay(t, content)
		if diff := cmp.Diff(want.start, opened.Start) + cmp.Diff(want.reads, answers); diff != "" || out.Verdict != tape.Completed {
			t.Errorf("%s: %v\n%s", how, out, diff)
		}
	}
}

func TestVerdicts(t *testing.T) {
	held, long := tape.Text("no sun"), strings.Repeat("x", 300)
	const values = "\n  tape:   %s\n  replay: %s"
	for _, c := range []struct {
		why    string
		change func(*run)
		want   string
	}{
		{"code may move", func(r *run) { r.reads[0].At = "b.tri:1:1" }, "completed: main reproduced 5 reads and the result, exit 70: fault [divide] 1 / 0"},
		{"another call", func(r *run) { r.reads[0].Name = "stdin.line" },
			"diverged: a/main.tri:2:5: read 1 is another call (x.tape:2)" + fmt.Sprintf(values, "clock.now()", "stdin.line()")},
		{"other arguments", func(r *run) {
			r.reads[2].Args = slices.Concat(r.reads[0].Values, r.reads[1].Values, r.reads[1].Args[1:], r.reads[2].Values)
		},
			"diverged: a/main.tri:4:1: read 3 has other arguments (x.tape:4)" + fmt.Sprintf(values, `fs.read("x")`,
				`fs.read(1500000000ns, {rate = 0.1, `+"\xfe"+` = ["", "a\xffb"]}, none, [1, 18446744073709551615], "", error("gone"))`)},
		{"the state at a read", func(r *run) { r.reads[2].State = state("9") },
			`diverged: a/main.tri:4:1: at read 3, fs.read("x"), the state differs: something else was stored or printed after read 2 at a/rates.tri:7:9 (x.tape:4)` +
				fmt.Sprintf(values, "state "+state("2"), "state "+state("9"))},
		{"the state at the first read", func(r *run) { r.reads[0].State = state("9") }, "printed before any read (x.tape:2)"},
		{"the state at the end", func(r *run) { r.end.State = state("9") }, "diverged: main: at the end the state differs"},
		{"the status", func(r *run) { r.end.Exit, r.end.Fault = 0, "" },
			"diverged: main: the result differs, after read 5 at a/main.tri:6:1 (x.tape:7)" + fmt.Sprintf(values, "exit 70: fault [divide] 1 / 0", "exit 0")},
		{"another fault", func(r *run) { r.end.Fault = "fault [bounds] 3" }, "replay: exit 70: fault [bounds] 3"},
		{"a hold", func(r *run) { r.end.Hold = &held }, `replay: a hold: "no sun"`},
		{"answers left over", func(r *run) { r.reads = r.reads[:4] },
			"diverged: a/main.tri:6:1: the run ended before read 5, with 1 read left over (x.tape:6)\n  tape:   disk.open()"},
		{"one read more", func(r *run) { r.reads = append(r.reads, r.reads[0]) },
			"captureIncomplete: a/main.tri:2:5: the replay calls clock.now(), but x.tape ends after 5 reads"},
		{"values that are spelled alike", func(r *run) { r.reads[1].Args[1].Type = "i64[]" }, "difference (-tape +replay), first at ["},
		{"a long value", func(r *run) { r.reads[2].Args[0] = text(long) }, "xxx...\ndifference (-tape +replay), first at ["},
		{"many values", func(r *run) { r.reads[2].Args = slices.Repeat([]tape.Value{text(long)}, 100) }, "difference (-tape +replay), first at ["},
		{"a huge value", func(r *run) { r.reads[2].Args[0] = text(strings.Repeat(long, 1<<23/len(long))) }, "too large to show their difference"},
	} {
		changed := sample()
		c.change(&changed)
		if out, _ := changed.replay(t, sample().text(t)); !strings.Contains(out.Error(), c.want) || len(out.Reason) > 10_000 {
			t.Errorf("%s: got\n%v\nwant\n%s", c.why, out, c.want)
		}
	}
}

func TestEveryCutIsAPrefix(t *testing.T) {
	r := sample()
	for _, newline := range []string{"\n", "\r\n"} {
		whole := strings.ReplaceAll(r.text(t), "\n", newline)
		for size := range len(whole) - len(newline) {
			cut := whole[:size]
			if size < strings.Index(whole, newline) {
				if _, err := open(cut); err == nil {
					t.Fatalf("%q opens", cut)
				}
				continue
			}
			out, answers := r.replay(t, cut)
			if want := max(strings.Count(cut, "\n")-1, 0); out.Verdict != tape.PrefixReproduced || len(answers) != want {
				t.Fatalf("cut at %d: %v after %d answers, want a prefix of %d", size, out, len(answers), want)
			}
		}
	}
	unfinished := strings.TrimSuffix(r.text(t), "}\n")
	r.reads = r.reads[:4]
	if out, _ := r.replay(t, unfinished); out.Verdict != tape.Diverged {
		t.Errorf("a prefix with an answer left over: %v", out)
	}
}

func TestDamage(t *testing.T) {
	whole := sample().text(t)
	lines := strings.SplitAfter(whole, "\n")
	third := func(line string) string { return strings.Replace(whole, lines[2], line, 1) }
	edit := func(from, to string) string { return strings.Replace(whole, from, to, 1) }
	for want, content := range map[string]string{
		"1: this is no tape: the file is empty":                               "\n\n",
		`1: this is no tape: one is UTF-8 text that starts {"tape":`:          "exit=0\n",
		"1: this is no tape: one":                                             strings.Join(lines[1:], ""),
		"1: the tape has format version 4, and this trigate reads only up to": `{"program":{"new":1},"tape":4}` + "\n",
		"1: the tape is damaged: unexpected EOF":                              whole[:20],
		"3: the tape is damaged: unexpected EOF":                              third(lines[2][:40+len(`"args":`)] + "\n"),
		"3: the tape is damaged: invalid character '<'":                       third("<<<<<<< HEAD\n"),
		"3: the tape is damaged: text follows the record":                     third(strings.TrimSpace(lines[2])),
		"3: the tape is damaged: want either a read or the end record":        third("{}\n"),
		"3: the tape is damaged: the read has no name":                        third(`{"at":"x"}` + "\n"),
		"3: the tape is damaged: it is not UTF-8":                             edit("€", "\x80"),
		`2: the tape is damaged: unknown field "anser"`:                       edit("answer", "anser"),
		`2: the tape is damaged: found a JSON number where`:                   edit(`"duration"`, "7"),
		`2: the tape is damaged: text must be a string or {"base64": "..."}`:  edit(`"1500000000"`, "15"),
		`2: the tape is damaged: found the state "0", want 64 hex digits`:     edit(state("0"), "0"),
		"2: the tape is damaged: a read has only one of answer, hold and":     edit(`"answer"`, `"hold":"","answer"`),
		"6: the tape is damaged: the end record counts 5 reads, but the tape": third(""),
		"8: the tape is damaged: a line follows the end record":               whole + "x",
	} {
		if _, err := open(content); err == nil || !strings.HasPrefix(err.Error(), "x.tape:"+want) {
			t.Errorf("got %v, want x.tape:%s", err, want)
		}
	}
}

func TestPin(t *testing.T) {
	var b bytes.Buffer
	recorder, err := sample().record(&b)
	want := tape.Summary{Reads: 5, Finished: true, Digest: fmt.Sprintf("%x", sha256.Sum256(b.Bytes()))}
	if got := recorder.Summary(); err != nil || got != want {
		t.Fatalf("got %v, %v, want %v", got, err, want)
	}
	for _, other := range []string{strings.Replace(b.String(), "gone", "lost", 1), strings.TrimSuffix(b.String(), "}\n")} {
		if _, err := tape.Open(t.Context(), "x.tape", strings.NewReader(other), want.Digest); err == nil || !strings.Contains(err.Error(), "want "+want.Digest) {
			t.Errorf("a changed tape gave %v", err)
		}
	}
}

// A fullDisk refuses one write, after taking a part of it.
type fullDisk struct {
	bytes.Buffer
	writes int
}

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.writes++; d.writes == 3 {
		n, _ := d.Buffer.Write(p[:10])
		return n, io.ErrShortWrite
	}
	return d.Buffer.Write(p)
}

func TestAFailedWriteLeavesAPrefix(t *testing.T) {
	disk := new(fullDisk)
	recorder, err := sample().record(disk)
	opened, openErr := open(disk.String())
	if !errors.Is(err, io.ErrShortWrite) || !errors.Is(recorder.Err(), err) || openErr != nil {
		t.Fatal(err, openErr)
	}
	if opened.Reads != 1 || opened.Finished || opened.Summary != recorder.Summary() {
		t.Errorf("the tape is %v, and the recorder says %v", opened.Summary, recorder.Summary())
	}
}

func TestATapeThatChangesHasNoVerdict(t *testing.T) {
	r := sample()
	whole := r.text(t)
	first := whole[:strings.Index(whole, "\n")+1]
	for _, later := range []string{first, first + "junk\n"} {
		file := strings.NewReader(whole)
		opened, err := tape.Open(t.Context(), "x.tape", file, "")
		if err != nil {
			t.Fatal(err)
		}
		file.Reset(later)
		replayer, err := opened.Replay()
		if err == nil {
			_, err = replayer.Answer(&r.reads[0])
		}
		if err == nil || err.Error() != "x.tape:2: the tape changed while it was replayed" {
			t.Errorf("got %v", err)
		}
	}
}

func TestOpenHeedsItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := tape.Open(ctx, "x.tape", strings.NewReader(sample().text(t)), ""); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// FuzzOpen checks that a tape which opens can be replayed to its end or
// written again, and that saving it with CRLF changes nothing.
func FuzzOpen(f *testing.F) {
	f.Add(sample().text(f))
	f.Add(httpText(f, httpSample()))
	f.Add("\uFEFF{\"tape\":1}\r\n{\"read\":\"a\",\"args\":[{\"items\":[{}]}]")
	f.Fuzz(func(t *testing.T, content string) {
		opened, err := open(content)
		if err != nil {
			return
		}
		if opened.Start.HTTP != nil {
			checkRoundTrip(t, opened)
		} else if out, _ := sample().replay(t, content); out.Verdict == tape.Completed && (!opened.Finished || opened.Reads != len(sample().reads)) {
			t.Errorf("%v from %v", out, opened.Summary)
		}
		if dos, err := open(strings.ReplaceAll(content, "\n", "\r\n")); !strings.Contains(content, "\r") && (err != nil || dos.Summary != opened.Summary) {
			t.Errorf("with CRLF: %v, %v, want %v", dos, err, opened.Summary)
		}
	})
}
