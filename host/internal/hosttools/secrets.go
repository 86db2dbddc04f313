package hosttools

import (
	"context"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
)

func (t tools) listSecrets() router.HostTool {
	return Declare(router.HostTool{
		Name:        "list_secrets",
		Description: "List the passwords and other secrets that type_text can type for you, by name, and where each may go. You never see their values.",
		ReadOnly:    true, InBatch: true, Sessionless: true,
		Listed: func(c router.Caller) bool { return len(t.router.Secrets(c)) > 0 },
	}, func(_ context.Context, call router.HostCall, _ noArguments) (*tool.Result, error) {
		return tool.JSON(map[string]any{"secrets": t.router.Secrets(call.Caller)}), nil
	})
}
