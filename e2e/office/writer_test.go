package office

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
)

func TestWriter(t *testing.T) {
	t.Parallel()
	d := start(t)
	d.Fail(t, "read_document", nil, "no LibreOffice document is open")

	t.Run("task: change a word, make a heading, add a table and export a PDF", func(t *testing.T) {
		d.open(t, inside+"report.fodt")
		d.do(t, "read_document", nil, "1 [Standard] Quarterly results\n2 [Standard] This draft")
		d.edit(t,
			args{"op": "replace", "find": "draft", "text": "report"},
			args{"op": "format", "paragraph": 1, "style": "Heading 1"},
			args{"op": "table", "values": rows{{"Item", "Code"}, {`teh "x" -- 1/2 😀`, "007"}}},
		)
		d.save(t, "report.docx")
		d.save(t, "report.pdf")
		d.wantFewCalls(t)

		xml := d.part(t, "report.docx", "word/document.xml")
		equal(t, "the paragraphs", texts("w:p", xml)[:2], []string{"Quarterly results", "This report replaces the last report."})
		equal(t, "the first style", all(`<w:pStyle w:val="(\w+)"`, xml)[0], "Heading1")
		equal(t, "the cells", texts("w:tc", xml), []string{"Item", "Code", `teh "x" -- 1/2 😀`, "007"})
		pdf, err := exec.Command("pdftotext", filepath.Join(d.dir, "report.pdf"), "-").Output()
		check(t, err)
		hosttest.Contains(t, string(pdf), "This report replaces", "007")
		d.do(t, "read_document", args{"path": inside + "report.pdf"}, "page 1\n", "This report replaces")
	})

	t.Run("a batch is all or nothing", func(t *testing.T) {
		d.wantAllOrNothing(t, func() string { return d.listing(t) },
			args{"op": "insert", "after": 2, "text": "one\ntwo", "list": "number"},
			args{"op": "insert", "after": 4, "text": "Next", "style": "heading 2"},
			args{"op": "insert", "text": "point", "list": "bullet"},
			args{"op": "image", "path": inside + "picture.png", "width": 2},
			args{"op": "insert_cells", "table": 1, "range": "2"},
			args{"op": "replace", "table": 1, "range": "A2", "text": "+1"},
			args{"op": "delete", "paragraph": 2},
		)
		hosttest.Contains(t, d.listing(t), "numbered 2.] two\n4 [Heading 2] Next\ntable 1:", "A2: +1 | B2: \n", "bullet] point", "image ")
	})

	t.Run("GUI and API share the selection", func(t *testing.T) {
		d.edit(t, args{"op": "select", "find": "two"})
		d.edit(t, args{"op": "format", "font": "DejaVu Sans Mono", "size": 17})
		d.do(t, "press_keys", args{"keys": "ctrl+b"})
		d.do(t, "save_document", nil, "report.docx")
		runs := all(`<w:r>((?:<[^>]*>)*?<w:t>two</w:t>)`, d.part(t, "report.docx", "word/document.xml"))
		hosttest.Contains(t, strings.Join(runs, ""), `w:ascii="DejaVu Sans Mono"`, `<w:sz w:val="34"/>`, "<w:b/>")
	})

	t.Run("pages", func(t *testing.T) {
		page := d.do(t, "read_document", args{"offset": 1, "limit": 2}, "] one\n", "pass offset 3]")
		if strings.Contains(page, "Quarterly") || strings.Contains(page, "Next") {
			t.Errorf("the page has other lines: %s", page)
		}
		d.Fail(t, "read_document", args{"offset": 1000}, "past the last")
	})

	t.Run("mistakes are named", func(t *testing.T) {
		d.refuse(t, args{"op": "sort"}, `Writer has no op "sort"`, "insert")
		d.refuse(t, args{"op": "insert", "text": "x", "slide": 1}, "takes no slide")
		d.refuse(t, args{"op": "insert"}, "needs text")
		d.refuse(t, args{"op": "insert", "text": "a\x00"}, "U+0000")
		d.refuse(t, args{"op": "format", "paragraph": 1, "style": "Haeding 1"}, `"Heading 1"`)
		d.refuse(t, args{"op": "delete", "paragraph": 99}, "no paragraph 99")
		d.refuse(t, args{"op": "image", "path": inside + "review.fodt"}, "not a picture")
		d.Fail(t, "read_range", args{"range": "A1"}, "Calc document is needed")
		d.Fail(t, "save_document", args{"path": inside + "a.xlsx"}, "docx")
		d.Fail(t, "save_document", args{"path": "/usr/a.docx"}, "could not be written")
	})

	t.Run("a modal dialog is an error", func(t *testing.T) {
		d.do(t, "select_menu", args{"path": []string{"Format", "Character"}})
		d.do(t, "wait_for", args{"window": "Character", "name": "Cancel", "timeout_ms": hosttest.Patience.Milliseconds()})
		d.refuse(t, args{"op": "insert", "text": "x"}, `dialog "Character" is open`)
		d.Fail(t, "save_document", nil, `dialog "Character" is open`)
		d.do(t, "click", args{"window": "Character", "name": "Cancel"})
	})

	t.Run("tracked changes, merged and nested tables, in a second window", func(t *testing.T) {
		d.open(t, inside+"review.fodt")
		d.do(t, "read_document", args{"window": "review"},
			"] The [-old fee-]\n", "] [-whole fee-]\n", "] [-last -]fee is due.\n",
			"table 1:\n  A1: Wide\n  A2: a \\| b | B2: (table 2)\\nafter\ntable 2:\n  A1: inner fee\n")
		d.do(t, "edit_document", args{"window": "review", "edits": []args{{"op": "replace", "find": "fee", "text": "price"}}}, "replaced 2 times")
		d.Fail(t, "edit_document", args{"window": "review", "edits": []args{{"op": "delete", "find": "Fixed"}}}, "protected")
		d.do(t, "save_document", args{"window": "review", "path": inside + "review.docx"})
		equal(t, "the insertions", texts("w:ins", all(`(<w:ins [^>]*[^/]>.*)`, d.part(t, "review.docx", "word/document.xml"))[0]), []string{"price", "price"})
		d.do(t, "read_document", args{"window": "report"}, "Quarterly")
	})
}
