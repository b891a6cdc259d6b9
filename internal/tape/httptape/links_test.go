package httptape

import "testing"

func TestLinks(t *testing.T) {
	l := linksBetween([]origin{{"https", "api.example.com", ""}, {"http", "[::1]", "81"}}, []origin{{"http", "127.0.0.1", "1"}, {"http", "127.0.0.1", "2"}}, 0)
	for text, want := range map[string]string{
		"<https://api.example.com/a>; rel=next": "<http://127.0.0.1:1/a>; rel=next",
		"see HTTP://API.example.com:443.":       "see http://127.0.0.1:1.",
		`"https:\/\/api.example.com\/a"`:        `"http:\/\/127.0.0.1:1\/a"`,
		"to=https%3A%2F%2Fapi.example.com%2Fa":  "to=http%3A%2F%2F127.0.0.1%3A1%2Fa",
		"//api.example.com http://[::1]:81":     "//127.0.0.1:1 http://127.0.0.1:2",

		"https://api.example.com.org https://api.example.com:8443 http://[::1]:810 me@api.example.com": "",
	} {
		if want == "" {
			want = text
		}
		if got := l.rewrite(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
