package config

import (
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// A secret's value is replaced wherever it turns up, so a shorter one would blank out ordinary text.
const shortestSecret, longestSecret = 4, 4096

// Secret is a value that an agent can have typed, and never sees.
type Secret struct {
	Name, Value string
	Tokens      []string // nil for all
	// It goes into a page of one of Origins, or a window of one of Apps. With neither, anywhere.
	Origins, Apps []string
	Unmasked      bool // it may go into a field that shows it
}

func readSecrets(b *block, tokens []string) (secrets []Secret) {
	b.named("secret", []string{"NAME"}, func(b *block, name string) {
		if name == "" || len(name) > 64 || !onlyOf(name, "_-.") {
			b.fail(`the name must be up to 64 letters, digits, "_", "-" and "."`)
		}
		s := Secret{Name: name}
		if b.text("value", &s.Value) && (utf8.RuneCountInString(strings.TrimSpace(s.Value)) < shortestSecret || len(s.Value) > longestSecret) {
			b.failAt("value", "must have at least %d characters, and at most %d bytes", shortestSecret, longestSecret)
		}
		b.references("tokens", &s.Tokens, "token", append(tokens, LocalOwner))
		b.list("origins", &s.Origins)
		for i, given := range s.Origins {
			if s.Origins[i] = plainOrigin(given); s.Origins[i] == "" {
				b.invalid("origins", given, `one origin without a path, such as "https://shop.example.com"`)
			}
		}
		b.list("apps", &s.Apps)
		b.refuseEmpty("tokens", s.Tokens)
		b.refuseEmpty("origins", s.Origins)
		b.refuseEmpty("apps", s.Apps)
		b.flag("unmasked", &s.Unmasked)
		b.require("value")
		secrets = append(secrets, s)
	})
	return secrets
}

// plainOrigin returns an origin as a browser writes it, or "" if the text is none.
func plainOrigin(text string) string {
	u, err := url.Parse(strings.ToLower(strings.TrimSuffix(text, "/")))
	if err != nil || u.Hostname() == "" || u.User != nil || u.Path+u.RawQuery+u.Fragment != "" || strings.Contains(u.Host, "*") {
		return ""
	}
	usualPort, known := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	host, err := idna.ToASCII(strings.TrimSuffix(u.Host, usualPort))
	if !known || err != nil {
		return ""
	}
	return u.Scheme + "://" + host
}
