package golang

import "testing"

func TestTheMarksOfGo127AreNotShown(t *testing.T) {
	t.Parallel()
	res := &result{pkg: "m", failed: true}
	_, _ = res.output.Write([]byte("\x16=== RUN   TestA\n\x0f    a_test.go:3: wrong \x1b\x1b[1m\x0e\n" +
		"    logged \x1b\x16--- PASS: TestA (0.00s)\n\x16--- FAIL: TestA (0.00s)\n"))
	want := "    a_test.go:3: wrong \x1b[1m\n    logged --- PASS: TestA (0.00s)\n"
	got := ""
	for _, e := range res.events() {
		got += e.Output
	}
	if got != want || len(trialOf(res).Killers()) != 1 {
		t.Errorf("got %q and %v", got, trialOf(res).Tests)
	}
}
