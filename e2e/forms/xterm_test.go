package forms

import "testing"

func TestTaskRunACommandWithNonASCIITextInXterm(t *testing.T) {
	t.Parallel()
	const text = "café Ångström Привет 日本語 👩‍💻 $HOME {x}"
	d := start(t, "none")
	d.launch(t, "xterm", "-e", "bash", "--norc")
	d.do(t, "set_clipboard", args{"text": "kept"})
	d.do(t, "type_text", args{"text": "cd " + inside + "\nprintf '%s\\n' '" + text + "' > 'Grüße.txt'", "submit": true}, "not verified")
	d.wantFile(t, "Grüße.txt", text+"\n")
	d.do(t, "get_clipboard", nil, "kept")
	d.replay(t, nil)
}
