package guiexec_test

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/uicollector"
	"github.com/deskhost/deskhost/sdk/sdktest"
)

// An office is LibreOffice on a desk, with the plugin that reads.
type office struct {
	desk
	reader desk
}

// TestOffice shares one LibreOffice, which corrects what is typed as it does for any user.
func TestOffice(t *testing.T) {
	d := start(t)
	o := office{d, desk{d.Desktop, sdktest.Start(t, uicollector.New())}}
	settings := filepath.Join(d.Home, ".config/libreoffice/4/user")
	if err := os.CopyFS(settings, os.DirFS("testdata/office/settings")); err != nil {
		t.Fatal(err)
	}
	d.Launch(t, "soffice", "--norestore", "--nologo")
	d.WaitWindow(t, "LibreOffice")
	t.Run("Writer", o.writer)
	t.Run("Impress", o.impress)
	t.Run("Calc", o.calc)
}

// open shows a copy of a file of testdata, with more in place of its mark.
func (o office) open(t *testing.T, name, more string, first args) (path string) {
	content, err := os.ReadFile(filepath.Join("testdata/office", name))
	path = filepath.Join(o.Home, name)
	if err == nil {
		err = os.WriteFile(path, []byte(strings.Replace(string(content), "<!-- more -->", more, 1)), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	o.Run(t, "soffice", path)
	first["window"], first["timeout_ms"] = name, desktest.Patience.Milliseconds()
	o.reader.do(t, "wait_for", first)
	return path
}

func (o office) quietly(t *testing.T, tool string, a args, want ...string) {
	t.Helper()
	a["observe"] = "none"
	o.do(t, tool, a, want...)
}

// briefly checks that a reply has what matters, and not much else.
func (o office) briefly(t *testing.T, tool string, a args, want ...string) {
	t.Helper()
	if reply := o.do(t, tool, a, want...); len(reply) >= 1000 {
		t.Errorf("%s %v says %d bytes:\n%s", tool, a, len(reply), reply)
	}
}

// valueAt is the ref of the first element with a value that a query finds.
func (o office) valueAt(t *testing.T, text string) string {
	t.Helper()
	tree := o.reader.do(t, "ui_detection", args{"query": text}, `value="`)
	return regexp.MustCompile(`\[ref=(\w+)\] value=`).FindStringSubmatch(tree)[1]
}

// save returns the file's XML, and the text of the paragraphs in its body.
func (o office) save(t *testing.T, path string) (xml string, paragraphs []string) {
	t.Helper()
	o.quietly(t, "press_keys", args{"keys": "ctrl+s"})
	poll.Until(t, "the saved file", func() bool {
		content, _ := os.ReadFile(path)
		xml = string(content)
		return strings.Contains(xml, "<meta:generator>") && strings.Contains(xml, "</office:document>")
	})
	_, body, _ := strings.Cut(xml, "<office:body>")
	body = strings.ReplaceAll(body, "<text:tab/>", "\t")
	for _, found := range regexp.MustCompile(`(?s)<text:[ph](?: [^>]*)?/>|<text:[ph](?: [^>]*)?>(.*?)</text:[ph]>`).FindAllStringSubmatch(body, -1) {
		paragraphs = append(paragraphs, html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(found[1], "")))
	}
	return xml, paragraphs
}

func same(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the saved paragraphs (-want +got):\n%s", diff)
	}
}

func matches(t *testing.T, xml string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(xml) {
			t.Errorf("the saved file has no %s", pattern)
		}
	}
}

