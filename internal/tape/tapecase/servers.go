package tapecase

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/sys/envvar"
	"github.com/trigate/trigate/internal/tape/httptape"
	"github.com/trigate/trigate/internal/tape/vault"
)

func hasHTTP(c *casefile.Case) bool { return len(c.HTTP) > 0 }

var variable = regexp.MustCompile(`\{env\.([^{}]+)\}`)

// realServers returns the servers to record from, or the first variable that they lack. Only
// the recorder uses them, so a variable of this process will do as well as one of the case.
func realServers(call runner.Call) (servers []httptape.Server, lacking string) {
	for _, server := range call.Case.HTTP {
		server.Address = variable.ReplaceAllStringFunc(server.Address, func(found string) string {
			name := variable.FindStringSubmatch(found)[1]
			value := cmp.Or(envvar.Get(call.Env, name), os.Getenv(name))
			if value == "" {
				lacking = cmp.Or(lacking, name)
			}
			return value
		})
		servers = append(servers, httptape.Server(server))
	}
	return servers, lacking
}

// replayedServers leaves out each address with a variable, which need not be set for a replay.
func replayedServers(c *casefile.Case) (servers []httptape.Server) {
	for _, server := range c.HTTP {
		if variable.MatchString(server.Address) {
			server.Address = ""
		}
		servers = append(servers, httptape.Server(server))
	}
	return servers
}

func configOf(call runner.Call, servers []httptape.Server, v *vault.Vault) httptape.Config {
	return httptape.Config{
		Servers: servers, Vault: v, IgnoreHeaders: call.Case.Replay.IgnoreHeaders, AnyOrder: call.Case.Replay.AnyOrder,
		Literals: call.ReplaceLiterals, Patterns: call.ReplacePatterns, Identities: call.Case.Scrub.Identities,
	}
}

// withEndpoints gives the case the variables of its servers, and keeps their ports out of its output.
func withEndpoints(call runner.Call, endpoints []httptape.Endpoint) runner.Call {
	for _, e := range endpoints {
		call.Env = append(slices.Clip(call.Env), e.Name+"="+e.URL())
		call.Work.Scrub(e.URL(), "$"+e.Name)
		call.Work.Scrub(e.Host, "$"+e.Name+"_HOST")
		call.Work.Scrub(url.QueryEscape(e.Host), "$"+e.Name+"_HOST")
	}
	return call
}

// grace is how long the requests that are under way when a case ends may still take.
const grace = 5 * time.Second

func graceful() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), grace) // not the case's own, which may be over
}
