package guiexec_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/deskhost/deskhost/internal/poll"
)

func TestCalcNeitherCompletesNorCorrectsWhatIsTyped(t *testing.T) {
	d := start(t)
	path := filepath.Join(d.Home, "sums.csv")
	if err := os.WriteFile(path, []byte("old,kept\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	d.Launch(t, "soffice", "--norestore", "--nologo", "--infilter=CSV:44,34,76", path)
	poll.Until(t, "the sheet", func() bool { return !d.client.Call(t, "pointer", args{"op": "move", "name": "B1"}).IsError })
	quietly := func(tool string, a args, want ...string) {
		t.Helper()
		a["observe"] = "none"
		d.do(t, tool, a, want...)
	}

	quietly("set_clipboard", args{"text": "mine"})
	quietly("press_keys", args{"keys": "shift+Right"}) // B1 is selected too, and must keep its text
	quietly("type_text", args{"text": "Apple\t\t007\nApp\tteh \"q\" a--b\t=C1*6\n"}, "5 cells, from A1 to C2", verified, `C1 shows "7"`, `C2 shows "42"`)
	// The editor of this cell covers the next.
	quietly("type_text", args{"name": "A3", "text": "Café 日本語 👩‍💻 and more"}, verified, "still being edited")
	quietly("type_text", args{"text": " teh"}, verified)
	quietly("type_text", args{"name": "B3", "text": "=1+"}, verified)
	quietly("type_text", args{"text": "4\tTWo", "submit": true}, `B3 shows "5"`)
	d.do(t, "set_value", args{"name": "AC500", "value": "far"}, verified, `cell "AC500"`)
	for _, value := range []string{"a", "b", "c", ""} { // so fast that two clicks on the cell may count as a double one
		quietly("set_value", args{"name": "AC500", "value": value}, verified)
	}
	d.do(t, "click", args{"name": "A1"}, `value="A1"`)
	// Once the cell under the cursor has been read, it goes on telling that text.
	d.do(t, "press_keys", args{"keys": "shift+Right Delete"}, `cell "A1"`, "now empty")
	d.do(t, "press_keys", args{"keys": "ctrl+z"}, `value="Apple"`)
	d.do(t, "click", args{"name": "A1"})
	d.do(t, "press_keys", args{"keys": "Delete"}, `cell "A1"`, "now empty")
	d.do(t, "press_keys", args{"keys": "ctrl+z"}, `value="Apple" selected`)
	d.do(t, "type_text", args{"name": "A1", "text": "Apple\tkept\n"}, "2 cells", verified)
	d.do(t, "set_value", args{"name": "B2", "value": "=1/0"}, `cell "B2"`, `value="[formula: an error`)
	d.do(t, "set_value", args{"name": "B2", "value": `teh "q" a--b`}, verified)
	d.refuse(t, "set_value", args{"name": "A4", "value": "apple"}, `it shows "Apple"`)
	if got := d.Run(t, "xclip", "-o", "-selection", "clipboard"); got != "mine" {
		t.Errorf("the clipboard holds %q", got)
	}

	d.do(t, "press_keys", args{"keys": "ctrl+s"})
	poll.Until(t, "the question of the format", func() bool { return !d.client.Call(t, "click", args{"name": "Use Text CSV Format!"}).IsError })
	holds(t, path, "Apple,kept,7\nApp,\"teh \"\"q\"\" a--b\",42\nCafé 日本語 👩‍💻 and more teh,5,TWo\nApple,,")

	d.refuse(t, "set_value", args{"name": "A5", "value": "=foo+"}, "did not take", "opened: window")
}
