package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A grandchild of the call keeps a named pipe open for as long as it lives.
func TestNothingIsLeftRunning(t *testing.T) {
	for _, how := range []string{"cancel", "hang up", "terminate", "kill"} {
		for _, request := range []string{`test {"paths":["testdata/stall"]}`, `gate {"plan":"testdata/stall/gate.plan"}`} {
			tool, arguments, _ := strings.Cut(request, " ")
			t.Run(how+" "+tool, func(t *testing.T) {
				cmd := inProject(t, filepath.Join(bin, "tri-mcp"))
				fifo := filepath.Join(cmd.Dir, "testdata", "stall", "alive")
				stdin, stdinErr := cmd.StdinPipe()
				stdout, stdoutErr := cmd.StdoutPipe()
				// tri inherits this pipe, and may outlive a server that is killed by a moment.
				ended, inherited, pipeErr := os.Pipe()
				cmd.ExtraFiles = []*os.File{inherited}
				if pipeErr != nil || stdinErr != nil || stdoutErr != nil || syscall.Mkfifo(fifo, 0o666) != nil || cmd.Start() != nil {
					t.Fatal("cannot start the server")
				}
				defer func() {
					_, _, _ = inherited.Close(), stdin.Close(), cmd.Wait()
					awaitEnd(t, ended)
				}()
				session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.IOTransport{Reader: stdout, Writer: stdin}, nil)
				if err != nil {
					t.Fatal(err)
				}
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				go session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}) //nolint:errcheck // it is cut off
				alive, err := os.Open(fifo)
				if err != nil {
					t.Fatal(err)
				}

				switch how {
				case "cancel":
					cancel()
				case "hang up":
					_ = stdin.Close()
				case "terminate":
					_ = cmd.Process.Signal(syscall.SIGTERM)
				case "kill":
					_ = cmd.Process.Kill()
				}
				awaitEnd(t, alive)
				if how == "cancel" && !strings.HasSuffix(call(t, session, "gate {}"), `"verdict":"pass"}`) {
					t.Error("the server does not serve the next call")
				}
			})
		}
	}
}

// awaitEnd waits until no process has the pipe open for writing.
func awaitEnd(t *testing.T, pipe *os.File) {
	t.Helper()
	defer pipe.Close() //nolint:errcheck // only read
	_ = pipe.SetReadDeadline(time.Now().Add(2 * time.Minute))
	if _, err := io.ReadAll(pipe); err != nil {
		t.Error("a process of the call still runs: ", err)
	}
}
