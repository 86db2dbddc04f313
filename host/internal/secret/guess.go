package secret

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Nobody says which parts of an environment or a request are secret, so all count that are long enough.
// Shorter ones, such as "true" and "mcp", would blank out ordinary words.
const (
	shortestVariable    = 6
	shortestRequestPart = 4
)

// InEnv returns the values of an environment that may be secret, each labelled $NAME.
func InEnv(env map[string]string) []Secret {
	var secrets []Secret
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if len(strings.TrimSpace(env[name])) >= shortestVariable {
			secrets = append(secrets, Secret{Value: env[name], Label: "$" + name})
		}
	}
	return secrets
}

// InRequest returns the parts of a URL and of headers that may be a key, each labelled ***.
func InRequest(u *url.URL, headers map[string]string) []Secret {
	password, _ := u.User.Password()
	parts := append(strings.Split(u.Path, "/"), password, u.User.Username())
	for _, values := range u.Query() {
		parts = append(parts, values...)
	}
	for _, value := range headers {
		words := strings.Fields(value)
		if len(words) > 1 && isAuthScheme(words[0]) {
			words = words[1:]
		}
		parts = append(parts, words...)
	}
	var secrets []Secret
	for _, part := range parts {
		if len(part) >= shortestRequestPart {
			secrets = append(secrets, Secret{Value: part, Label: "***"})
		}
	}
	return secrets
}

func isAuthScheme(word string) bool {
	return strings.EqualFold(word, "Bearer") || strings.EqualFold(word, "Basic")
}
