package forms

import "testing"

func TestSwingFormIsFilledIn(t *testing.T) {
	t.Parallel()
	f := start(t, "none").open(t, "java", "Form.java")
	f.waitFor(t, args{"name": "Save"})
	f.do(t, "type_text", args{"name": "Name", "text": "Zoë 日本"}, "; verified")
	for _, field := range [][2]string{{"Size", "Large"}, {"Notes", "one 🙂\ntwo"}, {"Count", "4"}, {"Agree", "true"}} {
		f.do(t, "set_value", args{"name": field[0], "value": field[1]})
	}
	f.do(t, "click", args{"name": "Save"})
	f.do(t, "select_menu", args{"path": []string{"File", "Export"}})
	f.wantEvents(t, "Zoë 日本|Large|one 🙂/two|4|true", "exported")
}
