package secret_test

import (
	"encoding/base64"
	"regexp"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/result/secret"
)

func TestNames(t *testing.T) {
	names := secret.Names{"pin", "!page_token"}
	for want, list := range map[secret.Kind]string{
		secret.Credential: "PIN api_key X-Api-Key apiKey APIKEY clientSecret refresh_token DB_PASS password2 AWS_SECRET_ACCESS_KEY JSESSIONID",
		secret.Signature:  "sig X-Amz-Signature X-Hub-Signature-256",
		secret.Doubtful:   "key code STRIPE_KEY",
		secret.Public:     "pageToken PWD OLDPWD token_type password_set bypass monkey author SSH_AUTH_SOCK design",
	} {
		for name := range strings.FieldsSeq(list) {
			if got := names.Kind(name); got != want {
				t.Errorf("%s: got the kind %d, want %d", name, got, want)
			}
		}
	}
}

// The secrets of each text stand between « and ».
var marked = []string{
	`{"token": "«a\"b»", "n": 1, "token_type": "Bearer", "secret": null, "password": "", "otp": «123456»}`,
	`{"body": "{\"password\":\"«x»\"}", "key": "name", "signature": "func(x int)"}`,
	`{"credentials": {"user": "ann", "value": "«x»", "more": ["«4f9a27c1e8b3»"]}, "after": "77b0c3d9e1f2"}`,
	`see https://ann:«pw»@host/a?x=1&api_key=«k%2B»\u0026sig=«4f9a27c1», or ?next=%2Fa%3Ftoken%3D«t»%26b`,
	`{"tokens": ["«4f9a27c1e8b3»", "if"], "auth": {"token": {"id": "«77b0c3d9e1f2»"}, "otp": «1234»}, "SecretId": "prod/db"}`,
	"user: ann\n  password: «swordfish»\npass: 3\n",
	`<SessionToken>«t»</SessionToken> <input name="csrf_token" value="«v»">`,
	"password: «hunter22»\nthe token: expired\nsecret = '«s»'\ntoken = next()\n",
	"<w:Password Type=\"Text\">«a»</w:Password>b</w:X><Token>\n «t»\n</Token>\n</X><Token a=\"b\"/>c</X>",
	`<input value="«v»" name="user[password]"><input name='_token' value='«w»'><input name="q" value="x">`,
	`<meta name="csrf-token" content="«v»"><Password value="«w»"/><p data-x="{&quot;token&quot;:&quot;«t»&quot;}">`,
	`[{"name":"DB_PASSWORD","value":"«a»"},{"name":"HOST","value":"b"},{"value":"«c»","key":"API_TOKEN"}]`,
	"<key>Password</key>\n<string>«a»</string><key>User</key><string>b</string><Name>api_key</Name><Value>«c»</Value>",
	"- name: DB_PASSWORD\n  value: «a»\n- name: HOST\n  value: b\n- password: «c» # prod\n",
	"a:\n  token: |\n    «b\n    c»\n  user: ann\nsecret: «two words»\napi_key: «x(y»\npassword\t= «z»\n",
	"token:«4f9a27c1e8b3»\ntoken:read\n",
	`{"query": "mutation { login(password: \"«x»\") }", "token": "/oauth/token", "secret": "«/a/b»"}`,
	"https://«4f9a27c1e8b3»@host https://«4f9a27c1e8b3»:«x-oauth-basic»@host ssh://git@host",
	"name=\"token\"; filename=\"t\"\r\nContent-Type: text/plain\r\n\r\n«a\r\n-----END B-----\r\nc»\r\n--b--\r\n",
	"«eyJhbGciOiJub25lIn0.e30.» and Bearer «4f9a27c1e8b3», but Bearer tokens and sk-learn-is-a-library-of-ours",
	"«-----BEGIN EC PRIVATE KEY-----\nAAAA\n-----END EC PRIVATE KEY-----»\n-----BEGIN PUBLIC KEY-----",
}

var unmark = strings.NewReplacer("«", "", "»", "")

func TestFind(t *testing.T) {
	for _, want := range marked {
		text, got, done := unmark.Replace(want), "", 0
		for _, f := range secret.Names(nil).Find(text) {
			got, done = got+text[done:f.Start]+"«"+text[f.Start:f.End]+"»", f.End
		}
		if got += text[done:]; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, text := range marked {
		f.Add(unmark.Replace(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		done := 0
		for _, found := range secret.Names(nil).Find(text) {
			if found.Start < done || found.End < found.Start || found.End > len(text) {
				t.Fatalf("got %+v after %d", found, done)
			}
			done = found.End
			secret.Shaped(found.Name, found.Value, 1)
		}
	})
}

func TestAStandInKeepsTheShape(t *testing.T) {
	for value, shape := range map[string]string{
		"482913":                               `\d{6}`,
		"4f9a27c1e8b35d60":                     `[0-9a-f]{16}`,
		"123e4567-e89b-12d3-a456-426614174000": `[0-9a-f-]{24}\d{12}`,
		"T3BlbiBzZXNhbWUsIG5vdw==":             `\w{22}==`,
		"eyJhbGciOiJub25lIn0.e30.":             `eyJhbGciOiJub25lIn0\.[\w-]+\.([\w-]{4})+`,
		"anything else":                        `trigate-\d-id-token`,
		"-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n": `-----BEGIN PRIVATE KEY-----\n\S+\n-----END PRIVATE KEY-----\n`,
	} {
		one, two := secret.Shaped("id_token", value, 1), secret.Shaped("id_token", value, 2)
		if !regexp.MustCompile(`^`+shape+`$`).MatchString(one) || one == two || one == value {
			t.Errorf("%q: got %q and %q", value, one, two)
		}
	}
}

func TestAStandInDoesNotExpire(t *testing.T) {
	for claims, want := range map[string]string{`{"exp":4000000000}`: `"exp":4102444800`, `{"exp":5}`: `"exp":5}`} {
		standIn := secret.Shaped("JWT", "eyJ9."+base64.RawURLEncoding.EncodeToString([]byte(claims))+".x", 1)
		if got, _ := base64.RawURLEncoding.DecodeString(strings.Split(standIn, ".")[1]); !strings.Contains(string(got), want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAStandInHasNoSecretInsideAClaim(t *testing.T) {
	claims := base64.RawURLEncoding.EncodeToString([]byte(`{"data":{"api_key":"x","otp":1234,"user":"ann"}}`))
	standIn := secret.Shaped("JWT", "eyJ9."+claims+".x", 1)
	got, _ := base64.RawURLEncoding.DecodeString(strings.Split(standIn, ".")[1])
	if want := `{"api_key":"trigate","otp":0,"user":"ann"}`; !strings.Contains(string(got), want) {
		t.Errorf("got %s, want %s", got, want)
	}
}
