// Tri-screen is the terminal emulator behind the builtin term of trigate's console
// cases, which start it themselves. It is a module of its own because its library
// needs a version of x/ansi with which a Bubble Tea v1 program does not compile.
//
// It speaks JSON on its standard streams, one value on a line: first a greeting,
// and then one response to each request.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
)

// protocol changes whenever a client of the last one would misread this program.
const protocol = 1

type greeting struct {
	Protocol int `json:"protocol"`
}

// The parts of a request take effect in this order. The first request must have a size.
type request struct {
	Columns int    `json:"columns"`
	Rows    int    `json:"rows"`
	Output  []byte `json:"output"` // of the program, cut anywhere
	Look    bool   `json:"look"`
}

type response struct {
	Replies []byte `json:"replies,omitempty"` // to the program's queries
	Frame   *frame `json:"frame,omitempty"`   // if the request was to look
}

func main() {
	if len(os.Args) > 1 {
		fmt.Fprintf(os.Stderr, "tri-screen (protocol %d) takes no arguments: `term start` in a console case runs it\n",
			protocol)
		os.Exit(2)
	}
	if err := serve(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "tri-screen:", err)
		os.Exit(1)
	}
}

func serve(in io.Reader, out io.Writer) error {
	requests, responses := json.NewDecoder(in), json.NewEncoder(out)
	if err := responses.Encode(greeting{protocol}); err != nil {
		return err
	}
	var t *terminal
	for {
		var req request
		err := requests.Decode(&req)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("reading a request: %w", err)
		}
		switch hasSize := req.Columns > 0 && req.Rows > 0; {
		case t == nil && !hasSize:
			return errors.New("the first request has no size")
		case t == nil:
			t = newTerminal(req.Columns, req.Rows)
		case hasSize:
			t.resize(req.Columns, req.Rows)
		}
		t.write(req.Output)
		resp := response{Replies: t.takeReplies()}
		if req.Look {
			resp.Frame = t.frame()
		}
		if err := responses.Encode(resp); err != nil {
			return err
		}
	}
}
