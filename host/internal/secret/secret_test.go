package secret_test

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/secret"
)

const password = `p&ss "wö/rd"!😀`

func scrubber(values ...string) (s *secret.Scrubber) {
	for _, value := range values {
		s = s.With(secret.Secret{Value: value, Label: "[x]"})
	}
	return s
}

func TestEscapedFormsAreReplaced(t *testing.T) {
	for writer, form := range map[string]string{
		"nobody":             password,
		"JSON.stringify":     `p&ss \"wö/rd\"!😀`,
		"json.Marshal":       `p\u0026ss \"wö/rd\"!😀`,
		"json.dumps":         `p&ss \"w\u00f6/rd\"!\ud83d\ude00`,
		"a form":             `p%26ss+%22w%C3%B6%2Frd%22%21%F0%9F%98%80`,
		"encodeURIComponent": `p%26ss%20%22w%C3%B6%2Frd%22!%F0%9F%98%80`,
		"an address bar":     `p%26ss \"wö%2frd\"!😀`,
		"JSON, twice":        `p\\u0026ss \\\"wö\/rd\\\"!😀`,
		"HTML":               `p&amp;ss &quot;wö/rd&#34;!😀`,
		"url.PathEscape":     `p&ss%20%22w%C3%B6%2Frd%22%21%F0%9F%98%80`,
	} {
		if got := scrubber(password).Replace("a " + form + " b"); got != "a [x] b" {
			t.Errorf("as escaped by %s: %s", writer, got)
		}
	}
}

func TestWholeSecretsGoAndOtherTextStays(t *testing.T) {
	for _, c := range []struct {
		values     []string
		text, want string
	}{
		{[]string{"token", "token-and-more"}, "token-and-more token", "[x] [x]"},
		{[]string{"{\r\n  first line\r\n  second line\r\n}\r\n"}, "{ second line }", "{ [x] }"},
		{[]string{"from a file\n"}, "got from a file.", "got [x]."},
		{[]string{"123"}, "PIN 123", "PIN [x]"},
		{[]string{"", " \n"}, "a b\n", "a b\n"},
	} {
		if got := scrubber(c.values...).Replace(c.text); got != c.want {
			t.Errorf("%q in %q: got %q, want %q", c.values, c.text, got, c.want)
		}
	}
}

func TestLongStartIsReplaced(t *testing.T) {
	s := secret.New(secret.Secret{Value: "0123456789abcdefghijklmnop", Label: "[x]", Starts: true})
	if got := s.Replace("0123456789abcdefghij… 0123456789"); got != "[x]… 0123456789" {
		t.Errorf("got %s", got)
	}
}

func TestJSONStaysValid(t *testing.T) {
	s := scrubber("4711", "null", "nice", `a"b`)
	for given, want := range map[string]string{
		`{"z": 4711, "4711" : [null, 1.50, "x4711"]} `: `{"z": "[x]", "[x]" : [null, 1.50, "x[x]"]} `,
		`["\nice","\u006eice"]`:                        `["\nice","[x]"]`,
		`"{\"inner\":\"a\\\"b\"}"`:                     `"{\"inner\":\"[x]\"}"`,
		`{"cut off":"4711`:                             `{"cut off":"[x]`,
	} {
		if got := string(s.JSON([]byte(given))); got != want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}

func TestErrorKeepsItsCause(t *testing.T) {
	s := scrubber(password)
	if err := s.Error(fmt.Errorf("sent %q: %w", password, io.EOF)); err.Error() != `sent "[x]": EOF` || !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
	if err := s.Error(nil); err != nil {
		t.Errorf("nil became %v", err)
	}
}

func TestLogsAreScrubbedInBothFormats(t *testing.T) {
	for _, asJSON := range []bool{false, true} {
		var out strings.Builder
		log := hclog.New(&hclog.LoggerOptions{Output: scrubber(password).Writer(&out), JSONFormat: asJSON})
		log.Warn("typed "+password, "text", password, "error", errors.New(password))
		if strings.Count(out.String(), "[x]") != 3 {
			t.Errorf("logged %s", &out)
		}
	}
}

func TestGuessesLeaveOrdinaryWords(t *testing.T) {
	u, _ := url.Parse("https://user:pass%40word@example.com/path-key/mcp?key=query-key")
	s := secret.New(secret.InEnv(map[string]string{"DEBUG": "true", "KEY": "env-key"})...).
		With(secret.InRequest(u, map[string]string{"Authorization": "Bearer header-key"})...)
	got := s.Replace("true env-key " + u.String() + " Bearer header-key")
	if want := "true $KEY https://***:***@example.com/***/mcp?key=*** Bearer ***"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
