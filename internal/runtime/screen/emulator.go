// Package screen is a terminal with a screen, at which a console case sits: it types,
// resizes, and waits for what is shown. The emulator is the program tri-screen, so that
// its library stays out of users' modules.
package screen

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/proc"
)

// protocol is the version of the messages below. Package main of tri-screen has their other side.
const protocol = 1

type greeting struct {
	Protocol int `json:"protocol"`
}

type request struct {
	Size
	Output []byte `json:"output,omitempty"`
	Look   bool   `json:"look,omitempty"`
}

type response struct {
	Replies []byte `json:"replies"`
	Frame   *Frame `json:"frame"`
}

const install = "`go install github.com/trigate/trigate/gatetest/cmd/tri-screen@latest`, " +
	"or in a checkout of trigate `go -C gatetest/cmd/tri-screen install`"

// grace is how long the emulator outlives its case, whose error shows the last screen.
const grace = 2 * time.Second

// An emulator is a running tri-screen. It serves one goroutine at a time.
type emulator struct {
	requests  *json.Encoder
	responses *json.Decoder
	stop      func() (why error) // it may be called again
}

// startEmulator returns a *verdict.HoldError if the host has none that fits.
func startEmulator(ctx context.Context) (*emulator, error) {
	path, err := exec.LookPath("tri-screen")
	if err != nil {
		return nil, &verdict.HoldError{Cause: "`term` needs the program tri-screen on PATH: run " + install}
	}
	e, err := launch(ctx, path)
	if err != nil {
		return nil, err
	}
	var hello greeting
	if err := e.responses.Decode(&hello); err != nil {
		return nil, fmt.Errorf("%s gave no greeting: %w", path, errors.Join(err, e.stop()))
	}
	if hello.Protocol != protocol {
		_ = e.stop()
		const other = "%s speaks version %d of its protocol, and this trigate version %d: " +
			"install the one of the same release, with %s"
		return nil, &verdict.HoldError{Cause: fmt.Sprintf(other, path, hello.Protocol, protocol, install)}
	}
	return e, nil
}

func launch(ctx context.Context, path string) (*emulator, error) {
	stdin, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = stdin.Close() }()
	responses, stdout, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, requests.Close())
	}
	defer func() { _ = stdout.Close() }()

	life, end := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, func() { time.AfterFunc(grace, end) })
	release := func() {
		detach()
		end()
		_, _ = requests.Close(), responses.Close()
	}
	var stderr strings.Builder
	process, err := proc.Start(life, proc.Spec{
		Path: path, Env: proc.Environ(), Stdin: stdin, Stdout: stdout, Stderr: &stderr, Direct: true,
		OutputLimit: 1 << 20,
	})
	if err != nil {
		release()
		return nil, err
	}
	stop := func() error {
		release()
		_, _ = process.Wait() // we have killed it, unless it had ended
		if stderr.Len() == 0 {
			return nil
		}
		return errors.New(strings.TrimSpace(stderr.String()))
	}
	return &emulator{requests: json.NewEncoder(requests), responses: json.NewDecoder(responses), stop: stop}, nil
}

func (e *emulator) ask(req request) (resp response, err error) {
	err = e.requests.Encode(req)
	if err == nil {
		err = e.responses.Decode(&resp)
	}
	if err == nil && req.Look && resp.Frame == nil {
		err = errors.New("it sent no screen")
	}
	if err != nil {
		return resp, fmt.Errorf("the emulator tri-screen has failed: %w", errors.Join(err, e.stop()))
	}
	return resp, nil
}
