package gateway

import (
	"bytes"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// The limits on what a client sends, as docs/limits.md states them.
const (
	maxMessage = 16 << 20 // bytes
	maxNesting = 100      // objects and arrays, the message itself included
	maxBatch   = 100      // messages
)

// maxStdioResult is what the TypeScript client buffers, less one read of whatever follows.
// Past that it closes the connection, which ends the host and all its desktops.
const maxStdioResult = 10<<20 - 64<<10

func tooLarge(id json.RawMessage) *reply {
	return refuse(id, mcp.INVALID_REQUEST, "the request is too large: the limit is %d MiB; send the data in parts", maxMessage>>20)
}

func checkNesting(data []byte) *reply {
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) <= maxNesting {
		return nil
	}
	if o := mcpwire.OutlineOf(data); o.Deepest > maxNesting {
		return refuse(o.ID(), mcp.INVALID_REQUEST, "the request is nested too deeply: the limit is %d levels", maxNesting)
	}
	return nil
}
