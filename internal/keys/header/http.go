package header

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

func readHTTP(x *Extra, f *literal.Field) error {
	if err := f.Check("chest"); err != nil {
		return err
	}
	x.HTTP = nil
	for _, server := range f.Value.Fields {
		if err := server.Check("text"); err != nil {
			return err
		}
		address := server.Value.Text
		sameName := func(other Server) bool { return strings.EqualFold(other.Name, server.Name) }
		startsWith := func(prefix string) bool { return strings.HasPrefix(address, prefix) }
		switch {
		case !serverName.MatchString(server.Name):
			return server.Pos.Errorf("`http`: found the name %q, want that of a variable, such as API", server.Name)
		case slices.ContainsFunc(x.HTTP, sameName):
			return server.Pos.Errorf("`http`: %s differs from another name only in letter case", server.Name)
		case !slices.ContainsFunc([]string{"http://", "https://", "{env."}, startsWith):
			return server.Value.Pos.Errorf("`http`: found %q, want an address that starts with http://, https:// or {env.NAME}", address)
		}
		x.HTTP = append(x.HTTP, Server{server.Name, address})
	}
	return nil
}

func readStrict(x *Extra, f *literal.Field) error {
	x.Strict = f.Value.Bits == 1
	return f.Check("bool")
}