func (o office) writer(t *testing.T) {
	var more strings.Builder
	var lines []string
	for i := range 130 {
		lines = append(lines, fmt.Sprintf("Line %d.", i))
		fmt.Fprintf(&more, "<text:p>%s</text:p>", lines[i])
	}
	path := o.open(t, "letter.fodt", more.String(), args{"name": "Old heading"})

	// The third page is not in view.
	o.reader.do(t, "read_text", args{"role": "document"}, "Old heading\none\n", strings.Join(lines, "\n"))
	o.reader.refuse(t, "wait_for", args{"text": "Line 129.", "gone": true, "timeout_ms": 1})
	o.quietly(t, "set_value", args{"ref": o.valueAt(t, "Line 129."), "value": "The end"}, verified)
	lines[129] = "The end"

	o.quietly(t, "type_text", args{"name": "Old heading", "text": "New heading", "replace": true}, verified)
	o.quietly(t, "type_text", args{"ref": o.valueAt(t, "a bullet"), "text": "first\nsecond", "replace": true}, verified)
	o.quietly(t, "type_text", args{"ref": o.valueAt(t, "a cell"), "text": " teh\tnext"}, verified)
	o.quietly(t, "set_value", args{"ref": o.valueAt(t, "to be emptied"), "value": ""}, verified)
	o.quietly(t, "type_text", args{"ref": o.valueAt(t, "two"), "text": " teh \"x\" -- 1/2\n1. teh\t👩‍💻 teh", "submit": true}, verified)
	o.refuse(t, "type_text", args{"text": "teh end", "method": "keys"}, "does not hold what was typed")
	o.quietly(t, "type_text", args{"text": "styled", "replace": true}, verified)

	o.quietly(t, "set_value", args{"name": "Paragraph Style", "value": "Title"}, verified)
	o.quietly(t, "select_text", args{"text": "styled"})
	o.quietly(t, "set_value", args{"ref": o.valueAt(t, "Font Size"), "value": "31"}, verified, "31 pt")
	o.quietly(t, "select_menu", args{"path": []string{"Format", "Paragraph"}})
	o.reader.do(t, "wait_for", args{"name": "First line:", "timeout_ms": desktest.Patience.Milliseconds()})
	o.quietly(t, "set_value", args{"name": "First line:", "value": `0.3"`}, verified)
	o.quietly(t, "set_value", args{"name": "Before text:", "value": "2.54 cm"}, verified, "1.00")
	o.refuse(t, "set_value", args{"name": "Line Spacing", "value": "Triple"}, "no option", `"Double"`)
	o.quietly(t, "set_value", args{"name": "Line Spacing", "value": "Double"}, verified)
	o.do(t, "click", args{"name": "OK"})

	xml, got := o.save(t, path)
	same(t, got, append([]string{"New heading", "one", `two teh "x" -- 1/2`, "1. teh\t👩‍💻 teh", "styled", "a cell teh", "next", "first", "second", ""}, lines...)...)
	matches(t, xml, `<text:h [^>]*>New heading<`, `style:name="P\d+"[^>]* style:parent-style-name="Title"`, `fo:font-size="31pt"`,
		`fo:margin-left="1in"[^>]* fo:line-height="200%"[^>]* fo:text-indent="0.3\d*in"`)
}

func (o office) impress(t *testing.T) {
	path := o.open(t, "talk.fodp", "", args{"name": "Note"})
	o.briefly(t, "click", args{"name": "Note"}) // which brings up another side panel
	o.reader.do(t, "wait_for", args{"window": "talk", "name": "Bold", "timeout_ms": desktest.Patience.Milliseconds()})
	o.reader.do(t, "ui_detection", args{"query": "second"}, `value="first\nsecond" focused`)
	o.briefly(t, "type_text", args{"name": "PresentationTitle", "text": "Plan"}, verified)
	o.quietly(t, "type_text", args{"name": "PresentationOutliner", "text": "teh \"x\" -- 1/2\n\tbelow\n"}, verified)
	o.quietly(t, "type_text", args{"text": "last"}, verified)
	o.quietly(t, "set_value", args{"name": "Note", "value": "only"}, verified)
	o.quietly(t, "type_text", args{"name": "PresentationTitle", "text": " B"}, verified)
	_, got := o.save(t, path)
	same(t, got, "Plan B", `teh "x" -- 1/2`, "below", "last", "only")
}

func (o office) calc(t *testing.T) {
	rows := strings.Repeat(`<table:table-row><table:table-cell office:value-type="float" office:value="7"/></table:table-row>`, 30)
	path := o.open(t, "sums.fods", rows, args{"name": "A1"})
	o.reader.do(t, "wait_for", args{"text": "far below", "gone": true, "timeout_ms": 1}, "not searched")

	o.quietly(t, "set_value", args{"name": "Name Box", "value": "B2:B4"})
	o.briefly(t, "type_text", args{"text": "=A2*2"}, verified)
	if got := o.reader.do(t, "read_text", args{"name": "A1"}); !strings.Contains(got, "while a formula is being edited") {
		t.Errorf("A1 reads %q while a formula is being edited", got)
	}
	o.briefly(t, "press_keys", args{"keys": "alt+Enter"}, `cell "B2"`, `value="14"`)
	o.quietly(t, "type_text", args{"name": "D1", "text": strings.Repeat("01\t", 9)}, "In all, 9 cells")

	xml, _ := o.save(t, path)
	matches(t, xml, `"of:=\[.A2\]\*2"`, `"of:=\[.A3\]\*2"`, `"of:=\[.A4\]\*2"`)
}
