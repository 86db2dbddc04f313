package linux

import (
	"context"
	"slices"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

func (in *input) Type(ctx context.Context, into desk.Window, text string) (int, error) {
	return in.typeChecked(ctx, into, text, desk.Return, desk.Tab, ' ')
}

func (in *input) TypeAhead(ctx context.Context, into desk.Window, text string) (int, error) {
	return in.typeChecked(ctx, into, text, desk.Return, desk.Tab)
}

// typeChecked makes sure of the focus at the start, and before each of the risky keys. An application
// opens a dialog only when it gets round to the key that calls for one, so it has to catch up first.
func (in *input) typeChecked(ctx context.Context, into desk.Window, text string, risky ...desk.Key) (int, error) {
	if err := in.flushClicks(ctx); err != nil {
		return 0, err
	}
	if into.ID == 0 {
		sent, err := in.keys.Type(ctx, text, nil)
		return sent, in.conn.Explain(err)
	}
	watch := in.conn.WatchFocus(into)
	if err := watch.Check(ctx); err != nil {
		return 0, err
	}
	var previous desk.Key
	sent, err := in.keys.TypeChecked(ctx, text, in.barrier(into), func(next desk.Key) error {
		isIndent := previous == ' ' && next == ' '
		if previous = next; isIndent || !slices.Contains(risky, next) {
			return nil
		}
		return in.checkAfterReading(ctx, into, watch)
	})
	return sent, in.conn.Explain(err)
}

func (in *input) CheckFocus(ctx context.Context, w desk.Window) error {
	if err := in.flushClicks(ctx); err != nil {
		return err
	}
	return in.checkAfterReading(ctx, w, in.conn.WatchFocus(w))
}

func (in *input) checkAfterReading(ctx context.Context, w desk.Window, watch *x11.FocusWatch) error {
	if barrier := in.barrier(w); barrier != nil {
		if err := barrier(ctx); err != nil {
			return err
		}
	}
	return watch.Check(ctx)
}
