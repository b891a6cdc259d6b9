// Package httptape serves the HTTP requests of one case on loopback. A Recording
// forwards them to the real servers and keeps the exchanges; a Replay answers them
// from a tape, and opens no connection to anything else.
package httptape

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/vault"
)

// A Config describes one case.
type Config struct {
	Servers []Server
	Vault   *vault.Vault // which the session guards from now on

	IgnoreHeaders []string // names or patterns of request headers that a replay does not compare
	AnyOrder      bool     // a replay compares the order only of equal requests

	// Literals replaces what is known to differ in this run, such as its directories.
	// The tape keeps the result.
	Literals func(string) string
	// Patterns applies the case's scrubs. It is used only to compare requests, so a new
	// scrub needs no new recording.
	Patterns func(string) string
	// Identities returns the texts that the scrubs number, such as ids.
	Identities func(string) []string
}

// A Server is one name of the case's `http`.
type Server struct {
	Name    string
	Address string // of the real one; a replay may leave it empty
}

// An Endpoint is the loopback server that stands for a real one.
type Endpoint struct {
	Name string
	Host string // 127.0.0.1 and its port
	Path string // of the real address, without a last slash
}

// URL returns the value of the endpoint's variable.
func (e Endpoint) URL() string { return "http://" + e.Host + e.Path }

// parseAddress reads a real server's. Its errors do not repeat the address, which may
// contain a secret.
func parseAddress(s Server) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(s.Address, "/"))
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, fmt.Errorf("the address of %s is no URL that starts with http:// or https://", s.Name)
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return nil, fmt.Errorf("the address of %s has a user, a query or a fragment: leave those to the program's requests", s.Name)
	}
	return u, nil
}

// servers are the loopback servers of one case.
type servers struct {
	endpoints []Endpoint
	running   []*http.Server

	connMu   sync.Mutex
	changed  *sync.Cond
	open     map[net.Conn]bool
	seen     map[string]bool // the address of each client
	received int             // connections on which any bytes came
	handled  int             // requests; fewer than received if some bytes were not HTTP
	active   sync.WaitGroup  // handlers
	closed   bool
}

// start adds a server, which calls handle with its number.
func (s *servers) start(name, path string, handle func(int, http.ResponseWriter, *http.Request)) error {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("the server for %s cannot start: %w", name, err)
	}
	if s.changed == nil {
		s.changed, s.open, s.seen = sync.NewCond(&s.connMu), map[net.Conn]bool{}, map[string]bool{}
	}
	number := len(s.endpoints)
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if s.enter() {
				defer s.active.Done()
				handle(number, w, r)
			}
		}),
		ConnState:                    s.track,
		ErrorLog:                     log.New(io.Discard, "", 0),
		DisableGeneralOptionsHandler: true,
	}
	// A client repeats a request if a connection that it reused is dropped. With one
	// request on each connection, what it sends does not depend on its timing.
	server.SetKeepAlivesEnabled(false)
	s.endpoints = append(s.endpoints, Endpoint{name, listener.Addr().String(), path})
	s.running = append(s.running, server)
	go server.Serve(listener) //nolint:errcheck // it ends with Close, and a lost request shows as unanswered
	return nil
}

// Endpoints returns the servers, in the order of the Config.
func (s *servers) Endpoints() []Endpoint { return s.endpoints }

func (s *servers) enter() bool {
	s.connMu.Lock()
	defer s.connMu.Unlock()
	if !s.closed {
		s.handled++
		s.active.Add(1)
	}
	return !s.closed
}

func (s *servers) track(conn net.Conn, state http.ConnState) {
	s.connMu.Lock()
	defer s.connMu.Unlock()
	switch state {
	case http.StateNew:
		s.open[conn], s.seen[route(conn.RemoteAddr(), conn.LocalAddr())] = true, true
	case http.StateActive:
		s.received++
	case http.StateClosed, http.StateHijacked:
		delete(s.open, conn)
	}
	s.changed.Broadcast()
}

func route(client, server net.Addr) string { return client.String() + " " + server.String() }

// drain waits until all that the case sent has been served, or ctx ends.
func (s *servers) drain(ctx context.Context) {
	// A program may send a request and exit before it is even accepted. Connections are
	// accepted in order, so once a last one of ours is, all the program's have been.
	var last []string
	for _, e := range s.endpoints {
		if conn, err := new(net.Dialer).DialContext(ctx, "tcp4", e.Host); err == nil {
			last = append(last, route(conn.LocalAddr(), conn.RemoteAddr()))
			_ = conn.Close() // nothing was written
		}
	}
	wake := context.AfterFunc(ctx, func() {
		s.connMu.Lock()
		defer s.connMu.Unlock()
		s.changed.Broadcast()
	})
	defer wake()
	s.connMu.Lock()
	defer s.connMu.Unlock()
	for _, own := range last {
		for !s.seen[own] && ctx.Err() == nil {
			s.changed.Wait()
		}
	}
	for len(s.open) > 0 && ctx.Err() == nil {
		s.changed.Wait()
	}
}

var errNotHTTP = errors.New("the program sent something that is no HTTP/1 request, such as TLS or a damaged request")

// close ends the servers and their handlers. It reports bytes that reached no handler.
func (s *servers) close() error {
	s.connMu.Lock()
	s.closed = true
	unhandled := s.received > s.handled
	s.connMu.Unlock()
	for _, server := range s.running {
		_ = server.Close() // its only error is the listener's, which accepts no more either way
	}
	s.active.Wait()
	if unhandled {
		return errNotHTTP
	}
	return nil
}

// refuse answers a request that fails the case. Clients do not retry this status, so
// the program ends soon.
func refuse(w http.ResponseWriter, why string) {
	http.Error(w, "trigate: "+why, http.StatusNotImplemented)
}

func diverged(format string, args ...any) *tape.Outcome {
	return &tape.Outcome{Verdict: tape.Diverged, Reason: fmt.Sprintf(format, args...)}
}
