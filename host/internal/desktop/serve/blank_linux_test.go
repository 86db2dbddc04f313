package serve

import (
	"bytes"
	"os"
	"slices"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/deskhost/deskhost/internal/poll"
)

func TestOnlyBlankPagesAreFreedAndAStoppedServerIsLeftAlone(t *testing.T) {
	f, err := newFamily()
	if err != nil {
		t.Fatal(err)
	}
	server, err := f.start(spec{path: "/bin/sleep", argv: []string{"sleep", "600"}})
	if err != nil {
		t.Fatal(err)
	}
	defer f.signal(server, syscall.SIGKILL)

	page := os.Getpagesize()
	id, err := unix.SysvShmGet(unix.IPC_PRIVATE, 6*page+100, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	memory, err := unix.SysvShmAttach(id, 0, 0)
	_, _ = unix.SysvShmCtl(id, unix.IPC_RMID, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.SysvShmDetach(memory) }()
	want := make([]byte, len(memory))
	want[page], want[5*page-1], want[len(want)-1] = 1, 2, 3
	copy(memory, want)
	screen := framebuffer{family: f, server: server, id: id}

	f.signal(server, syscall.SIGSTOP)
	poll.Until(t, "the server to stop", func() bool { return isStopped(server.pid) })
	if screen.freeBlankPages(); !isStopped(server.pid) {
		t.Error("a server that someone else had stopped runs again")
	}
	f.signal(server, syscall.SIGCONT)

	poll.Until(t, "the blank pages to go", func() bool {
		screen.freeBlankPages()
		return slices.Equal(residentPages(memory[:6*page]), []byte{0, 1, 0, 0, 1, 0})
	})
	if isStopped(server.pid) {
		t.Error("the server was left stopped")
	}
	if !bytes.Equal(memory, want) {
		t.Error("the pixels have changed")
	}
}
