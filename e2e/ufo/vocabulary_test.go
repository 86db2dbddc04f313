package ufo_test

import (
	"encoding/json"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
)

// The steps share a desktop, and a failure in the device's protocol ends them all.
func TestUFOsOwnToolsWorkAfterAnImport(t *testing.T) {
	a := startAgents(t)
	if got := a.device.Registration.Metadata["platform"]; got != "windows" {
		t.Errorf("it registered as %v", got)
	}
	editText(t, a)
	replayEditing(t, a)
	editSheet(t, a)
	editDocument(t, a)
	editSlides(t, a)
	readPDFs(t, a)
}

func editText(t *testing.T, a *agents) {
	a.write(t, "my note.txt", "old")
	a.as = object{"agent_name": "AppAgent"}
	a.refuse(t, "click_input", object{"id": "1", "name": ""}, "no window is selected")
	a.open(t, `notepad.exe "/mnt/work/my note.txt"`, "my note", "mousepad")

	var offered []string
	for _, tool := range result[[]object](t, a, "action", "list_tools", object{"tool_type": "action"}) {
		offered = append(offered, tool["tool_name"].(string))
	}
	if !slices.Contains(offered, "click_input") || slices.Contains(offered, "click") {
		t.Errorf("the agent is offered %v", offered)
	}

	window := result[map[string][]int](t, a, "data_collection", "get_app_window_info", object{"field_list": []string{"control_rect"}})["control_rect"]
	frame := image.Rect(window[0], window[1], window[2], window[3])
	if picture, screen := a.pictureSize(t, "capture_window_screenshot"), a.pictureSize(t, "capture_desktop_screenshot"); picture != frame.Size() || screen.X <= picture.X {
		t.Errorf("the window is at %v, its picture has the size %v, and the screen's %v", frame, picture, screen)
	}
	tree, _ := json.Marshal(result[object](t, a, "data_collection", "get_ui_tree", nil))
	Contains(t, string(tree), `"id":"node_0"`, `"control_type":"MenuBar"`, `"relative_rectangle":{"bottom":1,"left":0,"right":1,"top":0}`)
	Contains(t, fmt.Sprint(result[[]object](t, a, "data_collection", "get_desktop_app_info", nil)), "id:1 kind:window")
	Contains(t, fmt.Sprint(result[[]object](t, a, "data_collection", "get_app_window_controls_info", object{"field_list": []string{"control_text"}})),
		"map[control_text:File label:1]")

	editor := a.control(t, "Edit", "")
	a.act("set_edit_text", editor.with(object{"text": "Zoë {1+1}", "clear_current_text": true}))
	a.act("keyboard_input", editor.with(object{"keys": "{ENTER}a b{LEFT 2}{VK_BACK}^{VK_CONTROL}s"}))
	a.wantFile(t, "my note.txt", "Zoë {1+1}\n^ b")
	if got := a.act("texts", editor.with(object{})); got != "Zoë {1+1}\n^ b" {
		t.Errorf("texts returned %q", got)
	}
	Contains(t, a.act("wheel_mouse_input", object{"id": editor.ID, "name": "other", "wheel_dist": -2}), "Warning", "down by 2")
	a.refuse(t, "click_input", object{"id": "999", "name": ""}, "no control has the id")

	// Dragging from after the text to its start selects all of it.
	fraction := func(x, y int) (float64, float64) {
		return float64(x-frame.Min.X) / float64(frame.Dx()), float64(y-frame.Min.Y) / float64(frame.Dy())
	}
	x, y := fraction(editor.Rect[0]+1, editor.Rect[1]+4)
	a.act("drag_on_coordinates", object{"start_x": 0.8, "start_y": 0.8, "end_x": x, "end_y": y, "key_hold": nil})
	a.act("keyboard_input", object{"id": "", "name": "", "keys": "new", "control_focus": false})
	file := a.control(t, "MenuItem", "File")
	x, y = fraction((file.Rect[0]+file.Rect[2])/2, (file.Rect[1]+file.Rect[3])/2)
	a.act("click_on_coordinates", object{"x": x, "y": y})
	save := a.control(t, "MenuItem", "Save")
	Contains(t, result[string](t, a, "data_collection", "add_control_list", object{"control_list": []object{{"id": "200", "kind": "control", "name": "seen", "rect": save.Rect}}}), "200")
	a.act("click_input", object{"id": "200", "name": "seen"})
	a.wantFile(t, "my note.txt", "new")

	// The file dialog is larger than its window, and must be seen whole.
	a.act("keyboard_input", object{"id": "", "name": "", "keys": "{VK_CONTROL}{VK_SHIFT}s", "control_focus": false})
	name := a.control(t, "Edit", "Name")
	if dialog := a.pictureSize(t, "capture_window_screenshot"); dialog.X <= frame.Dx() {
		t.Errorf("the picture has the size %v, with the window at %v", dialog, frame)
	}
	a.act("set_edit_text", name.with(object{"text": "copy.txt", "clear_current_text": true}))
	a.act("click_input", a.control(t, "Button", "Save").with(object{}))
	a.wantFile(t, "copy.txt", "new")

	Contains(t, a.act("summary", object{"text": "saved"})+a.act("wait", object{"seconds": 0.01}), "saved", "0.01")
}

