package forms

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
)

const gtk3Windows = "windows_gtk3.py"

func TestRowOutOfViewIsNotGone(t *testing.T) {
	t.Parallel()
	f := start(t, "none").open(t, python, gtk3Windows, "long_list")
	f.waitFor(t, args{"name": "parcel 0."})
	f.waitFor(t, args{"text": "parcel 250."})
	f.Fail(t, "wait_for", args{"name": "parcel 250.", "gone": true, "timeout_ms": 1}, "timed out")
	f.Fail(t, "wait_for", args{"text": "el 250", "gone": true, "timeout_ms": 1}, "timed out")
	f.do(t, "read_text", nil, "parcel 0.", "parcel 299.")
	f.do(t, "click", args{"name": "Remove 250"})
	f.waitFor(t, args{"name": "parcel 250.", "gone": true})
}

func TestTerminalShowsItsLatestOutput(t *testing.T) {
	t.Parallel()
	f := start(t, "none").open(t, python, gtk3Windows, "terminal")
	f.waitFor(t, args{"text": "$"})
	f.do(t, "type_text", args{"text": "seq -f 'this is line %g of the output.' 300; echo Zoë | tr o 0", "submit": true})
	f.waitFor(t, args{"text": "Z0ë"})
	f.do(t, "ui_detection", nil, "line 300 of", "Z0ë")
	f.do(t, "read_text", nil, "line 290 of", "scrollback")
	f.do(t, "ui_detection", args{"query": "line 5 of"}, "scrollback")
	hosttest.Contains(t, f.waitFor(t, args{"text": "line 5 of", "gone": true}), "scrollback")
}

// pdf has a line of text on each page.
func pdf(pages int) string {
	var kids, objects string
	for page := 1; page <= pages; page++ {
		text := fmt.Sprintf("BT /F1 18 Tf 72 700 Td (Words of page %d) Tj ET", page)
		kids += fmt.Sprintf("%d 0 R ", 2*page+2)
		objects += fmt.Sprintf("%d 0 obj <</Type/Page/Parent 2 0 R/Contents %d 0 R>> endobj\n", 2*page+2, 2*page+3)
		objects += fmt.Sprintf("%d 0 obj <</Length %d>> stream\n%s\nendstream endobj\n", 2*page+3, len(text), text)
	}
	return fmt.Sprintf(`%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[%s]/Count %d/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R>>>>>> endobj
3 0 obj <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> endobj
%strailer <</Root 1 0 R>>
`, kids, pages, objects)
}

func TestPDFIsReadOrSaidToBeCut(t *testing.T) {
	t.Parallel()
	d := start(t, "none")
	d.write(t, "long.pdf", pdf(12))
	d.launch(t, "evince", inside+"/long.pdf")
	d.waitFor(t, args{"text": "Words of page 1"})
	text := d.do(t, "read_text", nil, "Words of page 1")
	if !strings.Contains(text, "Words of page 12") {
		hosttest.Contains(t, text, "pages")
	}
	if reply := d.Try(t, "wait_for", args{"text": "Words of page 12", "gone": true, "timeout_ms": 1}); !reply.IsError {
		hosttest.Contains(t, reply.Text, "not searched")
	}
}
