//go:build unix

package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/plugins/internal/allow"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

func TestOpenerSuitsTheTarget(t *testing.T) {
	bin, home := t.TempDir(), t.TempDir()
	t.Setenv("PATH", bin)
	t.Setenv("HOME", home)
	t.Chdir(home)
	files := map[string]string{"a b.XLSX": "PK\x03\x04", "-x": "plain", "page.html": "", "r.pdf": "%PDF-", "blob": "\x00\x01", "s.odp": ""}
	for _, program := range []string{"firefox", "chromium", "localc", "mousepad"} {
		files[filepath.Join(bin, program)] = ""
	}
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	describe := func(target string, open []desk.Window, allowed allow.List) string {
		o, err := OpenerFor(target, open, allowed)
		if err != nil {
			return err.Error()
		}
		return o.Command[0] + " " + strings.ReplaceAll(o.Command[len(o.Command)-1], home, "HOME")
	}
	for target, want := range map[string]string{
		"https://example.com/a.pdf":         "chromium https://example.com/a.pdf",
		" example.com/a.txt ":               "chromium https://example.com/a.txt",
		"localhost:3000":                    "chromium http://localhost:3000",
		"~/a b.XLSX":                        "localc HOME/a b.XLSX",
		"file://" + home + "/a%20b.XLSX":    "localc HOME/a b.XLSX",
		"file://" + home + "/page.html#end": "chromium file://HOME/page.html#end",
		"r.pdf":                             "chromium HOME/r.pdf",
		"-x":                                "mousepad HOME/-x",
		"--no-sandbox":                      "no such file",
		"report.docx":                       "no such file",
		"/dev/null":                         "no regular file",
		"s.odp":                             "no program for a presentation",
		"blob":                              "xdg-open, or use launch_app",
		".":                                 "no program for a folder",
		"":                                  "is empty",
	} {
		if got := describe(target, nil, nil); !strings.Contains(got, want) {
			t.Errorf("%q: %s, want %s", target, got, want)
		}
	}
	if got := describe("about:blank", []desk.Window{{App: "firefox"}}, nil); got != "firefox about:blank" {
		t.Errorf("beside a running browser: %s", got)
	}
	if got := describe("about:blank", nil, allow.List{"firefox"}); got != "firefox about:blank" {
		t.Errorf("with one browser allowed: %s", got)
	}
	if got := describe("-x", nil, allow.List{"firefox"}); !strings.Contains(got, `"mousepad" is not allowed`) {
		t.Errorf("with no editor allowed: %s", got)
	}
}