// replayEditing checks that a recording holds what the ids meant, since no replay has them.
func replayEditing(t *testing.T, a *agents) {
	var recordings []struct{ ID string }
	if err := json.Unmarshal([]byte(a.host.Run(t, "recording", "list", "--json")), &recordings); err != nil {
		t.Fatal(err)
	}
	commands := a.host.Run(t, "recording", "export", recordings[0].ID, "--format", "commands")
	if Contains(t, commands, "type_text", "press_keys"); strings.Contains(commands, "set_edit_text") || strings.Contains(commands, `"ref"`) {
		t.Errorf("these cannot be replayed:\n%s", commands)
	}
}

func editSheet(t *testing.T, a *agents) {
	a.open(t, "excel", "Calc", "EXCEL.EXE")
	if got := a.act("table2markdown", object{"sheet_name": 1}); got != "Empty sheet" {
		t.Errorf("a new sheet is %q", got)
	}
	table := [][]any{{"Count", "Item", "Total"}, {3, "007", "=A2*2.5"}, {nil, "a|b", 1}}
	a.act("insert_excel_table", object{"table": table, "sheet_name": "Sheet1", "start_row": 1, "start_col": 1})
	a.act("reorder_columns", object{"sheet_name": "Sheet1", "desired_order": []string{"Item", "Count"}})
	block := object{"sheet_name": "Sheet1", "start_row": 2, "start_col": 1, "end_row": -1, "end_col": -1}
	if got := string(result[json.RawMessage](t, a, "action", "get_range_values", block)); got != `[["007",3,7.5],["a|b",null,1]]` {
		t.Errorf("the values are %s", got)
	}
	if got := a.act("table2markdown", object{"sheet_name": "Sheet1"}); got != "| Item | Count | Total |\n|---|---|---|\n| 007 | 3 | 7.5 |\n| a\\|b |  | 1 |" {
		t.Errorf("the table is\n%s", got)
	}
	Contains(t, a.act("select_table_range", block), "A2:C3")
	a.refuse(t, "table2markdown", object{"sheet_name": "Shee"}, "there is no sheet")
	a.act("save_as", object{"file_dir": "/mnt/work", "file_name": "order, modified", "file_ext": ".xlsx"})
	Contains(t, a.part(t, "order, modified.xlsx", "xl/worksheets/sheet1.xml"), "B2*2.5")
	a.act("save_as", nil)
	a.wantFile(t, "order, modified.csv", "Item,Count,Total\n007,3,7.5\na|b,,1\n")
}

