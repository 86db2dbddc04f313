package router

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/deskhost/deskhost/host/internal/tool"
)

const (
	// MaxCommands bounds one batch.
	MaxCommands = 1000
	// MaxBatchBytes is the size of its results past which a batch runs no more commands.
	MaxBatchBytes = 64 << 20
)

// Command is one step of a batch.
type Command struct {
	Name       string          `json:"tool_name"`
	Type       tool.Type       `json:"tool_type,omitempty"`
	Parameters json.RawMessage `json:"parameters,omitempty"`
	CallID     *string         `json:"call_id,omitempty"`
}

// The statuses of a command.
const (
	StatusSuccess = "success"
	StatusFailure = "failure"
	StatusSkipped = "skipped"
)

// CommandResult is the outcome of one command. What does not apply is null.
type CommandResult struct {
	Status    string  `json:"status"`
	Result    any     `json:"result"` // text, or a json.RawMessage
	Error     *string `json:"error"`
	Namespace *string `json:"namespace"`
	CallID    *string `json:"call_id"`

	// Attachments are the result's images and other blocks that are no text.
	Attachments []tool.Content `json:"-"`
	Attached    int            `json:"attachments,omitempty"`
}

// Batch runs commands in order, and returns a result for each. With earlyExit those after a
// failure are skipped. When ctx, a descendant of the work's Context, ends, one command fails
// with the reason and the rest are skipped.
func (w *Work) Batch(ctx context.Context, commands []Command, earlyExit bool, report func(tool.Progress)) []CommandResult {
	progress := newReporter(report)
	defer progress.close()
	results := make([]CommandResult, len(commands))
	skip, size := "", 0
	for i, command := range commands {
		if delay := w.router.execution.CommandDelay; i > 0 && delay > 0 && skip == "" {
			select {
			case <-time.After(delay):
			case <-ctx.Done():
			}
		}
		if skip != "" {
			results[i] = CommandResult{Status: StatusSkipped, Error: new(skip), CallID: command.CallID}
			continue
		}
		if err := w.obstacle(ctx, size); err != nil {
			results[i] = CommandResult{Status: StatusFailure, Error: new("Not run: " + err.Error()), CallID: command.CallID}
			skip = "Skipped: " + err.Error()
			continue
		}
		progress.report(tool.Progress{Progress: float64(i), Total: float64(len(commands))})
		// A command's own numbers would run backwards at the next one, so only its message is kept.
		results[i] = w.command(ctx, command, func(p tool.Progress) { progress.waiting(p.Message) })
		size += results[i].size()
		switch {
		case results[i].Status != StatusFailure:
		case ctx.Err() != nil:
			skip = "Skipped: " + w.blame(context.Cause(ctx)).Error()
		case earlyExit:
			skip = fmt.Sprintf("Skipped: command %d failed, and early_exit is set.", i+1)
		}
	}
	return results
}

// obstacle says why a batch whose results have size bytes cannot go on, or is nil.
func (w *Work) obstacle(ctx context.Context, size int) error {
	switch {
	case ctx.Err() != nil:
		return w.blame(context.Cause(ctx))
	case size > MaxBatchBytes:
		return fmt.Errorf("the results so far are past the limit of %d MiB; send the rest in another batch", MaxBatchBytes>>20)
	}
	return nil
}

func (c CommandResult) size() (n int) {
	switch result := c.Result.(type) {
	case string:
		n = len(result)
	case json.RawMessage:
		n = len(result)
	}
	if c.Error != nil {
		n += len(*c.Error)
	}
	for _, block := range c.Attachments {
		if n += len(block.Raw); block.Image != nil {
			n += len(block.Image.Data)
		}
	}
	return n
}

func (w *Work) command(ctx context.Context, command Command, report func(tool.Progress)) CommandResult {
	out := CommandResult{Status: StatusSuccess, CallID: command.CallID}
	var result *tool.Result
	namespace := ""
	own := w.hostTool(command)
	c := newCall(w.caller, Request{Name: command.Name, Arguments: command.Parameters, Progress: report}, own)
	c.work, c.only = w, command.Type
	switch {
	case command.Name == "":
		out.Result = "No action taken."
		return out
	case command.Type != "" && !slices.Contains(tool.Types(), command.Type):
		result = w.router.refuse(ctx, c, errors.New("tool_type must be data_collection or action"))
	case own == nil:
		if result, _ = w.router.run(ctx, c); c.plugin != nil {
			namespace = c.plugin.Config.Name
		}
	case own.InBatch:
		result, _ = w.router.run(ctx, c)
		namespace = hostNamespace
		if text, _ := result.Split(); json.Valid([]byte(text)) {
			result.Structured = json.RawMessage(text)
		}
	default:
		result = w.router.refuse(ctx, c, fmt.Errorf("%s cannot be a command of a batch; call it on its own", own.Name))
	}

	if namespace != "" {
		out.Namespace = &namespace
	}
	var text string
	text, out.Attachments = result.Split()
	out.Attached = len(out.Attachments)
	if result.IsError {
		out.Status, out.Error = StatusFailure, &text
	}
	if result.Structured != nil {
		out.Result = unwrap(result.Structured, text)
	} else if !result.IsError {
		out.Result = text
	}
	return out
}

// hostTool returns the host's own tool that a command means, or nil.
func (w *Work) hostTool(command Command) *hostTool {
	own := w.router.hostNames[command.Name]
	if own == nil {
		return nil
	}
	// The host's tools have no type, so a command that gives one means a plugin's tool if there is one.
	prefersPlugin := !own.InBatch || command.Type != ""
	if prefersPlugin && w.offers(command) {
		return nil
	}
	return own
}

// offers reports whether a plugin of the toolset has the command's tool.
func (w *Work) offers(command Command) bool {
	table, err := w.router.table(w.key)
	return err == nil && table.Find(command.Name, command.Type) != nil
}

// unwrap undoes {"result": x}, in which servers send a value that is no object.
// The text tells it from an object that really has that one member.
func unwrap(structured json.RawMessage, text string) json.RawMessage {
	var members, written map[string]json.RawMessage
	if json.Unmarshal(structured, &members) != nil || len(members) != 1 || members["result"] == nil {
		return structured
	}
	if json.NewDecoder(strings.NewReader(text)).Decode(&written) == nil && len(written) == 1 && written["result"] != nil {
		return structured
	}
	return members["result"]
}
