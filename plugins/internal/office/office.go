// Package office runs the office plugins' tools on the documents of a desktop's LibreOffice.
// It picks the windows that a call may mean. The rest is in python/, on LibreOffice's own binding.
package office

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/backend"
	"github.com/deskhost/deskhost/plugins/internal/desk"
)

const (
	dialogPoll = time.Second
	startLimit = 20 * time.Second // for the window of a LibreOffice that is starting
)

// untitled matches the title that a window has until its document is loaded.
var untitled = regexp.MustCompile(`^LibreOffice [\d.]+$`)

// Client calls the tools. It connects to the display and starts Python at its first call.
type Client struct {
	windows desk.Windows
	python  python
}

// New returns a client of this process's desktop.
func New() *Client { return &Client{windows: backend.New().Windows} }

// Target is the argument by which a tool is told its document.
type Target struct {
	Window string `json:"window,omitempty" jsonschema:"id or part of title; default: the topmost document"`
}

// window is a Window of python/call.py.
type window struct {
	ID     uint64 `json:"id"`
	PID    int    `json:"pid"`
	Title  string `json:"title"`
	Dialog string `json:"dialog"`
}

// Call runs a tool on the document that target names. The members of arguments
// other than the target are the keyword arguments of the function in python/tools.py.
func (c *Client) Call(ctx context.Context, tool string, target Target, arguments any) (string, error) {
	var windows []window
	var refusal error
	err := c.windows.Await(ctx, startLimit, func() (bool, error) {
		all, err := c.windows.List()
		windows, refusal = candidates(all, target.Window)
		return refusal == nil || !slices.ContainsFunc(all, isStarting), err
	})
	if err != nil && !errors.Is(err, desk.ErrTimeout) {
		return "", err
	}
	if refusal != nil {
		return "", refusal
	}
	return c.run(ctx, request{Tool: tool, Windows: windows, Arguments: arguments})
}

// CallOnFile runs a tool that needs no open document, but can use a LibreOffice that is running.
func (c *Client) CallOnFile(ctx context.Context, tool string, arguments any) (string, error) {
	all, _ := c.windows.List() // a file can be read without a display
	windows, _ := candidates(all, "")
	return c.run(ctx, request{Tool: tool, Windows: windows, Arguments: arguments})
}

// run gives a call up when LibreOffice opens a dialog in the middle of it, and so waits for an answer.
func (c *Client) run(ctx context.Context, r request) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		for ticks := time.Tick(dialogPoll); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			all, _ := c.windows.List() // without a display there are no dialogs
			for _, w := range r.Windows {
				if dialog := modalDialog(all, w.PID); dialog != "" && w.Dialog == "" {
					cancel(fmt.Errorf("LibreOffice opened the dialog %.100q during the call; answer it, "+
						"after which any edits are taken back, and check any file that was being saved", dialog))
				}
			}
		}
	}()
	return c.python.call(ctx, r)
}

// candidates returns the document window that query names, or without one all of them, topmost first.
// A window is the proof that a LibreOffice is this desktop's, so none is looked for in any other way.
func candidates(all []desk.Window, query string) ([]window, error) {
	documents := slices.DeleteFunc(slices.Clone(all), func(w desk.Window) bool { return !isOffice(w) || !isMain(w) })
	if len(documents) == 0 {
		if i := slices.IndexFunc(all, isOffice); i >= 0 {
			return nil, errors.New("LibreOffice has no document open yet, only " + all[i].String() + "; wait for it, or answer it")
		}
		return nil, errors.New(`no LibreOffice document is open; open one with launch_app, as ["soffice", FILE] or ["soffice", "--writer"]`)
	}
	if query != "" {
		picked, err := desk.Pick(documents, query)
		if err != nil {
			return nil, errors.New("among LibreOffice's documents, " + err.Error())
		}
		documents = []desk.Window{picked}
	}
	var windows []window
	for _, w := range slices.Backward(documents) {
		windows = append(windows, window{uint64(w.ID), w.PID, w.Title, modalDialog(all, w.PID)})
	}
	return windows, nil
}

func isOffice(w desk.Window) bool {
	app := strings.ToLower(w.App)
	return strings.HasPrefix(app, "libreoffice") || app == "soffice"
}

func isStarting(w desk.Window) bool {
	return isOffice(w) && (w.Type == "splash" || untitled.MatchString(w.Title))
}

func isMain(w desk.Window) bool { return w.Type == "normal" && !w.Modal }

// modalDialog returns the title of a process's topmost modal dialog. Its window hardly
// matters: most dialogs stop all of LibreOffice, and may act on any document when they close.
func modalDialog(all []desk.Window, pid int) string {
	for _, w := range slices.Backward(all) {
		if w.PID == pid && w.Modal {
			return cmp.Or(w.Title, w.Ref())
		}
	}
	return ""
}
