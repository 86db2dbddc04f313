package guiexec_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/guiexec"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/sdk/sdktest"
)

const mixed = "--help -1 $HOME {x} café Ångström ÉéÄä Привет 日本語 👩‍💻"

type args = map[string]any

// A desk is a real desktop with the plugin on it.
type desk struct {
	*desktest.Desktop
	client *sdktest.Client
}

func start(t testing.TB, opts ...desktest.Options) desk {
	return desk{desktest.Start(t, opts...), sdktest.Start(t, guiexec.New())}
}

// do calls a tool that must succeed and say each of want.
func (d desk) do(t testing.TB, tool string, a args, want ...string) string {
	t.Helper()
	return d.call(t, false, tool, a, want)
}

// refuse calls a tool that must fail and say each of want.
func (d desk) refuse(t testing.TB, tool string, a args, want ...string) string {
	t.Helper()
	return d.call(t, true, tool, a, want)
}

func (d desk) call(t testing.TB, fails bool, tool string, a args, want []string) string {
	t.Helper()
	r := d.client.Call(t, tool, a)
	if testing.Verbose() {
		t.Logf("%s: %.1000s", tool, r.Text)
	}
	if r.IsError != fails {
		t.Fatalf("%s %.200s: isError is %t: %s", tool, fmt.Sprint(a), r.IsError, r.Text)
	}
	for _, w := range want {
		if !strings.Contains(r.Text, w) {
			t.Errorf("%s %.200v does not say %q:\n%s", tool, a, w, r.Text)
		}
	}
	return r.Text
}

// file makes an empty file in the desktop's home.
func (d desk) file(t testing.TB, name string) string {
	path := filepath.Join(d.Home, name)
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// holds waits until a file has the content, a last line break aside.
func holds(t testing.TB, path, want string) {
	t.Helper()
	var got []byte
	defer func() {
		if t.Failed() {
			t.Logf("the file holds %q\n          want %q", got, want)
		}
	}()
	poll.Until(t, "the file's content", func() bool {
		got, _ = os.ReadFile(path)
		return strings.TrimSuffix(string(got), "\n") == want
	})
}

func ideographs(n int) string {
	var text strings.Builder
	for i := range n {
		text.WriteRune(0x4e00 + rune(i)*7)
	}
	return text.String()
}