func editDocument(t *testing.T, a *agents) {
	a.write(t, "letter.rtf", `{\rtf1 First\par\par Second\par\par Third word\par}`)
	a.open(t, "start winword /mnt/work/letter.rtf", "letter", "WINWORD.EXE")
	Contains(t, a.act("select_paragraph", object{"start_index": 2, "end_index": 2}), `"Second"`)
	a.act("set_font", object{"font_size": 31, "font_name": nil})
	a.act("select_text", object{"text": "word"})
	a.act("set_font", object{"font_name": "DejaVu Sans Mono"})
	a.refuse(t, "select_text", object{"text": "absent"}, "is not in the document")
	a.refuse(t, "select_paragraph", object{"start_index": 4, "end_index": -1}, "3 with text")
	a.act("insert_table", object{"rows": 2, "columns": 3})
	Contains(t, a.act("select_table", object{"number": 1}), "A1:C2")
	a.act("save_as", object{"file_ext": "docx"})
	text := a.part(t, "letter.docx", "word/document.xml")
	for run := range strings.SplitSeq(text, "<w:r>") {
		run, _, _ = strings.Cut(run, "</w:r>")
		if strings.Contains(run, "<w:t") && !strings.Contains(run, "<w:p>") &&
			(strings.Contains(run, `w:sz w:val="62"`) != strings.Contains(run, ">Second<") || strings.Contains(run, "Sans Mono") != strings.Contains(run, ">word<")) {
			t.Errorf("this run has the wrong font: %s", run)
		}
	}
	if Contains(t, text, ">Second<", ">word<"); strings.Count(text, "<w:tc>") != 6 {
		t.Errorf("the table has %d cells", strings.Count(text, "<w:tc>"))
	}
	a.act("save_as", nil)
}

func editSlides(t *testing.T, a *agents) {
	a.open(t, "powerpnt", "Impress", "POWERPNT.EXE")
	a.act("edit_document", object{"edits": []object{{"op": "add_slide", "title": "One"}, {"op": "add_slide", "title": "Two"}}})
	a.act("set_background_color", object{"color": "00FF00"})
	a.act("set_background_color", object{"color": "FF8800", "slide_index": []int{2}})
	a.refuse(t, "set_background_color", object{"color": "FF8800", "slide_index": []int{1, 9}}, "No edit was kept")
	a.act("save_as", object{"file_dir": "/mnt/work", "file_name": "talk"})
	Contains(t, strings.ToUpper(a.part(t, "talk.pptx", "ppt/slides/slide1.xml")), "00FF00")
	Contains(t, strings.ToUpper(a.part(t, "talk.pptx", "ppt/slides/slide2.xml")), "FF8800")
	a.act("save_as", object{"file_ext": ".png"})
	a.act("save_as", object{"file_ext": ".png", "current_slide_only": true})
	for _, name := range []string{"talk/Slide1.png", "talk/Slide2.png", "talk.png"} {
		if _, err := os.Stat(filepath.Join(a.dir, name)); err != nil {
			t.Error(err)
		}
	}
}

func readPDFs(t *testing.T, a *agents) {
	a.write(t, "broken.PDF", "not one")
	a.as = object{"agent_name": "AppAgent", "root_name": "explorer.exe", "process_name": strings.Repeat("a long\ttitle é", 50)}
	folder := object{"directory_path": "/mnt/work"}
	if got := a.act("list_pdfs_in_directory", folder); got != "[/mnt/work/broken.PDF /mnt/work/letter.pdf]" {
		t.Errorf("the PDFs are %s", got)
	}
	Contains(t, a.act("extract_pdf_text", object{"pdf_path": "/mnt/work/letter.pdf"}), "--- Page 1 ---\nFirst", "Third word")
	texts := result[map[string]string](t, a, "action", "extract_all_pdfs_text", folder)
	Contains(t, texts["letter.pdf"], "Second")
	Contains(t, texts["broken.PDF"], "Error: ")
	a.refuse(t, "list_pdfs_in_directory", object{"directory_path": "/mnt/none"}, "no such file")
}
