// Package officeexec is the bundled plugin that changes and saves LibreOffice's documents through its API.
package officeexec

import (
	"context"
	"encoding/json"

	"github.com/deskhost/deskhost/internal/version"
	"github.com/deskhost/deskhost/plugins/internal/office"
	"github.com/deskhost/deskhost/sdk"
)

// rows keeps each value as it was written, so that a long number is not rounded on the way.
type rows = [][]json.RawMessage

type writeArgs struct {
	office.Target
	Range  string `json:"range" jsonschema:"or its first cell, as Sheet2.B3"`
	Values rows   `json:"values" jsonschema:"rows"`
}

type editArgs struct {
	office.Target
	Edits []edit `json:"edits"`
}

type saveArgs struct {
	office.Target
	Path  string `json:"path,omitempty" jsonschema:"default: its own"`
	Slide *int   `json:"slide,omitempty" jsonschema:"for png or jpg"`
}

// New returns the plugin. It reaches for LibreOffice on its first call.
func New() *sdk.Plugin {
	client := office.New()
	p := sdk.New("officeexec", version.Number)
	sdk.Tool(p, "write_range",
		"Write cells of an open spreadsheet. A number is a number, a string stays text, = starts a formula, null empties.",
		func(ctx context.Context, in writeArgs) (string, error) {
			return client.Call(ctx, "write_range", in.Target, in)
		})
	sdk.Tool(p, "edit_document", editDescription,
		func(ctx context.Context, in editArgs) (string, error) {
			return client.Call(ctx, "edit_document", in.Target, in)
		}, editOptions...)
	sdk.Tool(p, "save_document",
		"Save or export an open document, replacing any file. The extension gives the format: docx, xlsx, pptx, odt, ods, odp, csv, pdf and more.",
		func(ctx context.Context, in saveArgs) (string, error) {
			return client.Call(ctx, "save_document", in.Target, in)
		})
	return p
}
