package httptape_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/result/secret"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/httptape"
	"github.com/trigate/trigate/internal/tape/vault"
)

func wantCompleted(t *testing.T, config httptape.Config, text string, program func(*client)) []string {
	t.Helper()
	out, seen := replay(t, config, text, program)
	if out.Verdict != tape.Completed {
		t.Errorf("got %v from\n%s", out, text)
	}
	return seen
}

func TestWhatAProgramSendsNeedsNoKey(t *testing.T) {
	const value = "4f9a27c1e8b35d60"
	basic := func(pair string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair)) }
	echo := func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		fmt.Fprint(w, r.RequestURI, r.Header, r.PostForm)
	}
	for _, r := range []request{
		get("/?api_key=" + value),
		get("/?user%5Bpassword%5D=" + value),
		get("/?X-Amz-Credential=" + value + "%2F20260101%2Fr%2Fs3%2Faws4_request&X-Amz-Signature=" + value + "00"),
		get("/?next=%2Fa%3Faccess_token%3D" + value),
		get("/botghp/ghp_" + value + value),
		with("X-Auth-Token", value),
		with("X-Shop-Key", value),
		with("Authorization", basic("ann:"+value)),
		with("Authorization", basic(value+":")),
		with("Authorization", `OAuth oauth_consumer_key="`+value+`", oauth_signature="x"`),
		with("Cookie", "sid="+value),
		post("application/x-www-form-urlencoded", "password=a b'"+value),
		postJSON(`{"user": {"clientSecret": "` + value + `"}}`),
		post("text/xml", "<a:Password>"+value+"</a:Password>"),
		post("multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=\"token\"\r\n\r\n"+value+"\r\n--b--"),
	} {
		text, _ := record(t, httptape.Config{}, echo, r.program)
		if secret.NewReplacer(value, "").Replace(text) != text {
			t.Errorf("it is on the tape:\n%s", text)
		}
		wantCompleted(t, httptape.Config{}, text, r.program)
	}
}

func TestIssuedTokensKeepTheirShapeAndMustComeBack(t *testing.T) {
	encode := base64.RawURLEncoding.EncodeToString
	jwt := encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(`{"sub":"ann"}`)) + ".c2lnbmVkLWJ5"
	serve := func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"access_token":%q,"refresh_token":"made-up-2222","id":"made-up-3333","pin":1234}`, jwt)
	}
	program := func(fields ...string) func(*client) {
		return func(c *client) {
			var got map[string]any
			_ = json.Unmarshal([]byte(c.ask("POST /token", "")), &got)
			got["other"] = "made-up-4444"
			for _, field := range fields {
				c.ask("GET /", "", "Authorization", fmt.Sprint("Bearer ", got[field]))
			}
			claims, _ := base64.RawURLEncoding.DecodeString(strings.Split(fmt.Sprint(got["access_token"], ".."), ".")[1])
			c.seen = []string{fmt.Sprintf("%t %T", strings.Contains(string(claims), `"sub":"ann"`), got["pin"])}
		}
	}
	config := func() httptape.Config { return httptape.Config{Vault: vault.New(secret.Names{"pin"}, "")} }
	text, _ := record(t, config(), serve, program("access_token", "id"))
	for _, value := range []string{"c2lnbmVk", "made-up", "1234"} {
		if strings.Contains(text, value) {
			t.Errorf("%s is on the tape:\n%s", value, text)
		}
	}
	if seen := wantCompleted(t, config(), text, program("access_token", "id")); seen[0] != "true float64" {
		t.Errorf("got %q", seen)
	}
	for _, wrong := range [][]string{{"refresh_token", "id"}, {"other", "id"}, {"access_token", "other"}} {
		if out, _ := replay(t, config(), text, program(wrong...)); out.Verdict != tape.Diverged {
			t.Errorf("%q: got %v", wrong, out)
		}
	}
}

func TestOwnCredentialsCountByWhichRequestsShareThem(t *testing.T) {
	program := func(keys ...string) func(*client) {
		return func(c *client) {
			for i, key := range keys {
				c.ask(fmt.Sprint("GET /", i), "", "X-Api-Key", key)
			}
		}
	}
	text, _ := record(t, httptape.Config{}, answerOK, program("admin", "guest", "admin"))
	wantCompleted(t, httptape.Config{}, text, program("a", "b", "a"))
	for _, wrong := range [][]string{{"a", "a", "a"}, {"a", "b", "b"}, {"a", "b", "c"}} {
		if out, _ := replay(t, httptape.Config{}, text, program(wrong...)); !strings.Contains(out.Reason, "another of the program's credentials") {
			t.Errorf("%q: got %v", wrong, out)
		}
	}
}

func TestOrdinaryValuesAreReplacedOnlyInTheirPlaces(t *testing.T) {
	serve := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Add("Set-Cookie", "region=eu-west-1")
		w.Header().Add("Set-Cookie", "__Host-id=k7k7k7k7k7; Secure; Path=/")
		fmt.Fprint(w, `{"password_set":true,"hint":"password","page_token":"p2"}`)
	}
	program := func(c *client) {
		c.ask("POST /", `{"password":"password"}`)
		c.ask("GET /eu-west-1/p2", "")
	}
	config := func() httptape.Config { return httptape.Config{Vault: vault.New(secret.Names{"!page_token"}, "")} }
	text, live := record(t, config(), serve, program)
	if seen := wantCompleted(t, config(), text, program); seen[0] != live[0] {
		t.Errorf("got %s, want %s", seen[0], live[0])
	}
	if strings.Contains(text, `password\":\"password`) || !strings.Contains(text, "; Secure; Path=/") {
		t.Errorf("got\n%s", text)
	}
}

