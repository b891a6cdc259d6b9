package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// inTmux returns what a tmux of the test's own shows after some output, as shown does.
func inTmux(t *testing.T) func(output string) string {
	t.Helper()
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("needs tmux")
	}
	dir := t.TempDir()
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", "socket"}, args...)...)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "SHELL=/bin/sh"}
		return cmd
	}
	tmux := func(args ...string) string {
		out, err := command(args...).CombinedOutput()
		if err != nil {
			t.Fatalf("tmux %v: %v: %s", args, err, out)
		}
		return string(out)
	}
	t.Cleanup(func() { _ = command("kill-server").Run() })
	count := 0
	return func(output string) string {
		count++
		name := "s" + strconv.Itoa(count)
		// The title says that tmux has read all before it.
		if err := os.WriteFile(filepath.Join(dir, name), []byte(output+"\x1b]2;painted\a"), 0o666); err != nil {
			t.Fatal(err)
		}
		tmux("new-session", "-d", "-s", name, "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows),
			"stty raw -echo; cat "+name+"; exec cat")
		for tmux("display-message", "-p", "-t", name, "#{pane_title}") != "painted\n" {
			time.Sleep(time.Millisecond)
		}
		return shown(&frame{Lines: strings.Split(tmux("capture-pane", "-p", "-t", name), "\n")})
	}
}

func TestAgainstTmux(t *testing.T) {
	capture := inTmux(t)
	for name, c := range paintings {
		if got := capture(c.output); got != c.want {
			t.Errorf("%s: tmux shows %q, and we want %q", name, got, c.want)
		}
	}
}

// TestRandomPaintingsAgainstTmux leaves out wide characters, of which tmux keeps a half that is overwritten.
func TestRandomPaintingsAgainstTmux(t *testing.T) {
	capture := inTmux(t)
	random := rand.New(rand.NewPCG(1, 2))
	strokes := []string{
		"a", "bcd", "éfghijk", "lmnopqrstu", "\r\n", "\r", "\t", "\r\x1bM", "\x1b[1m",
		"\x1b[#;#H", "\x1b[#A", "\x1b[#B", "\x1b[#C", "\x1b[#D", "\x1b[#E", "\x1b[#F", "\x1b[#G", "\r\x1b[#d",
		"\x1b[#J", "\x1b[#K", "\r\x1b[#L", "\r\x1b[#M", "\x1b[#P", "\r\x1b[#@", "\x1b[#X", "\x1b[#S", "\x1b[#T",
	}
	for range 100 {
		var output strings.Builder
		for range 25 {
			for i, part := range strings.Split(strokes[random.IntN(len(strokes))], "#") {
				if i > 0 {
					fmt.Fprint(&output, random.IntN(4))
				}
				output.WriteString(part)
			}
		}
		if got, want := shown(after(t, []byte(output.String())).frame()), capture(output.String()); got != want {
			t.Errorf("%q: got %q, and tmux shows %q", &output, got, want)
		}
	}
}
