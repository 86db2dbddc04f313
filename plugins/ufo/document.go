package ufo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/deskhost/deskhost/sdk"
)

// document is the id of the window that a LibreOffice document is in.
type document string

// findDocument returns the document of the program with that root whose title is the
// caller's process, which is how UFO names the selected window; or else the topmost one.
func findDocument(ctx context.Context, root string) (document, error) {
	windows, err := listWindows(ctx)
	if err != nil {
		return "", err
	}
	windows = slices.DeleteFunc(windows, func(w window) bool { return w.root() != root || w.Modal })
	if len(windows) == 0 {
		return "", fmt.Errorf("no such document is open; start %s with run_shell", strings.ToLower(strings.TrimSuffix(root, ".EXE")))
	}
	at := slices.IndexFunc(windows, func(w window) bool { return w.Title == sdk.CallerOf(ctx).Process })
	return document(windows[max(at, 0)].ID), nil
}

// documentTool declares a tool that works on the document of the program with that root.
func documentTool[In, Out any](p *sdk.Plugin, root, name, description string, handler func(context.Context, document, In) (Out, error), options ...sdk.ToolOption) {
	sdk.Tool(p, name, description, func(ctx context.Context, in In) (out Out, err error) {
		d, err := findDocument(ctx, root)
		if err != nil {
			return out, err
		}
		return handler(ctx, d, in)
	}, options...)
}

func (d document) act(ctx context.Context, tool string, arguments args) (string, error) {
	arguments["window"] = d
	result, err := call(ctx, "action::"+tool, arguments)
	return result.Text, err
}

func (d document) edit(ctx context.Context, edits ...args) (string, error) {
	return d.act(ctx, "edit_document", args{"edits": edits})
}

// lines returns the whole of read_document's listing.
func (d document) lines(ctx context.Context) ([]string, error) {
	return readDocument(ctx, args{"window": d})
}

var morePages = regexp.MustCompile(`^\[more \w+ follow; pass offset (\d+)\]$`)

// readDocument returns the lines of every page of read_document, without each page's heading.
func readDocument(ctx context.Context, which args) (all []string, err error) {
	for arguments := maps.Clone(which); ; {
		result, err := call(ctx, "data_collection::read_document", arguments)
		if err != nil {
			return nil, err
		}
		lines := strings.Split(result.Text, "\n")
		more := morePages.FindStringSubmatch(lines[len(lines)-1])
		if more == nil {
			return append(all, lines[1:]...), nil
		}
		all = append(all, lines[1:len(lines)-1]...)
		arguments["offset"], _ = strconv.Atoi(more[1])
	}
}

const jsonString = `("(?:[^"\\]|\\.)*")`

func unquote(quoted string) (text string) {
	_ = json.Unmarshal([]byte(quoted), &text) // it has matched jsonString
	return text
}

var heading = regexp.MustCompile(`^\w+ document ` + jsonString + `\.*, (.*?)(?:, modified)?(?:, read-only)?(?:\n|$)`)

type saveArgs struct {
	Dir       string `json:"file_dir,omitempty" jsonschema:"default: the document's own directory"`
	Name      string `json:"file_name,omitempty" jsonschema:"without the extension; default: the document's own name"`
	Extension string `json:"file_ext,omitempty" jsonschema:"it gives the format, as .pdf"`
}

// path fills in what is left out. A document that was never saved goes to the home directory, under its title.
func (in saveArgs) path(ctx context.Context, d document, usualExtension string) (string, error) {
	result, err := call(ctx, "data_collection::read_document", args{"window": d, "limit": 1})
	if err != nil {
		return "", err
	}
	facts := heading.FindStringSubmatch(result.Text)
	if facts == nil {
		return "", fmt.Errorf("read_document does not say where the document is: %.100q", result.Text)
	}
	dir, name := "~", unquote(facts[1])
	if own := facts[2]; filepath.IsAbs(own) {
		dir, name = filepath.Dir(own), strings.TrimSuffix(filepath.Base(own), filepath.Ext(own))
	}
	extension := "." + strings.TrimPrefix(cmp.Or(in.Extension, usualExtension), ".")
	return filepath.Join(cmp.Or(in.Dir, dir), cmp.Or(in.Name, name)+extension), nil
}

// saveAs returns the handler of save_as.
func saveAs(usualExtension string) func(context.Context, document, saveArgs) (string, error) {
	return func(ctx context.Context, d document, in saveArgs) (string, error) {
		path, err := in.path(ctx, d, usualExtension)
		if err != nil {
			return "", err
		}
		return d.act(ctx, "save_document", args{"path": path})
	}
}

func saveDefaults() sdk.ToolOption {
	return defaults(args{"file_dir": "", "file_name": "", "file_ext": ""})
}
