package console

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/host/internal/inbox"
	"github.com/deskhost/deskhost/host/internal/session"
)

// A card is something that waits for a person, worded for the page.
type card struct {
	ID      string     `json:"id"`
	Kind    inbox.Kind `json:"kind"`
	Owner   string     `json:"owner"`
	Session string     `json:"session"`
	Expires float64    `json:"expires"`
	Tool    string     `json:"tool"`
	Text    string     `json:"text"` // the arguments, or the question
}

func cardsOf(items []inbox.Item) []card {
	cards := []card{}
	for _, item := range items {
		text := item.Message + indented(string(item.Arguments))
		if item.Meta != nil {
			text += "\n_meta: " + indented(string(item.Meta))
		}
		cards = append(cards, card{item.ID, item.Kind, item.Owner, item.Session, seconds(item.Expires), item.Tool, text})
	}
	return cards
}

func (r rights) seesItem(item inbox.Item) bool {
	return r.sees(session.ID{Owner: item.Owner, Name: item.Session})
}

func (c *Console) waitingFor(who rights) []inbox.Item {
	return slices.DeleteFunc(c.router.Inbox().Items(), func(item inbox.Item) bool { return !who.seesItem(item) })
}

// answer carries out a request from the overview.
func (c *Console) answer(who rights, r request) error {
	kind, known := map[string]inbox.Kind{"approve": inbox.Approval, "deny": inbox.Approval, "answer": inbox.Question}[r.Type]
	item, err := c.router.Inbox().Find(kind, r.ID)
	switch {
	case !known:
		return fmt.Errorf("the overview takes no %.20q", r.Type)
	case err != nil || !who.seesItem(item):
		return errors.New("it no longer waits")
	case kind == inbox.Approval && !who.operator:
		return errors.New("only the operator decides on a call; “host console” prints a link")
	case kind == inbox.Question && strings.TrimSpace(r.Text) == "":
		return errors.New("the answer is empty")
	}
	return c.router.Inbox().Answer(kind, r.ID, inbox.Answer{By: who.name(), Approved: r.Type == "approve", Text: r.Text})
}
