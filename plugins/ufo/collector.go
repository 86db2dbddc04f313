package ufo

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/sdk"
)

type collector struct{ selection }

func declareCollector(p *sdk.Plugin) {
	c, readOnly := new(collector), sdk.ReadOnly()
	listing := defaults(args{"remove_empty": true, "refresh_app_windows": true})
	sdk.Tool(p, "get_desktop_app_info", "List the desktop's windows, each with the id that selects it.", c.appInfo, readOnly, listing)
	sdk.Tool(p, "get_desktop_app_target_info", "List the desktop's windows as targets, each with the id that selects it.", c.appTargets, readOnly, listing)
	sdk.Tool(p, "get_app_window_info", "Describe the selected window.", c.windowInfo, readOnly)
	sdk.Tool(p, "get_app_window_controls_info", "List the selected window's controls. Each label is an id for the actions.", c.controlsInfo, readOnly)
	sdk.Tool(p, "get_app_window_controls_target_info", "List the selected window's controls as targets, each with an id for the actions.", c.controlTargets, readOnly)
	sdk.Tool(p, "capture_window_screenshot", "Return a picture of the selected window, as a data URL.", c.windowPicture, readOnly)
	sdk.Tool(p, "capture_desktop_screenshot", "Return a picture of the screen, as a data URL.", desktopPicture, readOnly, defaults(args{"all_screens": true}))
	sdk.Tool(p, "get_ui_tree", "Return the tree of the selected window's elements.", c.tree, readOnly)
	sdk.Tool(p, "add_control_list", "Give ids to controls that were found in a picture, so that the actions can aim at them.", c.addControls)
	c.declare(p)
}

// target is UFO's TargetInfo.
type target struct {
	Kind string  `json:"kind"`
	Name string  `json:"name"`
	ID   string  `json:"id"`
	Type string  `json:"type"`
	Rect *[4]int `json:"rect"`
}

type appArgs struct {
	RemoveEmpty *bool `json:"remove_empty,omitempty" jsonschema:"leave out windows without a title"`
	Refresh     *bool `json:"refresh_app_windows,omitempty" jsonschema:"false returns the last list again"`
}

func (c *collector) appTargets(ctx context.Context, in appArgs) (targets []target, err error) {
	c.mu.Lock()
	windows := c.windows
	c.mu.Unlock()
	if trueUnlessDenied(in.Refresh) || len(windows) == 0 {
		if windows, err = listWindows(ctx); err != nil {
			return nil, err
		}
		windows = slices.DeleteFunc(windows, func(w window) bool { return w.Title == "" && trueUnlessDenied(in.RemoveEmpty) })
		c.mu.Lock()
		c.windows = windows
		c.mu.Unlock()
	}
	for i, w := range windows {
		targets = append(targets, target{Kind: "window", Name: w.Title, ID: strconv.Itoa(i + 1), Type: "Window"})
	}
	return targets, nil
}

func (c *collector) appInfo(ctx context.Context, in appArgs) (list []args, err error) {
	targets, err := c.appTargets(ctx, in)
	for _, t := range targets {
		list = append(list, args{"id": t.ID, "name": t.Name, "type": t.Type, "kind": t.Kind})
	}
	return list, err
}

type fieldArgs struct {
	Fields []string `json:"field_list" jsonschema:"such as control_text, control_type and control_rect; empty for all"`
}

func (c *collector) windowInfo(ctx context.Context, in fieldArgs) (args, error) {
	w, err := c.window(ctx)
	if err != nil {
		return nil, err
	}
	bounds, err := pictured(ctx, w)
	return control{Name: w.Title, Type: "Window", Class: w.App, Rect: corners(bounds)}.info(in.Fields), err
}

