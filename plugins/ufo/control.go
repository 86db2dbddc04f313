package ufo

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
)

// control is something that an agent can name by an id.
type control struct {
	Ref      string `json:"ref"` // empty for a mere rectangle, from add_control_list
	Name     string `json:"name"`
	Type     string `json:"type"`
	Rect     [4]int `json:"rect"`
	Class    string `json:"class"`
	Selected bool   `json:"selected"`
}

// target returns the arguments that aim one of our tools at the control, together with more.
func (c control) target(more args) args {
	target := args{"ref": c.Ref}
	if c.Ref == "" {
		target = args{"x": (c.Rect[0] + c.Rect[2]) / 2, "y": (c.Rect[1] + c.Rect[3]) / 2}
	}
	maps.Copy(target, more)
	return target
}

// info returns the fields that are asked for, or all of them.
func (c control) info(fields []string) args {
	info := args{
		"control_type": c.Type, "control_id": nil, "control_class": c.Class, "control_name": c.Name, "control_rect": c.Rect,
		"control_text": c.Name, "control_title": c.Name, "selected": nil, "source": "",
	}
	if c.Selected {
		info["selected"] = true
	}
	maps.DeleteFunc(info, func(field string, _ any) bool { return len(fields) > 0 && !slices.Contains(fields, field) })
	return info
}

// element is a node of ui_detection's JSON.
type element struct {
	Ref, Role, Name, Value string
	Bounds                 [4]int
	States                 []string
	Children               []element
}

// readTrees returns the trees of the modal dialogs that block a window, and then the window's.
func readTrees(ctx context.Context, w window) ([]element, error) {
	trees, err := observe[struct {
		Windows []element
		Cut     bool
	}](ctx, "ui_detection", args{"window": w.ID, "json": true})
	if trees.Cut {
		return nil, errors.New("the application stopped answering while its controls were read; try again")
	}
	return trees.Windows, err
}

// The control types of UI Automation for our roles. UFO gives ids to the first kind alone.
var (
	labelledTypes = map[string]string{
		"button": "Button", "switch": "Button", "textbox": "Edit", "tab": "TabItem", "document": "Document", "log": "Document",
		"listitem": "ListItem", "option": "ListItem", "treeitem": "TreeItem", "link": "Hyperlink", "combobox": "ComboBox",
		"menuitem": "MenuItem", "menuitemcheckbox": "MenuItem", "menuitemradio": "MenuItem", "radio": "RadioButton",
		"spinbutton": "Spinner", "checkbox": "CheckBox", "group": "Group", "text": "Text", "heading": "Text",
		"cell": "DataItem", "slider": "Slider",
	}
	otherTypes = map[string]string{
		"window": "Window", "dialog": "Window", "img": "Image", "progressbar": "ProgressBar", "meter": "ProgressBar",
		"menubar": "MenuBar", "menu": "Menu", "toolbar": "ToolBar", "status": "StatusBar", "tablist": "Tab", "list": "List",
		"listbox": "List", "table": "Table", "tree": "Tree", "treegrid": "DataGrid", "grid": "Calendar", "row": "DataItem",
		"columnheader": "HeaderItem", "rowheader": "HeaderItem", "tooltip": "ToolTip",
	}
	cellAddress = regexp.MustCompile(`^[A-Z]{1,3}\d+$`)
)

func (e element) control() control {
	c := control{
		Ref: e.Ref, Name: e.Name, Type: cmp.Or(labelledTypes[e.Role], otherTypes[e.Role], "Pane"), Rect: corners(e.Bounds), Class: e.Role,
		Selected: slices.Contains(e.States, "selected") || slices.Contains(e.States, "checked"),
	}
	if e.Role == "cell" {
		c.Name = cmp.Or(e.Name, e.Value)
	}
	return c
}

func (e element) getsAnID() bool {
	isEmptyCell := e.Role == "cell" && e.Value == "" && (e.Name == "" || cellAddress.MatchString(e.Name))
	shows := e.Bounds[2] > 0 && e.Bounds[3] > 0
	return labelledTypes[e.Role] != "" && shows && !isEmptyCell && !slices.Contains(e.States, "disabled")
}

// controls appends those of e and below that get an id, in reading order.
func (e element) controls(list []control) []control {
	if e.getsAnID() {
		list = append(list, e.control())
	}
	for _, child := range e.Children {
		list = child.controls(list)
	}
	return list
}
