package casefile_test

import (
	"fmt"
	"log"
	"time"

	"github.com/trigate/trigate/casefile"
)

func ExampleParse() {
	file, err := casefile.Parse("loop.lox", []byte(`// #{ args = ["--strict"], cases = [
//     { name = "strict" },
//     { name = "traced", args = ["--trace"] },
// ] }
while (false) {}
`))
	if err != nil {
		log.Fatal(err)
	}
	for i := range file.Len() {
		fmt.Println(file.Name(i), file.Case(i).Args)
	}
	_, err = casefile.Parse("slow.tri", []byte(`#{ timeuot = 5s }`))
	fmt.Println(err)
	// Output:
	// strict [--strict]
	// traced [--trace]
	// slow.tri:1:4: unknown key `timeuot`: did you mean `timeout`?
}

func ExampleChest_Decode() {
	file, err := casefile.Parse("retry.tri", []byte(`#{ arguments = { tries = 3, wait = 250ms, on = [502, 503] } }`))
	if err != nil {
		log.Fatal(err)
	}
	var retry struct {
		Tries    int
		Wait     time.Duration
		Statuses []uint16 `tri:"on"`
	}
	if err := file.Case(0).Arguments.Decode(&retry); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", retry)
	// Output: {Tries:3 Wait:250ms Statuses:[502 503]}
}
