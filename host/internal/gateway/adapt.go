package gateway

// A client refuses a whole result for one part that its revision does not have. Revisions are dates, and so sort as text.

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

const (
	firstWithAudio = "2025-03-26"
	firstWithLinks = "2025-06-18"
)

func adaptBlock(raw json.RawMessage, revision string) json.RawMessage {
	if revision == "" || revision >= firstWithLinks {
		return raw
	}
	switch block := mcpwire.Split(raw); {
	case block.Text("type") == "resource_link":
		return mcpwire.Encode(mcp.NewTextContent(fmt.Sprintf("Resource %q: %s", block.Text("name"), block.Text("uri"))))
	case block.Text("type") == "audio" && revision < firstWithAudio:
		return mcpwire.Encode(mcp.NewEmbeddedResource(mcp.BlobResourceContents{URI: "audio:result", MIMEType: block.Text("mimeType"), Blob: block.Text("data")}))
	}
	return raw
}

func adaptMessages(raw json.RawMessage, revision string) json.RawMessage {
	if revision == "" || revision >= firstWithLinks {
		return raw
	}
	messages := slices.AppendSeq([]json.RawMessage{}, mcpwire.Elements(raw))
	for i, each := range messages {
		if message := mcpwire.Split(each); message.Get("content") != nil {
			message.Set("content", adaptBlock(message.Get("content"), revision))
			messages[i] = message.Raw()
		}
	}
	return mcpwire.Encode(messages)
}

// adaptStructured wraps what is no object, which only a stateless client takes.
func adaptStructured(members mcpwire.Object) {
	if value := members.Get("structuredContent"); value != nil && !mcpwire.IsObject(value) {
		members.Set("structuredContent", mcpwire.Object{{Name: "result", Value: value}}.Raw())
	}
}
