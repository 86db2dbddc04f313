package forms

import (
	"regexp"
	"testing"
)

const paragraph = "Grüße, Привет, 日本語 👩‍💻\n--help $HOME {x}"

func TestTaskEditAndSaveInQt(t *testing.T) {
	t.Parallel()
	d := start(t, "none")
	d.write(t, "draft.txt", "First line\n")
	d.launch(t, "featherpad", inside+"/draft.txt")
	editor := ref(t, d.waitFor(t, args{"role": "textbox", "text": "First line"}))
	d.do(t, "click", args{"ref": editor})
	d.do(t, "press_keys", args{"keys": "ctrl+End"})
	d.do(t, "type_text", args{"text": paragraph}, "; verified")
	d.do(t, "select_menu", args{"path": []string{"File", "Save As"}})
	d.waitFor(t, args{"name": "File name", "role": "textbox"})
	d.do(t, "type_text", args{"name": "File name", "text": inside + "/final é.txt", "replace": true, "submit": true})
	d.wantFile(t, "final é.txt", "First line\n"+paragraph+"\n")
	d.replay(t, nil)
}

func TestTaskEditAndSaveInGTK4(t *testing.T) {
	t.Parallel()
	d := start(t, "none")
	d.write(t, "draft.txt", "Old text\n")
	d.launch(t, "gnome-text-editor", inside+"/draft.txt")
	editor := ref(t, d.waitFor(t, args{"role": "textbox", "text": "Old text"}))
	d.do(t, "manage_window", args{"window": "draft.txt", "op": "move", "bounds": []int{430, 90}})
	d.do(t, "type_text", args{"ref": editor, "text": paragraph, "replace": true}, "; verified")
	menu := regexp.MustCompile(`button "(.*Menu)"`).FindStringSubmatch(d.do(t, "ui_detection", nil, `Menu"`))[1] // its name depends on the version
	d.do(t, "select_menu", args{"path": []string{menu, "Save As"}})
	d.waitFor(t, args{"window": "Save a", "name": "Name", "role": "textbox"})
	d.do(t, "set_value", args{"window": "Save a", "name": "Name", "role": "textbox", "value": inside + "/final.txt"})
	d.do(t, "click", args{"window": "Save a", "name": "Save"})
	d.wantFile(t, "final.txt", paragraph+"\n")
	d.replay(t, nil)
}