func TestACredentialThatTheCaseSpellsCountsByItsValue(t *testing.T) {
	login := func(password string) func(*client) { return sends(`POST / < {"password":"` + password + `"}`) }
	text, _ := record(t, httptape.Config{Vault: vault.New(nil, `args = ["--password=sesame"]`)}, answerOK, login("sesame"))
	wantCompleted(t, httptape.Config{}, text, login("sesame"))
	if out, _ := replay(t, httptape.Config{}, text, login("wrong")); out.Verdict != tape.Diverged || strings.Contains(text, "sesame") {
		t.Errorf("got %v from\n%s", out, text)
	}
}

func TestASignedLinkMustComeBackWhole(t *testing.T) {
	serve := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "/f?Expires=1&Signature=4f9a27c1e8") }
	program := func(expires string) func(*client) {
		return func(c *client) { c.ask("GET "+strings.Replace(c.ask("GET /", ""), "Expires=1", expires, 1), "") }
	}
	text, _ := record(t, httptape.Config{}, serve, program("Expires=1"))
	wantCompleted(t, httptape.Config{}, text, program("Expires=1"))
	if out, _ := replay(t, httptape.Config{}, text, program("Expires=2")); out.Verdict != tape.Diverged || strings.Contains(text, "4f9a") {
		t.Errorf("got %v from\n%s", out, text)
	}
}

func TestAnIDOfTheProgramsIsNoSecretWhenAnAnswerCallsItAKey(t *testing.T) {
	serve := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"key":"files/4f9a27c1e8b3"}`) }
	program := sends("PUT /files/4f9a27c1e8b3", "GET /?key=4f9a27c1e8b3")
	text, live := record(t, httptape.Config{}, serve, program)
	if seen := wantCompleted(t, httptape.Config{}, text, program); seen[0] != live[0] {
		t.Errorf("got %s, want %s", seen[0], live[0])
	}
}

func TestATokenThatIsIssuedWithItsSchemeKeepsIt(t *testing.T) {
	serve := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"token":"Bearer 4f9a27c1e8b3"}`) }
	program := func(scheme string) func(*client) {
		return func(c *client) {
			var got struct{ Token string }
			_ = json.Unmarshal([]byte(c.ask("POST /", "")), &got)
			c.ask("GET /", "", "Authorization", got.Token, "X-Auth-Token", strings.Replace(got.Token, "Bearer", scheme, 1))
		}
	}
	text, _ := record(t, httptape.Config{}, serve, program("JWT"))
	wantCompleted(t, httptape.Config{}, text, program("JWT"))
	out, _ := replay(t, httptape.Config{}, text, program("Basic"))
	if out.Verdict != tape.Diverged || strings.Contains(text, "4f9a") {
		t.Errorf("got %v from\n%s", out, text)
	}
}

func TestAMissingValueIsNoCredential(t *testing.T) {
	for _, send := range []func(string) request{
		func(value string) request { return with("Authorization", "Bearer "+value) },
		func(value string) request { return get("/?api_key=" + value) },
	} {
		text, _ := record(t, httptape.Config{}, answerOK, send("4f9a27c1e8b3").program)
		for _, missing := range []string{"null", "undefined", "None", "<nil>"} {
			if out, _ := replay(t, httptape.Config{}, text, send(missing).program); out.Verdict != tape.Diverged {
				t.Errorf("%s: got %v from\n%s", missing, out, text)
			}
		}
	}
}
