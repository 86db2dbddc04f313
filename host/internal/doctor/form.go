package doctor

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/draw"
	_ "image/png" // of a screenshot
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/desktop"
	"github.com/deskhost/deskhost/host/internal/plugin/native"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/internal/form"
)

const (
	// recordWait is how long the form gets to say that something has reached it.
	recordWait = 5 * time.Second
	formText   = "Zoë 東京 🙂"
)

// formTitle tells the form of one process from any other.
func formTitle(pid int) string { return fmt.Sprintf("Deskhost doctor (%d)", pid) }

func formEntry(name, value string) string { return name + "=" + value }

type arguments = map[string]any

// A trial operates the doctor's own form with the bundled plugins. What counts is what the form says has happened.
type trial struct {
	plugins map[string]*native.Conn
	entries chan string
	title   string       // of the form
	log     hclog.Logger // shows why a plugin has crashed
}

// checkForm serves Windows, where no two desktops are alike and we bring none of our own.
func checkForm(ctx context.Context, r *report, d desktop.Desktop) {
	t := &trial{plugins: map[string]*native.Conn{}, entries: make(chan string, 256)}
	t.log = hclog.New(&hclog.LoggerOptions{Level: hclog.Error, DisableTime: true})
	end, err := t.begin(ctx, d)
	defer end()
	if !r.check("form", "the bundled plugins started, and see the form", err) {
		return
	}
	r.check("screenshot", "it shows something", t.screenshot(ctx))
	r.check("tree", "the form's controls are listed", t.lists(ctx, `textbox "Name"`, `combobox "Colour"`, `checkbox "Agree"`, `button "Press"`))
	_, err = t.act(ctx, "click", arguments{"name": "Press"}, "Press", "0")
	r.check("click", "a button was pressed by its name", err)
	said, err := t.act(ctx, "type_text", arguments{"name": "Name", "text": formText, "method": "keys"}, "Name", formText)
	if r.check("typing", "accents, CJK and emoji arrived as keys", err) {
		r.check("read-back", "the text was verified", verified(said))
	}
	_, errBox := t.act(ctx, "set_value", arguments{"name": "Agree", "value": "true"}, "Agree", "1")
	_, errList := t.act(ctx, "set_value", arguments{"name": "Colour", "value": "Green"}, "Colour", "Green")
	r.check("values", "a check box and a drop-down were set", errors.Join(errBox, errList))
	t.checkAutomation(ctx, r)
	_, err = t.act(ctx, "select_menu", arguments{"path": []string{"Check", "Menu item"}}, "Check", "Menu item")
	r.advise("menus", "an item was chosen", "use press_keys for menus", err)
}

func (t *trial) checkAutomation(ctx context.Context, r *report) {
	_, err := t.act(ctx, "click", arguments{"name": form.DrawnButton}, form.DrawnButton, "clicked")
	var said string
	if err == nil {
		said, err = t.act(ctx, "type_text", arguments{"name": form.DrawnField, "text": formText}, form.DrawnField, formText)
	}
	if !r.check("UI Automation", "its elements were found, clicked and typed into", err) {
		return
	}
	if err = verified(said); err == nil {
		_, err = t.act(ctx, "set_value", arguments{"name": form.DrawnBox, "value": "true"}, form.DrawnBox, "true")
	}
	r.advise("UI Automation values", "a text and a check box were read back", "only classic controls can be read back", err)
}

func verified(said string) error {
	if first, _, _ := strings.Cut(said, "\n"); !strings.Contains(first, "verified by reading it back") {
		return errors.New(first)
	}
	return nil
}

// begin starts the plugins and the form. Call end even if it fails.
func (t *trial) begin(ctx context.Context, d desktop.Desktop) (end func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, scriptTimeout)
	defer cancel()
	var window process.Process
	end = func() {
		for _, conn := range t.plugins {
			_ = conn.Close()
		}
		if window != nil {
			window.Kill()
		}
	}
	for _, name := range []string{"screenshot", "uicollector", "guiexec"} {
		conn, err := native.Start(ctx, d, process.Command{Source: process.Self, Args: []string{"plugin", "serve", name}}, native.Options{Log: t.log.Named(name)})
		if err != nil {
			return end, fmt.Errorf("plugin %s: %w", name, err)
		}
		t.plugins[name] = conn
	}
	if window, err = d.Start(ctx, process.Command{Source: process.Self, Args: []string{"desktop", "form"}}); err != nil {
		return end, err
	}
	t.title = formTitle(window.Pid())
	_ = window.Stderr().Close()
	go func() {
		for lines := bufio.NewScanner(window.Stdout()); lines.Scan(); {
			select {
			case t.entries <- lines.Text():
			default: // someone is typing into the form
			}
		}
	}()
	_, err = t.call(ctx, "uicollector", "wait_for", arguments{"window": t.title, "timeout_ms": 30_000})
	return end, err
}

func (t *trial) call(ctx context.Context, plugin, name string, in arguments) (*tool.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, scriptTimeout)
	defer cancel()
	encoded, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	result, err := t.plugins[plugin].Call(ctx, ctx.Done(), tool.Call{Name: name, Arguments: encoded})
	if err == nil && result.IsError {
		err = errors.New(textOf(result))
	}
	return result, err
}

func textOf(result *tool.Result) (text string) {
	for _, block := range result.Content {
		text += block.Text
	}
	return text
}

func (t *trial) screenshot(ctx context.Context) error {
	result, err := t.call(ctx, "screenshot", "screenshot", arguments{"window": t.title, "format": "png"})
	if err != nil {
		return err
	}
	for _, block := range result.Content {
		if block.Image == nil {
			continue
		}
		picture, _, err := image.Decode(bytes.NewReader(block.Image.Data))
		if err != nil {
			return err
		}
		flat := image.NewRGBA(picture.Bounds())
		draw.Draw(flat, flat.Rect, picture, flat.Rect.Min, draw.Src)
		if !bytes.Equal(flat.Pix[4:], flat.Pix[:len(flat.Pix)-4]) {
			return nil
		}
	}
	return errors.New("it is all one colour; the desktop may be locked, or its remote session minimized")
}

func (t *trial) lists(ctx context.Context, lines ...string) error {
	result, err := t.call(ctx, "uicollector", "ui_detection", arguments{"window": t.title})
	if err != nil {
		return err
	}
	for _, line := range lines {
		if tree := textOf(result); !strings.Contains(tree, line) {
			return fmt.Errorf("it lacks %s:\n%s", line, tree)
		}
	}
	return nil
}

// act calls an action on the form, and waits for the form to record a value under a name.
func (t *trial) act(ctx context.Context, action string, in arguments, name, value string) (said string, err error) {
	in["window"] = t.title
	result, err := t.call(ctx, "guiexec", action, in)
	if err != nil {
		return "", err
	}
	last := "nothing"
	for timeout := time.After(recordWait); last != formEntry(name, value); {
		select {
		case last = <-t.entries:
		case <-timeout:
			return "", fmt.Errorf("%s reported success, but the form recorded %s in place of %s", action, last, formEntry(name, value))
		}
	}
	return textOf(result), nil
}
