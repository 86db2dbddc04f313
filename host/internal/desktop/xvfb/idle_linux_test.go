package xvfb

import (
	"strconv"
	"strings"
	"testing"

	dt "github.com/deskhost/deskhost/host/internal/desktop/desktoptest"
	"github.com/deskhost/deskhost/host/internal/process"
	"github.com/deskhost/deskhost/internal/poll"
)

func TestIdleScreenFreesWhatIsBlackAndKeepsItsPicture(t *testing.T) {
	d := dt.Open(t, provide(nil))
	picture := func() string { return dt.Sh(t, d, "scrot -o /tmp/screen.png && sha256sum </tmp/screen.png") }
	resident := func() int {
		fields := strings.Fields(dt.Sh(t, d, "grep RssShmem /proc/$(pgrep -x Xvfb)/status"))
		kib, _ := strconv.Atoi(fields[1])
		return kib
	}
	empty := picture()
	const terminal = `exec xterm -geometry 40x5 -bg white -e sh -c 'echo still here; sleep 600'`
	app, err := d.Start(t.Context(), process.Command{Path: "sh", Args: []string{"-c", terminal}})
	if err != nil {
		t.Fatal(err)
	}
	// Each picture wakes the server, so this is the last one before it falls idle.
	var before string
	poll.Until(t, "the terminal", func() bool {
		last := before
		before = picture()
		return before != empty && before == last && dt.Sh(t, d, "pgrep -x sleep; true") != ""
	})
	full := resident()
	poll.Until(t, "most of the screen's memory to be freed", func() bool { return resident() < full/2 })
	if resident() == 0 || picture() != before {
		t.Error("the terminal's pixels were lost")
	}
	app.Kill()
	poll.Until(t, "the empty screen again", func() bool { return picture() == empty })
}
