package shell

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

func (c *compiler) commandSubstitution(node *syntax.CmdSubst) func(*state) string {
	// Backquotes have rules of their own for backslashes, and ${ ...;} is newer than most bashes.
	if node.Backquotes && strings.Contains(c.text(node), `\`) || node.TempFile || node.ReplyVar {
		c.refuse(node, fmt.Sprintf("%.60s", c.text(node)), "write $(...)")
	}
	if len(node.Stmts) == 0 {
		return func(*state) string { return "" }
	}
	run := c.list(node.Stmts)
	first := node.Stmts[0]
	if isBare := len(node.Stmts) == 1 && first.Cmd == nil; isBare && len(first.Redirs) == 1 &&
		first.Redirs[0].Op == syntax.RdrIn {
		run = copyInput(c.redirections(first.Redirs)) // $(<file)
	}
	return func(st *state) string {
		var output bytes.Buffer
		sub := st.subshell()
		sub.Stdout, sub.errExit = &output, false
		st.last, st.substituted = sub.finish(run), true
		st.mu.Lock() // what a program has left running may still write
		defer st.mu.Unlock()
		return strings.TrimRight(strings.ReplaceAll(output.String(), "\x00", ""), "\n")
	}
}

func copyInput(redirections []redirection) action {
	return func(st *state) int {
		defer st.cleanUp(0)
		if !st.redirect(redirections) {
			return 1
		}
		if _, err := io.Copy(st.outlet(st.Stdout), st.input()); err != nil {
			st.refuse("`$(<file)` where that fails: %v", err)
		}
		return 0
	}
}

// processSubstitution compiles <(...) or >(...). Unlike bash, the statement waits for it,
// so that its output and its crashes belong to this command.
func (c *compiler) processSubstitution(node *syntax.ProcSubst) func(*state) string {
	if node.Op != syntax.CmdIn && node.Op != syntax.CmdOut {
		c.refuseText(node)
	}
	run := c.body(node, node.Stmts)
	return func(st *state) string {
		dir, err := os.MkdirTemp(st.tempDir, "fifo-")
		path := filepath.Join(dir, "63")
		if err == nil {
			st.cleanups = append(st.cleanups, func() { _ = os.RemoveAll(dir) })
			err = makeFIFO(path)
		}
		if err != nil {
			st.stop(fmt.Errorf("cannot make a process substitution: %w", err))
			return ""
		}
		sub, opened, done := st.subshell(), make(chan struct{}), make(chan struct{})
		go func() {
			defer close(done)
			sub.serveFIFO(path, node.Op == syntax.CmdIn, opened, run)
		}()
		st.cleanups = append(st.cleanups, func() {
			releaseFIFO(path, opened)
			<-done
		})
		return path
	}
}

func (st *state) serveFIFO(path string, writes bool, opened chan<- struct{}, run action) {
	flag := os.O_RDONLY
	if writes {
		flag = os.O_WRONLY
	}
	fifo, err := os.OpenFile(path, flag, 0) // it waits for the other end
	close(opened)
	if err != nil {
		st.stop(err)
		return
	}
	defer func() { _ = fifo.Close() }()
	if writes {
		st.Stdout = fifo
	} else {
		st.Stdin = fifo
	}
	st.finish(run)
}

// releaseFIFO lets a substitution go on whose FIFO the command has never opened.
func releaseFIFO(path string, opened <-chan struct{}) {
	select {
	case <-opened:
		return
	default:
	}
	fifo, err := os.OpenFile(path, os.O_RDWR, 0) // opening both ends at once never blocks
	if err != nil {
		return
	}
	defer func() { _ = fifo.Close() }()
	select {
	case <-opened:
	case <-time.After(abandonAfter):
	}
}
