package x11_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

var bareServer = desktest.Options{Screen: "320x200", NoManager: true, NoBus: true}

func TestStoppedServerIsAnErrorAndThenReconnects(t *testing.T) {
	d := desktest.Start(t, bareServer)
	var display x11.Display
	defer display.Close()
	c := must(display.Conn())(t)

	d.Server.Freeze()
	dialled := make(chan error)
	go func() {
		_, err := new(x11.Display).Conn()
		dialled <- err
	}()
	_, err := xproto.QueryPointer(c.X, c.Root).Reply()
	if !errors.Is(c.Explain(err), x11.ErrUnresponsive) {
		t.Errorf("a raw request: %v", err)
	}
	if _, err := c.Windows(); !errors.Is(err, x11.ErrUnresponsive) {
		t.Errorf("listing windows: %v", err)
	}
	if err := <-dialled; !errors.Is(err, x11.ErrUnresponsive) {
		t.Errorf("connecting: %v", err)
	}

	d.Server.Thaw()
	must(must(display.Conn())(t).View())(t)
}

func TestCookieIsPickedByDisplayNumber(t *testing.T) {
	d := desktest.Start(t, bareServer)
	display := os.Getenv("DISPLAY")
	file := must(os.ReadFile(os.Getenv("XAUTHORITY")))(t)
	cookie := string(file[len(file)-16:])
	entry := func(host, number, cookie string) string {
		record := "\x01\x00"
		for _, field := range []string{host, number, "MIT-MAGIC-COOKIE-1", cookie} {
			record += string([]byte{0, byte(len(field))}) + field
		}
		return record
	}
	host, wrong := must(os.Hostname())(t), strings.Repeat("x", 16)
	for name, c := range map[string]struct {
		file     string
		admitted bool
	}{
		"among others":   {entry(host, "9999", wrong) + entry("elsewhere", display[1:], wrong) + entry(host, display[1:], cookie), true},
		"a renamed host": {entry("elsewhere", display[1:], cookie), true},
		"wrong":          {entry(host, display[1:], wrong), false},
		"cut short":      {entry(host, display[1:], cookie)[:20], false},
	} {
		path := filepath.Join(d.Home, name)
		if err := os.WriteFile(path, []byte(c.file), 0o600); err != nil {
			t.Fatal(err)
		}
		conn, err := x11.Dial(display+".0", path)
		if err == nil {
			conn.Close()
		}
		if (err == nil) != c.admitted || err != nil && !strings.Contains(err.Error(), "XAUTHORITY") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAnExtensionsErrorReachesItsRequest(t *testing.T) {
	c := desktest.Start(t, bareServer).X
	must(c.Extension("MIT-SHM"))(t)
	if err := shm.DetachChecked(c.X, 12345).Check(); err == nil || c.Err() != nil {
		t.Errorf("detaching what was never attached: %v; the connection: %v", err, c.Err())
	}
	if _, err := c.Extension("NONESUCH"); err == nil {
		t.Error("found an extension that does not exist")
	}
}

func TestASlowSubscriberLosesNoEvent(t *testing.T) {
	c := desktest.Start(t, bareServer).X
	w := must(c.NewWindow())(t)
	events := c.Subscribe(func(e xgb.Event) bool {
		m, ok := e.(xproto.ClientMessageEvent)
		return ok && m.Window == w
	})
	defer events.Close()
	const n = 6000 // more than xgb's own queue holds
	for i := range uint32(n) {
		m := xproto.ClientMessageEvent{Format: 32, Window: w, Data: xproto.ClientMessageDataUnionData32New([]uint32{i, 0, 0, 0, 0})}
		xproto.SendEvent(c.X, false, w, 0, string(m.Bytes()))
	}
	for i := range uint32(n) {
		if got := must(events.Next(t.Context()))(t).(xproto.ClientMessageEvent).Data.Data32[0]; got != i {
			t.Fatalf("event %d came in place %d", got, i)
		}
	}
}
