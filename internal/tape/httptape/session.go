package httptape

import (
	"mime"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/vault"
)

// A session is what a recording and a replay have in common.
type session struct {
	servers
	config Config

	loopback, standIns []origin // of each endpoint

	mu       sync.Mutex
	redactor redactor
	ready    sync.WaitGroup // done once all endpoints are known
}

func (s *session) init(config Config) {
	s.config, s.redactor = config, redactor{config.Vault}
	s.ready.Add(1)
}

// startAll starts each server, and then lets requests in. After an error, none is left.
func (s *session) startAll(start func(Server) error) (err error) {
	for i := 0; i < len(s.config.Servers) && err == nil; i++ {
		err = start(s.config.Servers[i])
	}
	for _, e := range s.endpoints {
		s.loopback, s.standIns = append(s.loopback, e.origin()), append(s.standIns, standInOrigin(e.Name))
	}
	s.ready.Done()
	if err != nil {
		_ = s.close() // no program has run
	}
	return err
}

// WithVault calls use while no request is using the vault.
func (s *session) WithVault(use func(*vault.Vault)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	use(s.redactor.Vault)
}

// Hide returns a text without this run's servers and secrets, as a tape may keep it.
func (s *session) Hide(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.redactor.Hide(linksBetween(s.loopback, s.standIns, 0).rewrite(text))
}

// onTape returns a request as a tape keeps it, which is the same for every run of a
// program that does the same. It has been through inRequest, and the caller has locked s.
func (s *session) onTape(r tape.Request) tape.Request {
	toStandIns, hide := linksBetween(s.loopback, s.standIns, 0), s.redactor.Hide
	// Secrets go before the escapes do, since a + in one is no space. Literals go after,
	// since they are looked for in one spelling only.
	path, query, hasQuery := strings.Cut(hide(toStandIns.rewrite(string(r.Target))), "?")
	path = plainPath(path)
	if hasQuery {
		path += "?" + plainQuery(query)
	}
	r.Target = tape.Text(s.config.Literals(path))

	mediaType, parameters, err := mime.ParseMediaType(string(r.Type))
	if boundary := parameters["boundary"]; boundary != "" { // which clients choose at random
		parameters["boundary"] = standInPrefix + "boundary"
		r.Body = strings.ReplaceAll(r.Body, "--"+boundary, "--"+parameters["boundary"])
	}
	r.Body = hide(toStandIns.rewriteBody(mediaType, r.Body))
	if mediaType == formType && !looksLikeJSON(r.Body) {
		r.Body = plainQuery(r.Body)
	}
	r.Body = s.config.Literals(r.Body)
	if err == nil {
		r.Type = tape.Text(mime.FormatMediaType(mediaType, parameters))
	}
	r.Type = tape.Text(hide(string(r.Type)))
	r.Headers = editHeaders(r.Headers, func(_, value string) string {
		return s.config.Literals(hide(toStandIns.rewrite(value)))
	})
	return r
}

const formType = "application/x-www-form-urlencoded"

// plain undoes the escapes in a part of a URL, and escapes again only what has a
// meaning there. So a scrub sees a time as 10:00, and not as 10%3A00.
func plain(part string, unescape func(string) (string, error), special *strings.Replacer) string {
	text, err := unescape(part)
	if err != nil {
		return part
	}
	return special.Replace(text)
}

var (
	specialInPath  = strings.NewReplacer("%", "%25", "/", "%2F", "?", "%3F")
	specialInKey   = strings.NewReplacer("%", "%25", "&", "%26", "=", "%3D")
	specialInValue = strings.NewReplacer("%", "%25", "&", "%26")
)

func plainPath(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segments[i] = plain(segment, url.PathUnescape, specialInPath)
	}
	return strings.Join(segments, "/")
}

func plainQuery(query string) string {
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		key, value, hasValue := strings.Cut(pair, "=")
		pairs[i] = plain(key, url.QueryUnescape, specialInKey)
		if hasValue {
			pairs[i] += "=" + plain(value, url.QueryUnescape, specialInValue)
		}
	}
	return strings.Join(pairs, "&")
}

// describe spells a request of a tape as its case would.
func describe(r *tape.Request, servers []tape.Server) string {
	base := servers[slices.IndexFunc(servers, func(s tape.Server) bool { return s.Name == r.Server })].Path
	rest, inside := strings.CutPrefix(string(r.Target), plainPath(string(base)))
	if !inside {
		return r.Method + " http://$" + r.Server + "_HOST" + printable(string(r.Target))
	}
	return r.Method + " $" + r.Server + printable(rest)
}
