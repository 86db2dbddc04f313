// Package inbox holds what waits for a person: calls that need approval, and agents' questions.
package inbox

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// The bounds on what one token has waiting, which every console is sent.
	maxItems = 100
	maxBytes = 4 << 20

	reportEvery = 2 * time.Second
)

// Kind is what a person is asked for.
type Kind string

// The kinds.
const (
	Approval Kind = "approval"
	Question Kind = "question"
)

// Item is one thing that waits. It does not change.
type Item struct {
	ID      string    `json:"id"`
	Kind    Kind      `json:"kind"`
	Owner   string    `json:"owner"`
	Session string    `json:"session"`
	Asked   time.Time `json:"asked"`
	Expires time.Time `json:"expires"`

	Message string `json:"message,omitempty"` // of a question

	// Of a call.
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Meta      json.RawMessage `json:"meta,omitempty"`
}

func (i Item) size() int { return len(i.Message) + len(i.Arguments) + len(i.Meta) }

// Answer is what the person did. The zero value means that nobody came in time.
type Answer struct {
	By         string
	Approved   bool
	HandedBack bool   // after taking the desktop over
	Text       string // the answer to a question, or the reason for a denial
}

type waiting struct {
	Item
	answer chan Answer
}

// Inbox is safe for concurrent use. The zero value is empty.
type Inbox struct {
	mu      sync.Mutex
	waiting []*waiting // oldest first
}

// Wait shows an item until it is answered, patience is over or ctx ends. It calls report at once, and then now and then.
func (b *Inbox) Wait(ctx context.Context, item Item, patience time.Duration, report func(id string)) (Answer, error) {
	item.ID, item.Asked = strings.ToLower(rand.Text()[:10]), time.Now()
	item.Expires = item.Asked.Add(patience)
	w := &waiting{item, make(chan Answer, 1)}
	if err := b.add(w); err != nil {
		return Answer{}, err
	}
	expired := time.After(patience)
	for {
		report(item.ID)
		select {
		case answer := <-w.answer:
			return answer, nil
		case <-expired:
			_ = b.Answer(item.Kind, item.ID, Answer{}) // unless the person's has just come
		case <-ctx.Done():
			_ = b.Answer(item.Kind, item.ID, Answer{})
			return Answer{}, context.Cause(ctx)
		case <-time.After(reportEvery):
		}
	}
}

func (b *Inbox) add(w *waiting) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	items, bytes := 1, w.size()
	for _, other := range b.waiting {
		if other.Owner == w.Owner {
			items, bytes = items+1, bytes+other.size()
		}
	}
	if items > maxItems || bytes > maxBytes {
		return fmt.Errorf("one token can have %d requests of %d MiB in all waiting for a person, and this one is past that", maxItems, maxBytes>>20)
	}
	b.waiting = append(b.waiting, w)
	return nil
}

// Items returns all that waits, oldest first.
func (b *Inbox) Items() []Item {
	b.mu.Lock()
	defer b.mu.Unlock()
	items := make([]Item, len(b.waiting))
	for i, w := range b.waiting {
		items[i] = w.Item
	}
	return items
}

// Find returns an item that still waits.
func (b *Inbox) Find(kind Kind, id string) (Item, error) {
	for _, item := range b.Items() {
		if item.Kind == kind && item.ID == id {
			return item, nil
		}
	}
	return Item{}, errGone(kind, id)
}

// Answer ends an item's wait. Of several answers, only the first is taken.
func (b *Inbox) Answer(kind Kind, id string, answer Answer) error {
	if !b.answer(answer, func(i Item) bool { return i.Kind == kind && i.ID == id }) {
		return errGone(kind, id)
	}
	return nil
}

// HandedBack answers a session's questions, since a person has been at its desktop.
func (b *Inbox) HandedBack(owner, session, by string) {
	b.answer(Answer{By: by, HandedBack: true}, func(i Item) bool { return i.Kind == Question && i.Owner == owner && i.Session == session })
}

func (b *Inbox) answer(answer Answer, meant func(Item) bool) (found bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = slices.DeleteFunc(b.waiting, func(w *waiting) bool {
		if !meant(w.Item) {
			return false
		}
		w.answer <- answer
		found = true
		return true
	})
	return found
}

func errGone(kind Kind, id string) error {
	return fmt.Errorf("no %s %.40q is waiting: it has been answered, has timed out, or its call was cancelled", kind, id)
}
