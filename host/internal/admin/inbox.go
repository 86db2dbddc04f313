package admin

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/host/internal/inbox"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// ItemRef names something that waits for a person.
type ItemRef struct {
	Kind inbox.Kind
	ID   string
}

// ShownItem is an item with its session's screen, or else why there is none.
type ShownItem struct {
	inbox.Item
	Screen   *tool.Image
	NoScreen string
}

// AnswerRequest approves or denies a call, or answers a question.
type AnswerRequest struct {
	ItemRef
	Approve bool
	Text    string
}

func (s *Server) listItems(_ context.Context, kind inbox.Kind) ([]inbox.Item, error) {
	return slices.DeleteFunc(s.Router.Inbox().Items(), func(item inbox.Item) bool { return item.Kind != kind }), nil
}

func (s *Server) showItem(ctx context.Context, in ItemRef) (ShownItem, error) {
	item, err := s.Router.Inbox().Find(in.Kind, in.ID)
	if err != nil {
		return ShownItem{}, err
	}
	shown := ShownItem{Item: item, NoScreen: router.ErrNoDesktop.Error()}
	if live := s.Sessions.Find(session.ID{Owner: item.Owner, Name: item.Session}); live != nil {
		if shown.Screen, err = s.Router.Glance(ctx, router.Caller{Operator: true}, live); err != nil {
			shown.NoScreen = err.Error()
		}
	}
	return shown, nil
}

func (s *Server) answerItem(_ context.Context, in AnswerRequest) (None, error) {
	if in.Kind == inbox.Question && strings.TrimSpace(in.Text) == "" {
		return None{}, errors.New("the answer is empty")
	}
	return None{}, s.Router.Inbox().Answer(in.Kind, in.ID, inbox.Answer{By: "(admin socket)", Approved: in.Approve, Text: in.Text})
}
