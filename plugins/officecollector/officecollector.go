// Package officecollector is the bundled plugin that reads LibreOffice's documents through its API.
package officecollector

import (
	"context"
	"errors"

	"github.com/deskhost/deskhost/internal/version"
	"github.com/deskhost/deskhost/plugins/internal/office"
	"github.com/deskhost/deskhost/sdk"
)

type documentArgs struct {
	office.Target
	Path   string `json:"path,omitempty" jsonschema:"instead: a file that is not open, PDF too"`
	Offset int    `json:"offset,omitempty" jsonschema:"lines, slides, sheets or pages to skip"`
	Limit  int    `json:"limit,omitempty"`
}

type rangeArgs struct {
	office.Target
	Range    string `json:"range,omitempty" jsonschema:"A1:C9, Sheet2.A:A or a sheet; default: the active sheet"`
	Formulas bool   `json:"formulas,omitempty"`
	JSON     bool   `json:"json,omitempty"`
}

// New returns the plugin. It reaches for LibreOffice on its first call.
func New() *sdk.Plugin {
	client := office.New()
	p := sdk.New("officecollector", version.Number)
	sdk.Tool(p, "read_document",
		"Read an open LibreOffice document: numbered paragraphs with styles and tables, slides with notes, or a summary of each sheet.",
		func(ctx context.Context, in documentArgs) (string, error) {
			switch {
			case in.Path == "":
				return client.Call(ctx, "read_document", in.Target, in)
			case in.Window != "":
				return "", errors.New("give window or path, not both")
			}
			return client.CallOnFile(ctx, "read_document", in)
		}, sdk.ReadOnly(), sdk.Range("offset", 0, 1e9), sdk.Range("limit", 1, 1e9))
	sdk.Tool(p, "read_range", "Read cells of an open spreadsheet as tab-separated text, hidden ones included.",
		func(ctx context.Context, in rangeArgs) (string, error) {
			return client.Call(ctx, "read_range", in.Target, in)
		}, sdk.ReadOnly())
	return p
}
