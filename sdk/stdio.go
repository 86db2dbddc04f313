package sdk

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/deskhost/deskhost/sdk/wire"
)

const stdioWorkers = 100 // the most that mcp-go allows

func (p *Plugin) serveStdio() error {
	out, err := takeStdout()
	if err != nil {
		return err
	}
	if err := p.applyConfig([]byte(os.Getenv(wire.ConfigVariable))); err != nil {
		return fmt.Errorf("%s: %w", wire.ConfigVariable, err)
	}
	s := server.NewMCPServer(p.name, p.version, server.WithToolCapabilities(false))
	for _, t := range p.tools {
		var listed struct {
			Description string
			InputSchema json.RawMessage
			Annotations mcp.ToolAnnotation
		}
		if err := json.Unmarshal(t.definition, &listed); err != nil {
			return err
		}
		s.AddTool(mcp.Tool{Name: t.name, Description: listed.Description, RawInputSchema: listed.InputSchema, Annotations: listed.Annotations},
			func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return p.callFromMCP(ctx, request.Params, out), nil
			})
	}
	if info, err := os.Stdin.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		fmt.Fprintf(os.Stderr, "%s %s is a Deskhost plugin, now serving MCP on stdin and stdout.\n", p.name, p.version)
	}
	stdio := server.NewStdioServer(s)
	server.WithWorkerPoolSize(stdioWorkers)(stdio)
	return stdio.Listen(context.Background(), os.Stdin, out)
}

func (p *Plugin) callFromMCP(ctx context.Context, params mcp.CallToolParams, out *os.File) *mcp.CallToolResult {
	request := &wire.CallRequest{
		Tool:          params.Name,
		Arguments:     params.RawArguments,
		WantsProgress: params.Meta != nil && params.Meta.ProgressToken != nil,
	}
	if params.Meta != nil {
		request.Meta, _ = json.Marshal(params.Meta.AdditionalFields) // it was read from JSON
		caller, _ := json.Marshal(params.Meta.AdditionalFields[wire.CallerMeta])
		_ = json.Unmarshal(caller, &request.Caller) // only a host that has mounted the plugin sends one
	}
	result := p.call(ctx, request, nil, func(progress *wire.Progress) {
		// Through mcp-go's queue it could arrive after the result. Writes to a File do not interleave.
		_ = json.NewEncoder(out).Encode(map[string]any{
			"jsonrpc": mcp.JSONRPC_VERSION,
			"method":  "notifications/progress",
			"params": mcp.ProgressNotificationParams{
				ProgressToken: params.Meta.ProgressToken,
				Progress:      progress.GetDone(),
				Total:         progress.GetTotal(),
				Message:       progress.GetMessage(),
			},
		})
	})

	reply := &mcp.CallToolResult{IsError: result.GetIsError()}
	if structured := result.GetStructured(); len(structured) > 0 {
		reply.StructuredContent = json.RawMessage(structured)
	}
	var meta map[string]json.RawMessage
	if json.Unmarshal(result.GetMeta(), &meta) == nil {
		reply.Meta = &mcp.Meta{AdditionalFields: map[string]any{}}
		for key, value := range meta {
			reply.Meta.AdditionalFields[key] = value
		}
	}
	for _, block := range result.GetContent() {
		if image := block.GetImage(); image != nil {
			reply.Content = append(reply.Content, mcp.NewImageContent(base64.StdEncoding.EncodeToString(image.GetData()), image.GetMime()))
		} else {
			reply.Content = append(reply.Content, mcp.NewTextContent(block.GetText()))
		}
	}
	return reply
}
