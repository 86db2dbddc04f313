package hosttools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/tool"
	"github.com/deskhost/deskhost/sdk"
)

const (
	usualWait  = 15 * time.Minute
	maxWait    = 24 * time.Hour
	maxMessage = 4000 // characters
)

type askArgs struct {
	Message string  `json:"message"`
	Timeout float64 `json:"timeout,omitempty" jsonschema:"seconds (900)"`
}

func askPerson() router.HostTool {
	return Declare(router.HostTool{
		Name:        "ask_person",
		Description: "Ask a person for help, such as a login or a captcha. Waits until someone has answered, or has taken the desktop over and handed it back.",
		Harmless:    true, InBatch: true,
	}, ask, sdk.Range("timeout", 0.001, maxWait.Seconds()), sdk.Schema(func(s *jsonschema.Schema) { s.Properties["message"].MaxLength = new(maxMessage) }))
}

func ask(ctx context.Context, call router.HostCall, in askArgs) (*tool.Result, error) {
	if strings.TrimSpace(in.Message) == "" {
		return nil, errors.New("the message is empty; say what the person should do")
	}
	w, err := call.Begin(ctx, call.Caller)
	if err != nil {
		return nil, err
	}
	defer w.End()
	patience := usualWait
	if in.Timeout > 0 {
		patience = time.Duration(in.Timeout * float64(time.Second))
	}
	switch answer, err := call.AskPerson(w.Context(), in.Message, patience); {
	case err != nil:
		return nil, err
	case answer.By == "":
		return nil, fmt.Errorf("nobody answered within %s; ask again, or go on without help", patience)
	case answer.HandedBack:
		return tool.Text("A person took the desktop over and has handed it back. Look at it again: they may not have done all that you asked."), nil
	default:
		return tool.Text("A person answered: " + answer.Text), nil
	}
}
