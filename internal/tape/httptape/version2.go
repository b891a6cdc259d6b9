package httptape

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// A tape of version 2 has stand-ins only for Authorization and cookies, and they are not
// numbered. Its replay must give today's values the same ones, by the rules in this file.

const (
	standInPrefix        = "trigate-"
	authorizationStandIn = standInPrefix + "authorization"
	minLearned           = 6
)

func (v redactor) learnAsVersion2(h http.Header) {
	for _, value := range slices.Concat(h["Authorization"], h["Proxy-Authorization"]) {
		v.learnAuthorization(value)
	}
	for cookie := range strings.SplitSeq(strings.Join(h["Cookie"], ";"), ";") {
		name, value := splitCookie(cookie)
		isPlainWord := len(value) < 8 && !strings.ContainsAny(value, "0123456789")
		if len(value) < minLearned || isPlainWord {
			continue
		}
		standIn := standInPrefix + "cookie-" + url.QueryEscape(name)
		v.learn(value, standIn)
		if plain := unescaped(value); len(plain) >= minLearned {
			v.learn(plain, standIn)
		}
	}
}

func (v redactor) learnAuthorization(header string) {
	scheme, credential, hasScheme := strings.Cut(header, " ")
	if !hasScheme {
		credential = header
	}
	values := []string{strings.TrimSpace(credential)}
	if decoded, err := base64.StdEncoding.DecodeString(values[0]); err == nil && strings.EqualFold(scheme, "Basic") {
		user, password, _ := strings.Cut(string(decoded), ":")
		if password == "" { // the user is then a key
			password = user
		}
		values = append(values, password)
	}
	if hasScheme && values[0] != "" && len(values[0]) < minLearned { // with its scheme, it is distinct enough
		v.learn(header, scheme+" "+authorizationStandIn)
	}
	for _, value := range values {
		if len(value) >= minLearned {
			v.learn(value, authorizationStandIn)
		}
	}
}

func (v redactor) learn(value, standIn string) {
	switch {
	case v.HideVariables(value) != value: // it is hidden already, and by its own name
		return
	case strings.HasPrefix(value, standInPrefix): // the tape gave it
		standIn = value
	case strings.Trim(value, "0123456789") == "": // it may stand in JSON as a number
		standIn = strings.Repeat("9", len(value))
	}
	v.Alias(value, standIn)
}
