package forms

import (
	"strings"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

func TestTaskSaveAParagraphThroughMousepadsDialog(t *testing.T) {
	t.Parallel()
	const (
		first  = "Zoë paid 12 € at the café by the Ångström lab; ÉéÄä, Привет.\n\t日本語と中文, 한국어 👩‍💻🇳🇴\n"
		second = "And as keys: --help $HOME {x} naïve 東京 🙂\n"
	)
	d := start(t, "none")
	d.launch(t, "mousepad")
	d.do(t, "type_text", args{"role": "textbox", "text": first}, "; verified")
	d.do(t, "type_text", args{"text": second, "method": "keys"}, "; verified")
	d.do(t, "press_keys", args{"keys": "ctrl+s"})
	d.waitFor(t, args{"window": "Save As", "role": "textbox", "name": "Name"})
	d.do(t, "type_text", args{"window": "Save As", "role": "textbox", "name": "Name", "text": inside + "/résumé 日本.txt", "replace": true}, "; verified")
	d.do(t, "click", args{"window": "Save As", "role": "button", "name": "Save"})
	d.wantFile(t, "résumé 日本.txt", first+second)
	d.replay(t, nil)
}

func TestTaskFillInAZenityFormByItsLabels(t *testing.T) {
	t.Parallel()
	d := start(t, "none")
	d.launch(t, "sh", "-c", `exec zenity --forms --title=Order --add-entry="First name" --add-entry="Last name" --add-password=PIN \
		--add-combo=Size --combo-values="Small|Large" >`+inside+"/order")
	send := ref(t, d.waitFor(t, args{"name": "OK"}))
	d.do(t, "type_text", args{"name": "Last name", "text": "Ångström 日本語"})
	d.do(t, "set_value", args{"name": "First name", "value": "Zoë"})
	d.do(t, "set_value", args{"name": "Size", "value": "Large"})
	replies := d.do(t, "type_text", args{"name": "PIN", "text": "hunter2"}) + d.do(t, "ui_detection", nil) + d.do(t, "read_text", nil)
	hosttest.Contains(t, replies, `textbox "First name"`, `value="Zoë"`, "password filled")
	if strings.Contains(replies+d.host.Log(), "hunter2") {
		t.Error("a reply or the log holds the password")
	}
	d.do(t, "click", args{"ref": send})
	d.wantFile(t, "order", "Zoë|Ångström 日本語|hunter2|Large\n")
	d.waitFor(t, args{"window": "Order", "gone": true})
	d.Fail(t, "click", args{"ref": send}, "stale")
	d.replay(t, nil, "--set", "PIN=hunter2")
}

func TestTaskComputeInGalculator(t *testing.T) {
	t.Parallel()
	d := start(t, "none")
	d.launch(t, "galculator")
	d.waitFor(t, args{"name": "7", "role": "button"})
	for _, key := range []string{"1", "2", "*", "3", "4", "="} {
		d.do(t, "click", args{"name": key, "role": "button"})
	}
	d.waitFor(t, args{"text": "408"})

	// Another program takes the result from the calculator's clipboard.
	d.do(t, "select_menu", args{"path": []string{"Edit", "Copy Display Value"}})
	poll.Until(t, "the result to be copied", func() bool { return d.do(t, "get_clipboard", nil) == "408" })
	d.launch(t, "sh", "-c", "xclip -o -selection clipboard >"+inside+"/result; exec zenity --info")
	d.wantFile(t, "result", "408")
	d.replay(t, nil)
}
