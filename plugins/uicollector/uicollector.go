// Package uicollector is the bundled plugin that reads a desktop's windows, elements and text.
package uicollector

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/deskhost/deskhost/internal/version"
	"github.com/deskhost/deskhost/plugins/internal/backend"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/inspect"
	"github.com/deskhost/deskhost/plugins/internal/ui"
	"github.com/deskhost/deskhost/sdk"
)

const (
	maxTreeBytes   = 80000 // clients refuse a text much longer
	defaultTimeout = 10 * time.Second
	maxTimeout     = 10 * time.Minute
)

type collector struct {
	*desk.Backend
	reader *inspect.Reader
}

// New builds the plugin. It connects to the display on its first call.
func New() *sdk.Plugin {
	b := backend.New()
	c := &collector{Backend: b, reader: &inspect.Reader{Backend: b}}
	p := sdk.New("uicollector", version.Number)
	sdk.Tool(p, "list_windows", "List the open windows, topmost first.", c.listWindows, sdk.ReadOnly())
	sdk.Tool(p, "ui_detection",
		"List a window's visible elements with role, name, ref, value and state. Cheaper and more exact than a screenshot. "+
			"A ref works in other tools for as long as its element exists.",
		c.detect, sdk.ReadOnly(), sdk.Range("max_bytes", 200, maxTreeBytes))
	sdk.Tool(p, "read_text", "Read the whole text of an element, or of a window, with what is scrolled out of view.",
		c.readText, sdk.ReadOnly(), sdk.Range("offset", 0, 1e9), sdk.Range("limit", 1, maxCharacters))
	sdk.Tool(p, "wait_for", "Wait until an element, text or window appears, or is gone. Looks in all windows unless given one.",
		c.waitFor, sdk.ReadOnly(), sdk.Range("timeout_ms", 0, float64(maxTimeout.Milliseconds())))
	sdk.Tool(p, "get_clipboard", "Read the clipboard's text.", c.getClipboard, sdk.ReadOnly(), sdk.Range("offset", 0, 1e9))
	return p
}

type window struct {
	ID        string `json:"id"`
	Title     string `json:"title"`
	App       string `json:"app"`
	Bounds    [4]int `json:"bounds"`
	Active    bool   `json:"active"`
	Minimized bool   `json:"minimized,omitempty"`
	Modal     bool   `json:"modal,omitempty"`
}

type windowList struct {
	Windows []window `json:"windows"`
}

func (c *collector) listWindows(context.Context, struct{}) (windowList, error) {
	list := windowList{Windows: []window{}}
	view, err := c.Screen.View()
	if err != nil {
		return list, err
	}
	windows, err := c.Windows.List()
	for _, w := range slices.Backward(windows) {
		list.Windows = append(list.Windows, window{w.Ref(), w.Title, w.App, view.Bounds(w.Bounds), w.Active, w.Minimized, w.Modal})
	}
	return list, err
}

type detectArgs struct {
	Window    string `json:"window,omitempty" jsonschema:"id or part of title; default: the active one"`
	Root      string `json:"root,omitempty" jsonschema:"a ref: only what is in it"`
	Query     string `json:"query,omitempty" jsonschema:"only this role, or names and values with this text"`
	Offscreen bool   `json:"offscreen,omitempty" jsonschema:"add what is scrolled out of view"`
	Bounds    bool   `json:"bounds,omitempty" jsonschema:"add [x,y,w,h]"`
	MaxBytes  int    `json:"max_bytes,omitempty" jsonschema:"default 16000"`
	JSON      bool   `json:"json,omitempty" jsonschema:"for programs"`
}

func (c *collector) detect(ctx context.Context, in detectArgs) (any, error) {
	options := inspect.PrintOptions{Window: in.Window, Root: in.Root, Query: in.Query, Offscreen: in.Offscreen, Bounds: in.Bounds, MaxBytes: in.MaxBytes}
	if in.JSON {
		return c.reader.JSON(ctx, options)
	}
	return c.reader.Print(ctx, options)
}

type readArgs struct {
	ui.Target
	Offset int `json:"offset,omitempty" jsonschema:"characters to skip"`
	Limit  int `json:"limit,omitempty" jsonschema:"default 20000"`
}

func (c *collector) readText(ctx context.Context, in readArgs) (string, error) {
	text, err := c.reader.ReadText(ctx, in.Target)
	if err != nil {
		return "", err
	}
	return page(ctx, text, in.Offset, cmp.Or(in.Limit, defaultCharacters))
}

type waitArgs struct {
	Name      string `json:"name,omitempty" jsonschema:"an element's whole name"`
	Role      string `json:"role,omitempty"`
	Window    string `json:"window,omitempty" jsonschema:"id or part of title"`
	Text      string `json:"text,omitempty" jsonschema:"part of a name or value"`
	Gone      bool   `json:"gone,omitempty"`
	TimeoutMS *int   `json:"timeout_ms,omitempty" jsonschema:"default 10000"`
}

func (c *collector) waitFor(ctx context.Context, in waitArgs) (string, error) {
	timeout := defaultTimeout
	if in.TimeoutMS != nil {
		timeout = time.Duration(*in.TimeoutMS) * time.Millisecond
	}
	return c.reader.Wait(ctx, ui.Condition{Name: in.Name, Role: in.Role, Window: in.Window, Text: in.Text, Gone: in.Gone}, timeout)
}

type clipboardArgs struct {
	Offset int `json:"offset,omitempty" jsonschema:"characters to skip"`
}

func (c *collector) getClipboard(ctx context.Context, in clipboardArgs) (string, error) {
	text, err := c.Clipboard.Text(ctx)
	if err != nil {
		return "", err
	}
	return page(ctx, text, in.Offset, maxCharacters)
}
