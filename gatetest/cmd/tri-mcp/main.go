// Command tri-mcp lets an MCP client run a project's tests, mutants and gates,
// and read its pending changes. It serves the directory that it starts in, over
// standard input and output, and does all its work by running tri.
//
// It is a module of its own, so that the MCP SDK is in no user's go.mod.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const instructions = `Each tool runs a real command, and returns its verdict: pass, fail or hold.
Only pass means success. A hold means that this machine could not run a part, so nothing is proved.
No tool accepts a pending change: ask the user to run tri review.`

func main() {
	tri := flag.String("tri", "tri", "the tri `program` to run")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "tri-mcp: takes no arguments; start it in the project's directory")
		os.Exit(64)
	}
	if err := serve(*tri); err != nil {
		fmt.Fprintln(os.Stderr, "tri-mcp:", err)
		os.Exit(1)
	}
}

// A server serves one directory.
type server struct {
	tri      string
	root     *os.Root
	stopping context.Context // ends with the server
}

func serve(tri string) error {
	tri, err := exec.LookPath(tri)
	if err != nil {
		return fmt.Errorf("%w: install tri, or name it with -tri", err)
	}
	dir, err := filepath.Abs(".")
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	s := &server{tri: tri, root: root, stopping: ctx}
	m := mcp.NewServer(&mcp.Implementation{Name: "trigate", Version: version()}, &mcp.ServerOptions{Instructions: instructions})
	s.addTools(m)
	return m.Run(ctx, &mcp.StdioTransport{})
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// addTool serves a tool whose call also ends when the server does.
func addTool[In, Out any](s *server, m *mcp.Server, tool *mcp.Tool, call func(context.Context, In) (Out, error)) {
	mcp.AddTool(m, tool, func(ctx context.Context, request *mcp.CallToolRequest, in In) (*mcp.CallToolResult, Out, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.stopping, cancel)()
		go keepAlive(ctx, request)
		out, err := call(ctx, in)
		return nil, out, err
	})
}

// keepAlive tells a client that asked for progress that the call goes on, since
// many give up after a minute without news.
func keepAlive(ctx context.Context, request *mcp.CallToolRequest) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return
	}
	const interval = 5 * time.Second
	for elapsed := time.Duration(0); ; elapsed += interval {
		progress := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: elapsed.Seconds(), Message: fmt.Sprint("running for ", elapsed)}
		_ = request.Session.NotifyProgress(ctx, progress) // a lost connection ends the call
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
	}
}
