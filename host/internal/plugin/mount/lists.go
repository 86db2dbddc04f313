package mount

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
	"github.com/deskhost/deskhost/host/internal/tool"
)

const maxPages = 1000

// Tools implements tool.Conn.
func (c *Conn) Tools(ctx context.Context) (tools []json.RawMessage, err error) {
	err = c.use(ctx, func(s *session) error {
		tools, err = c.tools(ctx, s)
		return err
	})
	return tools, err
}

func (c *Conn) tools(ctx context.Context, s *session) ([]json.RawMessage, error) {
	tools, err := c.pages(ctx, s, tool.List{Method: mcp.MethodToolsList, Member: "tools"})
	if isUnknownMethod(err) && !s.offer.Has("tools") && (s.offer.Has("resources") || s.offer.Has("prompts")) {
		err = nil
	}
	if err == nil && s.modern && c.redial != nil {
		tools = c.rememberMirrored(tools)
	}
	return tools, err
}

func isUnknownMethod(err error) bool {
	fault, ok := errors.AsType[*tool.Fault](err)
	return ok && fault.Code == mcp.METHOD_NOT_FOUND
}

// Offer returns what the server has beside its tools. A list that it does not give becomes a warning.
func (c *Conn) Offer(ctx context.Context) (offer tool.Offer, err error) {
	err = c.use(ctx, func(s *session) error {
		offer = s.offer
		offer.Items = map[tool.List][]json.RawMessage{}
		ctx, cancel := context.WithTimeout(ctx, asidePatience)
		defer cancel()
		for _, list := range tool.Lists() {
			if !offer.Has(list.Capability) {
				continue
			}
			items, err := c.pages(ctx, s, list)
			if offer.Items[list] = items; err != nil && !isUnknownMethod(err) {
				offer.Warnings = append(offer.Warnings, err.Error())
			}
		}
		return nil
	})
	c.mu.Lock()
	offer.Warnings = append(offer.Warnings, c.excluded...)
	c.mu.Unlock()
	for _, kind := range []string{"experimental", "extensions"} {
		for _, each := range offer.Capabilities.Child(kind) {
			offer.Warnings = append(offer.Warnings, fmt.Sprintf("not passed on: the capability %s.%.100s", kind, each.Name))
		}
	}
	return offer, err
}

// pages returns the items of all a list's pages.
func (c *Conn) pages(ctx context.Context, s *session, list tool.List) ([]json.RawMessage, error) {
	var items []json.RawMessage
	query, size, afterEmpty := params{}, 0, false
	for range maxPages {
		page, err := c.ask(ctx, s, list.Method, query)
		found := slices.Collect(mcpwire.Elements(mcpwire.OneLine(page.Get(list.Member))))
		// MCP allows an empty cursor, but many servers mean by it that the list has ended. These refuse it, or begin again.
		_, refused := errors.AsType[*tool.Fault](err)
		if afterEmpty && (refused || err == nil && (len(found) == 0 || slices.ContainsFunc(items, func(item json.RawMessage) bool { return bytes.Equal(item, found[0]) }))) {
			return items, nil
		}
		if err != nil {
			return nil, err
		}
		if page == nil || !isListOrAbsent(page.Get(list.Member)) {
			return nil, fmt.Errorf("the answer to %s holds no list of %s", list.Method, list.Member)
		}
		if size += len(page.Get(list.Member)); size > maxReply {
			return nil, errTooLarge
		}
		items = append(items, found...)
		cursor := page.Get("nextCursor")
		if afterEmpty = string(cursor) == `""`; !afterEmpty && mcpwire.Text(cursor) == "" {
			return items, nil
		}
		query = params{"cursor": cursor}
	}
	return nil, fmt.Errorf("the server's list of %s has not ended after %d pages", list.Member, maxPages)
}
