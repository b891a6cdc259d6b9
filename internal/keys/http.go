package keys

import (
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/lang/literal"
)

// A Server is an entry of `http`: a variable, and the real address that it stands for.
type Server struct{ Name, Address string }

// A server's name is also part of a host name on its tape.
var serverName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func readHTTP(f *literal.Field) (servers []Server, _ error) {
	if err := f.Check("chest"); err != nil {
		return nil, err
	}
	for _, server := range f.Value.Fields {
		if err := server.Check("text"); err != nil {
			return nil, err
		}
		address := server.Value.Text
		sameName := func(other Server) bool { return strings.EqualFold(other.Name, server.Name) }
		startsWith := func(prefix string) bool { return strings.HasPrefix(address, prefix) }
		switch {
		case !serverName.MatchString(server.Name):
			return nil, server.Pos.Errorf(
				"`http`: found the name %q, want that of a variable, such as API", server.Name)
		case slices.ContainsFunc(servers, sameName):
			return nil, server.Pos.Errorf("`http`: %s differs from another name only in letter case", server.Name)
		case !slices.ContainsFunc([]string{"http://", "https://", "{env."}, startsWith):
			return nil, server.Value.Pos.Errorf(
				"`http`: found %q, want an address that starts with http://, https:// or {env.NAME}", address)
		}
		servers = append(servers, Server{server.Name, address})
	}
	return servers, nil
}

// A Replay says what the replay of an HTTP tape lets differ.
type Replay struct {
	IgnoreHeaders []string // names of request headers, in which * is any text
	AnyOrder      bool     // of requests that change state
}

var headerPattern = regexp.MustCompile(`^[\w*.-]+$`)

func readReplay(f *literal.Field) (r Replay, err error) {
	if err := f.Check("chest"); err != nil {
		return r, err
	}
	for i := 0; i < len(f.Value.Fields) && err == nil; i++ {
		switch field := &f.Value.Fields[i]; field.Name {
		case "ignoreHeaders":
			r.IgnoreHeaders, err = textsWhere(field, headerPattern.MatchString, "the name of a header, such as X-Nonce")
		case "anyOrder":
			r.AnyOrder, err = readBool(field)
		default:
			err = field.Unknown([]string{"ignoreHeaders", "anyOrder"})
		}
	}
	return r, err
}

var redactEntry = regexp.MustCompile(`^!?\w[\w. -]*$`)

func readRedact(f *literal.Field) ([]string, error) {
	return textsWhere(f, redactEntry.MatchString, `a name such as "pin", or one to take away such as "!page_token"`)
}
