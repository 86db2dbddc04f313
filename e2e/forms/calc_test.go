package forms

import "testing"

func TestTaskEnterCellsInCalcAndSaveAsCSV(t *testing.T) {
	t.Parallel()
	d := start(t, "none")
	d.launch(t, "soffice", "--calc")
	d.waitFor(t, args{"name": "A1", "role": "cell"})
	d.do(t, "type_text", args{"name": "A1", "text": "Café\t19\nTea\t23\n"}, "; verified")
	d.do(t, "set_value", args{"name": "A3", "value": "Total 合計"})
	d.do(t, "set_value", args{"name": "B3", "value": "=SUM(B1:B2)"}, "42")

	d.do(t, "ui_detection", args{"query": "Coffee"}, "not searched: the cells of")

	d.do(t, "select_menu", args{"path": []string{"File", "Save As"}})
	d.waitFor(t, args{"window": "Save", "name": "Name", "role": "textbox"})
	d.do(t, "type_text", args{"window": "Save", "name": "Name", "role": "textbox", "text": inside + "/sums.csv", "replace": true, "submit": true})
	d.do(t, "click", args{"ref": ref(t, d.waitFor(t, args{"role": "button", "text": "Use Text CSV"}))})
	d.do(t, "click", args{"ref": ref(t, d.waitFor(t, args{"window": "Export Text File", "name": "OK"}))})
	d.wantFile(t, "sums.csv", "Café,19\nTea,23\nTotal 合計,42\n")
	d.replay(t, nil)
}
