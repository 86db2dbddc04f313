package guiexec_test

import (
	"strings"
	"testing"

	"github.com/deskhost/deskhost/plugins/guiexec"
	"github.com/deskhost/deskhost/sdk/sdktest"
)

func TestDefinitionsAreSmall(t *testing.T) {
	size := 0
	definitions := guiexec.New().ToolDefinitions()
	for _, d := range definitions {
		size += len(d)
	}
	t.Log(size, "bytes")
	if len(definitions) != 13 || size > 8500 {
		t.Errorf("%d tools take %d bytes", len(definitions), size)
	}
}

func TestBadArgumentsAreRefusedWithoutADisplay(t *testing.T) {
	t.Setenv("DISPLAY", "")
	d := desk{client: sdktest.Start(t, guiexec.New(), sdktest.Config(args{"allow": []string{"xterm"}}))}
	d.refuse(t, "press_keys", args{"keys": "enter Retrun"}, `"Return"`, "nothing was pressed")
	d.refuse(t, "click", args{"x": 1, "y": 1, "modifiers": []string{"Enter"}}, "not a modifier")
	d.refuse(t, "type_text", args{"text": strings.Repeat("é", 50_001)}, "50000 at most")
	d.refuse(t, "type_text", args{"text": "a\x00"}, "U+0000")
	d.refuse(t, "type_text", args{"text": ""}, "empty")
	d.refuse(t, "set_value", args{"value": "1"}, "give a target")
	d.refuse(t, "select_menu", args{"path": []string{}}, "path is empty")
	d.refuse(t, "scroll", args{}, "direction")
	d.refuse(t, "drag", args{"x": 1, "y": 1, "to_x": 5}, "to_x and to_y")
	d.refuse(t, "manage_window", args{"op": "move"}, "needs bounds")
	d.refuse(t, "launch_app", args{"command": []string{}}, "empty")
	d.refuse(t, "launch_app", args{"command": []string{"sh", "-c", "xterm"}}, "not allowed")
}
