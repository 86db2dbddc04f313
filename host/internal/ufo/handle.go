package ufo

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
)

// owner owns the sessions of UFO. No token can have this name, so no MCP client reaches them.
const owner = "ufo/device"

// handle acts on a message without blocking, so that the connection is read on during a command.
func (c *Client) handle(m incoming, device systemInfo) {
	switch {
	case m.Type == typeHeartbeat:
	case m.Type == typeError: // the server echoes an error, so answering one would never end
		c.log.Warn("the server reports an error", "error", c.redact(m.Error))
	case m.Type == typeCommand:
		c.command(m)
	case m.Type == typeTaskEnd && (m.fault == nil || m.SessionID != ""): // its result may be over the limit
		c.endSession(m)
	case m.fault != nil:
		c.complain(m, m.fault)
	case m.Type == typeTask:
		c.task(m)
	case m.Type == typeDeviceInfoRequest:
		reply := c.reply(m, typeDeviceInfoResponse, statusOK)
		reply.RequestID, reply.Metadata = cmp.Or(m.RequestID, m.ResponseID), device
		c.outbox.put(reply)
	default:
		c.log.Warn("ignoring a message of an unknown type", "type", c.redact(m.Type))
	}
}

func (c *Client) reply(to incoming, typ, status string) outgoing {
	m := c.message(typ, status)
	m.SessionID, m.PrevResponseID = to.SessionID, to.ResponseID
	return m
}

func (c *Client) complain(m incoming, fault error) {
	c.log.Warn("refused a message", "error", fault)
	reply := c.reply(m, typeError, statusError)
	reply.Error = fault.Error()
	c.outbox.put(reply)
}

// task asks the server to start a task that it has assigned to this device. Naming the session
// makes it the one whose id the server gave to whoever dispatched the task.
func (c *Client) task(m incoming) {
	select {
	case <-c.router.Stopping():
		c.complain(m, fmt.Errorf("%w, and takes no new task", session.ErrShuttingDown))
		return
	default:
	}
	if m.UserRequest == "" {
		c.complain(m, errors.New("the task has no user_request"))
		return
	}
	reply := c.reply(m, typeTask, statusContinue)
	reply.Request, reply.TaskName = m.UserRequest, cmp.Or(m.TaskName, rand.Text())
	reply.Metadata = map[string]string{"platform": c.platform}
	c.outbox.put(reply)
}

func (c *Client) command(m incoming) {
	status := statusContinue
	if m.Status == statusCompleted || m.Status == statusFailed {
		status = m.Status
	}
	answer := func(results []router.CommandResult) {
		reply := c.reply(m, typeCommandResults, status)
		reply.Results = results
		c.outbox.put(reply)
	}
	commands, err := m.commands()
	refuse := func(err error) {
		c.log.Warn("refused a command", "session", c.redact(string(m.SessionID)), "error", c.redact(err.Error()))
		answer(refusal(commands, err))
	}
	if err == nil {
		err = c.lanes.add(m.SessionID, m.size, func(ctx context.Context) {
			if results, err := c.run(ctx, m.caller(), commands); err != nil {
				refuse(err)
			} else {
				answer(results)
			}
			if status != statusContinue { // the last command stands for task_end
				c.release(ctx, m.caller())
			}
		})
	}
	if err != nil {
		refuse(err)
	}
}

func (m incoming) caller() router.Caller {
	// The process is a window's title, which may hold anything.
	process := strings.Join(strings.FieldsFunc(m.Process, unicode.IsControl), " ")
	process = strings.ToValidUTF8(process[:min(len(process), session.MaxNameLength)], "")
	return router.Caller{Owner: owner, Via: "ufo", Session: string(m.SessionID), Agent: m.Agent, Process: process, Root: m.Root}
}

func (c *Client) run(ctx context.Context, caller router.Caller, commands []router.Command) ([]router.CommandResult, error) {
	if len(commands) == 0 {
		return []router.CommandResult{}, nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	work, err := c.router.Begin(ctx, caller)
	if err != nil {
		return nil, err
	}
	defer work.End()
	tools, _ := c.router.Describe(caller) // if a reload has removed the agent, each command says so
	dropMarkedNulls(commands, tools)
	results := work.Batch(work.Context(), commands, true, nil)
	for i, result := range results {
		results[i] = translate(commands[i], result, tools)
	}
	return results, nil
}

func (c *Client) endSession(m incoming) {
	caller := m.caller()
	c.lanes.interrupt(m.SessionID, errors.New("the UFO task has ended; a call that was running may have been done in part"),
		func(ctx context.Context) { c.release(ctx, caller) })
}

func (c *Client) release(ctx context.Context, caller router.Caller) {
	c.router.Cleanup(ctx, caller, "with its UFO task")
}
