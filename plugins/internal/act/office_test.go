package act_test

import "testing"

func TestCalc(t *testing.T) {
	r := start(t)
	sheet := write(t, r.Home+"/sums.fods", `<?xml version="1.0"?>
<o:document xmlns:o="urn:oasis:names:tc:opendocument:xmlns:office:1.0" xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
 xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"
 office:mimetype="application/vnd.oasis.opendocument.spreadsheet"><o:body><o:spreadsheet><table:table table:name="Sums">
<table:table-row><table:table-cell o:value-type="string"><text:p>Apple</text:p></table:table-cell><table:table-cell o:value-type="float" o:value="21"/></table:table-row>
<table:table-row table:visibility="collapse"><table:table-cell o:value-type="string"><text:p>Hidden</text:p></table:table-cell></table:table-row>
</table:table></o:spreadsheet></o:body></o:document>`)
	r.Launch(t, "soffice", "--norestore", "--nologo", sheet)
	lacks(t, r.shows(t, `cell "A1" value="Apple" focused`, `cell "B1" value="21"`, "[cut: A1:", `textbox "Font Name"`), "Hidden", `cell "C1"`)
	r.golden(t, "calc")

	before := r.snapshot(t)
	r.click(t, named("C3"))
	r.changes(t, before, `textbox "Name Box" value="C3"`, `focus: cell "C3"`)
	r.golden(t, "calc-moved")
	r.Run(t, "xdotool", "key", "z")
	r.shows(t, `textbox "Cell C3" value="z" focused`)
}
