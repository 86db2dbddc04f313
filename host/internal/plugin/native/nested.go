package native

import (
	"context"

	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/sdk/wire"
)

// serveNested returns what answers the plugin's own calls during call, or nil.
func serveNested(call tool.Call) wire.Serve {
	if call.Nested == nil {
		return nil
	}
	return func(ctx context.Context, nested *wire.NestedCall) *wire.Result {
		return wireResult(call.Nested(ctx, nested.GetTool(), nested.GetArguments()))
	}
}

// wireResult passes a block that is neither text nor an image, such as a resource, as its JSON.
func wireResult(result *tool.Result) *wire.Result {
	encoded := &wire.Result{Structured: result.Structured, IsError: result.IsError, Meta: result.Extra["_meta"]}
	for _, block := range result.Content {
		content := new(wire.Content)
		switch block = block.Plain(); {
		case block.Raw != nil:
			content.Kind = &wire.Content_Text{Text: validText(string(block.Raw))}
		case block.Image != nil:
			content.Kind = &wire.Content_Image{Image: &wire.Image{Mime: validText(block.Image.MIME), Data: block.Image.Data}}
		default:
			content.Kind = &wire.Content_Text{Text: validText(block.Text)}
		}
		encoded.Content = append(encoded.Content, content)
	}
	return encoded
}
