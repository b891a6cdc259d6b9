package tapecase_test

import (
	"errors"
	"testing"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/runtime/tri"
)

func TestARecordingNeedsItsSecrets(t *testing.T) {
	newProject(t, "x.tri", `#{ `+keys+`, secrets = ["TRIGATE_UNSET"] }`).run("record", hold, "a recording needs the secret TRIGATE_UNSET")
}

func TestSetupMayNameTheServerAndTheSecret(t *testing.T) {
	p := newProject(t, "x.tri", `#{ `+keys+`, secrets = ["TRIGATE_KEY"], args = ["{env.API}/?key={env.TRIGATE_KEY}"] }`)
	p.env, p.setup = nil, func(call runner.Call) (runner.Call, error) {
		call.Env = append(call.Env, "REAL="+p.server.URL, "TRIGATE_KEY=open-sesame")
		return call, nil
	}
	p.run("record update", pass)
	p.wantNowhere("sesame")
	p.run("", pass)
	p.setup = nil
	p.run("", pass)
}

func TestATriProgramHasItsReadsOnTheSameTape(t *testing.T) {
	p := newProject(t, "x.tri", `#{ `+keys+`, secrets = ["TRIGATE_KEY"] }
print(near.get(env.get("API") + "/?key=" + env.get("TRIGATE_KEY")))
print(far.get(env.get("API") + "/far"))
print(random.below(1 << 62))`)
	t.Setenv("TRIGATE_KEY", "open-sesame")
	p.bind = func(b *tri.Bindings) {
		b.Add("near.get", fetch, false)
		b.Add("far.get", fetch, true)
	}
	p.run("record update", pass, "1 request, 5 reads")
	p.wantNowhere("sesame")
	p.wantNowhere("127.0.0.1")
	t.Setenv("TRIGATE_KEY", "")
	p.run("", pass)
	p.wantRequests(2)
	p.edit("x.tri", "1 << 62", "9")
	p.run("update", fail, "read 5 has other arguments")
	p.edit("x.tri", "print(random.below(9))", "")
	p.run("update", fail, "1 read left over")
	p.edit("x.tri", `http = { API = "{env.REAL}" }, `, "")
	p.run("update", fail, "was recorded with `http`")
}

func TestSecretsStayOffATapeOfReads(t *testing.T) {
	p := newProject(t, "x.tri", `#{ tape = "x.tape", secrets = ["TRIGATE_KEY"], args = ["{env.TRIGATE_KEY}"] }
void main(text[] argv) {
    text key = env.get("TRIGATE_KEY")
    store.put("key", key)
    print([key, far.echo(key.bytes()).text(), text(key == argv[0])])
    print(far.refuse(key).message())
}`)
	t.Setenv("TRIGATE_KEY", "open-sesame")
	p.bind = func(b *tri.Bindings) {
		b.Add("far.echo", func(key []byte) []byte { return key }, true)
		b.Add("far.refuse", func(key string) error { return errors.New("bad key " + key) }, true)
	}
	p.run("record update", pass)
	p.wantNowhere("sesame")
	p.wantNowhere("115 101 115 97 109 101")
	for _, today := range []string{"open-sesame", "another-key", ""} {
		t.Setenv("TRIGATE_KEY", today)
		p.run("", pass)
	}
}

func TestHalvesOfASecretHaveStandInsOfTheirOwn(t *testing.T) {
	p := newProject(t, "x.tri", `#{ `+keys+`, secrets = ["TRIGATE_PAIR"] }
text[] halves = env.get("TRIGATE_PAIR").split(":")
print(near.get(env.get("API") + "/" + halves[0] + "?with=" + halves[1]))`)
	p.bind = func(b *tri.Bindings) { b.Add("near.get", fetch, false) }
	t.Setenv("TRIGATE_PAIR", "sesame-client:open-sesame")
	p.run("record update", pass, "replaced TRIGATE_PAIR")
	p.wantNowhere("sesame")
	for _, today := range []string{"another-client:another-key", ""} {
		t.Setenv("TRIGATE_PAIR", today)
		p.run("", pass)
	}
}

func TestAnInheritedCredentialNeedsNoKey(t *testing.T) {
	p := newProject(t, "x.tri", `#{ `+keys+`, args = ["{env.API}/{env.TRIGATE_TOKEN}"] }`)
	t.Setenv("TRIGATE_TOKEN", "open-sesame-1")
	without := p.env
	p.env = append(p.env, "TRIGATE_TOKEN=open-sesame-1")
	p.run("record update", pass, "replaced TRIGATE_TOKEN")
	p.wantNowhere("sesame")
	p.run("", pass)
	p.env = without
	p.run("", pass)
}

func TestCredentialsThatAreReadStayOffTheTape(t *testing.T) {
	p := newProject(t, "x.tri", `#{ tape = "x.tape" }
text login = far.login()
print(login + far.echo(login))`)
	p.bind = func(b *tri.Bindings) {
		b.Add("far.login", func() string { return `{"access_token":"open-sesame-1","password":"sesame"}` }, true)
		b.Add("far.echo", func(text string) string { return text }, true)
	}
	p.run("record update", pass, "replaced access_token, password")
	p.wantNowhere("sesame")
	p.run("", pass)
}