// listControls gives out new ids, from "1" on. While a modal dialog is open, they go to its controls alone.
func (c *collector) listControls(ctx context.Context) (controls []control, err error) {
	w, err := c.window(ctx)
	if err != nil {
		return nil, err
	}
	trees, err := readTrees(ctx, w)
	if err != nil {
		return nil, err
	}
	if len(trees) > 1 {
		trees = trees[:len(trees)-1]
	}
	for _, tree := range trees {
		controls = tree.controls(controls)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.controls = map[string]control{}
	for i, found := range controls {
		c.controls[strconv.Itoa(i+1)] = found
	}
	return controls, nil
}

func (c *collector) controlsInfo(ctx context.Context, in fieldArgs) (list []args, err error) {
	controls, err := c.listControls(ctx)
	for i, found := range controls {
		info := found.info(in.Fields)
		info["label"] = strconv.Itoa(i + 1)
		list = append(list, info)
	}
	return list, err
}

func (c *collector) controlTargets(ctx context.Context, _ fieldArgs) (targets []target, err error) {
	controls, err := c.listControls(ctx)
	for i, found := range controls {
		targets = append(targets, target{Kind: "control", Name: found.Name, ID: strconv.Itoa(i + 1), Type: found.Type, Rect: &found.Rect})
	}
	return targets, err
}

func (c *collector) windowPicture(ctx context.Context, _ struct{}) (string, error) {
	w, err := c.window(ctx)
	if err != nil {
		return "", err
	}
	return dataURL(screenshot(ctx, args{"window": w.ID}))
}

type desktopArgs struct {
	AllScreens *bool `json:"all_screens,omitempty" jsonschema:"ignored: a desktop has one screen"`
}

func desktopPicture(ctx context.Context, _ desktopArgs) (string, error) {
	return dataURL(screenshot(ctx, args{}))
}

func dataURL(picture sdk.Image, err error) (string, error) {
	return "data:" + picture.MIME + ";base64," + base64.StdEncoding.EncodeToString(picture.Data), err
}

func (c *collector) tree(ctx context.Context, _ struct{}) (treeNode, error) {
	w, err := c.window(ctx)
	if err != nil {
		return treeNode{}, err
	}
	trees, err := readTrees(ctx, w)
	if err != nil || len(trees) == 0 {
		return treeNode{}, cmp.Or(err, errors.New("the window has no tree"))
	}
	// On Windows a dialog is a child of the window that it blocks.
	dialogs, root := trees[:len(trees)-1], trees[len(trees)-1]
	root.Children = slices.Concat(dialogs, root.Children)
	bounds, err := pictured(ctx, w)
	return uiTree(root, bounds), err
}

type addArgs struct {
	Controls []map[string]any `json:"control_list" jsonschema:"each with rect (left, top, right, bottom on the screen), and optionally id, name and type"`
}

func (c *collector) addControls(ctx context.Context, in addArgs) (string, error) {
	if _, err := c.window(ctx); err != nil {
		return "", err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	controls, last := map[string]control{}, 0
	maps.Copy(controls, c.controls)
	for id := range controls {
		number, _ := strconv.Atoi(id)
		last = max(last, number)
	}
	var ids []string
	for i, item := range in.Controls {
		var given struct {
			ID, Name, Type string
			Rect           []float64
		}
		raw, _ := json.Marshal(item) // it was read from JSON
		if json.Unmarshal(raw, &given) != nil || len(given.Rect) != 4 {
			return "", fmt.Errorf("nothing was added: control %d needs a rect of four numbers, and its id, name and type must be strings", i+1)
		}
		given.ID = cmp.Or(given.ID, strconv.Itoa(last+1))
		number, _ := strconv.Atoi(given.ID)
		last = max(last, number)
		r := given.Rect
		controls[given.ID] = control{Name: given.Name, Type: cmp.Or(given.Type, "Button"), Rect: [4]int{int(r[0]), int(r[1]), int(r[2]), int(r[3])}}
		ids = append(ids, given.ID)
	}
	c.controls = controls
	return fmt.Sprintf("Added %d controls, with the ids: %s", len(ids), strings.Join(ids, ", ")), nil
}
