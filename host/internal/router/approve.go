package router

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/deskhost/deskhost/host/internal/inbox"
	"github.com/deskhost/deskhost/host/internal/session"
)

// maxShown bounds, in bytes, the arguments of a call that a person is to read.
const maxShown = 1 << 20

// errNotApproved is wrapped by the errors of a call that has not run for want of approval.
var errNotApproved = errors.New("the call was not run")

// Inbox returns what waits for a person.
func (r *Router) Inbox() *inbox.Inbox { return &r.inbox }

// approve waits for the operator, if an approval block covers the tool.
func (r *Router) approve(ctx context.Context, c *call) (err error) {
	policy := r.policy.Load()
	rule := policy.approvalOf(c.toolKey)
	if rule == nil || c.purpose != forCaller {
		return nil
	}
	if len(c.arguments)+len(c.request.Meta) > maxShown {
		return fmt.Errorf("%w: %s needs approval, and a person is shown at most %d MiB of arguments", errNotApproved, c.name, maxShown>>20)
	}
	c.arguments, c.request.Meta = unambiguous(c.arguments), unambiguous(c.request.Meta)
	item := inbox.Item{Kind: inbox.Approval, Tool: c.name, Arguments: policy.scrubber.JSON(c.arguments), Meta: policy.scrubber.JSON(c.request.Meta)}
	answer, err := r.awaitPerson(ctx, c, item, rule.Timeout, "waiting for the operator's approval")
	switch {
	case err != nil:
		return fmt.Errorf("%w, as it was still waiting for approval: %w", errNotApproved, err)
	case answer.By == "":
		return fmt.Errorf("%w: %s needs the operator's approval, and the wait for that timed out after %s", errNotApproved, c.name, rule.Timeout)
	case !answer.Approved && answer.Text != "":
		return fmt.Errorf("%w: the operator denied it, saying %q. Do not try to do the same another way", errNotApproved, answer.Text)
	case !answer.Approved:
		return fmt.Errorf("%w: the operator denied it. Do not try to do the same another way", errNotApproved)
	}
	c.approved = true
	// The caller's rights may have been narrowed meanwhile.
	return r.stillAllowed(c)
}

// awaitPerson shows an item in the name of the call's session. Shutdown does not wait for a person.
func (r *Router) awaitPerson(ctx context.Context, c *call, item inbox.Item, patience time.Duration, status string) (inbox.Answer, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(r.stopping, func() { cancel(session.ErrShuttingDown) })()
	id := c.caller.SessionID()
	item.Owner, item.Session = id.Owner, id.Name
	answer, err := r.inbox.Wait(ctx, item, patience, func(itemID string) {
		if item.ID == "" {
			item.ID = itemID
			r.log.Info("waiting for a person", "kind", string(item.Kind), "id", itemID, "session", id.Name, "owner", id.Owner, "key", c.name)
		}
		c.progress.waiting(fmt.Sprintf("%s (id %s)", status, itemID))
	})
	if answer.By != "" {
		fields := []any{"kind", string(item.Kind), "id", item.ID, "by", answer.By}
		if item.Kind == inbox.Approval {
			fields = append(fields, "approved", answer.Approved)
		}
		r.log.Info("a person has answered", fields...)
	}
	return answer, err
}

// unambiguous writes valid JSON again so that it reads as it acts: each name once, and what cannot be seen as an escape.
func unambiguous(raw json.RawMessage) json.RawMessage {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return raw // there is none
	}
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was read from JSON
	var out []byte
	for _, r := range string(bytes.TrimSpace(plain.Bytes())) {
		if unicode.IsPrint(r) {
			out = append(out, string(r)...)
			continue
		}
		for _, unit := range utf16.Encode([]rune{r}) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}
