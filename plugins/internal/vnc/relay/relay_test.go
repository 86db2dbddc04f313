package relay

import (
	"context"
	"image"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/vnc/rfb"
)

func TestOnlyTheTokenOpensTheRelay(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	r := &relay{lock: make(chan struct{}, 1)}
	go r.accept(context.Background(), listener, "right")
	for token, want := range map[string]string{"wrong": "has ended", "right": errUnlocked.Error()} {
		c := NewClient(listener.Addr().String() + " " + token)
		if err := c.Send(Input{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with the %s token: %v", token, err)
		}
		c.Close()
	}
}

func TestAllThatIsHeldIsReleasedInReverse(t *testing.T) {
	var d Devices
	start := image.Pt(1, 2)
	for _, e := range []rfb.Event{{Key: uint32(desk.Ctrl), Down: true}, {Key: 'a', Down: true}, {Key: 'b', Down: true}, {Key: 'a'},
		{At: start, Buttons: 1}, {At: image.Pt(9, 9), Buttons: 1}} {
		d.Note(e)
	}
	want := []rfb.Event{{At: start, Buttons: 1}, {At: start}, {Key: 'b'}, {Key: uint32(desk.Ctrl)}}
	if got := d.Releases(d.PressedAt); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyKeysThatAServerMustBindAreWaitedFor(t *testing.T) {
	var d Devices
	delays := func(text string) bool {
		d.KeymapReadAt = time.Time{}
		for _, r := range text {
			d.Note(rfb.Event{Key: uint32(desk.KeyForRune(r)), Down: true})
		}
		return !d.KeymapReadAt.IsZero()
	}
	for _, step := range []struct {
		text string
		want bool
	}{{"plain", false}, {"Zoë", true}, {"Zoë", false}, {strings.Repeat("一二三四五六七八九十百千", 9), true}, {"Zoë", true}} {
		if got := delays(step.text); got != step.want || time.Until(d.KeymapReadAt) > keymapLimit {
			t.Errorf("after %.10q, the wait is until %v", step.text, d.KeymapReadAt)
		}
	}
}

func TestSpareKeysComeBackOnlyAfterAPause(t *testing.T) {
	d := devices{sentAt: time.Now()}
	for _, r := range "äöüßéèêë" {
		d.Note(rfb.Event{Key: uint32(r), Down: true})
	}
	if d.forgetRare(); len(d.Rare) != 8 {
		t.Errorf("at once, %d keys count as bound", len(d.Rare))
	}
	d.sentAt = d.sentAt.Add(-time.Hour)
	if d.forgetRare(); len(d.Rare) != 0 {
		t.Errorf("after an hour, %d do", len(d.Rare))
	}
}
