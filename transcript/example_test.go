package transcript_test

import (
	"fmt"
	"log"

	"github.com/trigate/trigate/transcript"
)

func ExampleFormat() {
	fmt.Printf("%s", transcript.Format(transcript.Case{
		Name: "prompt",
		Runs: []transcript.Run{{Exit: 1, Stderr: "no input\n", Stdout: "name? "}},
	}))
	// Output:
	// -- case prompt --
	// exit=1
	// no input
	// -- stdout --
	// \ "name? "
}

func ExampleParse() {
	cases, err := transcript.Parse("greet.expected", []byte("exit=0\r\n-- stdout --\r\nhello"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d %q\n", cases[0].Runs[0].Exit, cases[0].Runs[0].Stdout)
	// Output: 0 "hello\n"
}

func ExampleDiff() {
	want := transcript.Case{Runs: []transcript.Run{{Stdout: "x\n"}}}
	got := transcript.Case{Runs: []transcript.Run{{Stdout: "x"}}}
	line, diff := transcript.Diff(&want, &got)
	fmt.Printf("line %d\n%s", line, diff)
	// Output:
	// line 3
	// --- expected
	// +++ actual
	// @@ -1,3 +1,3 @@
	//  exit=0
	//  -- stdout --
	// -x
	// +\ "x"
}
