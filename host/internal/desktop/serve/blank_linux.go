package serve

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The X server counts as idle once it has not run in so many checks.
const (
	idleCheck  = 3 * time.Second
	idleChecks = 5
)

// stopTimeout gives up on an X server that does not stop, as under a debugger.
const stopTimeout = 100 * time.Millisecond

// framebuffer is the X server's screen, in the System V segment that -shmem makes.
// Where no window is, the screen is black and its pages hold only zeros. Those can go back to
// the kernel, which supplies new ones when the server next touches them.
type framebuffer struct {
	family *family
	server *child
	id     int
}

// freeBlankPagesWhenIdle returns when the X server has ended.
func freeBlankPagesWhenIdle(f *family, server *child) {
	id, found := segmentOf(server.pid)
	if !found {
		return
	}
	screen := framebuffer{family: f, server: server, id: id}
	ticker := time.NewTicker(idleCheck)
	defer ticker.Stop()
	var last unix.Timespec
	for quiet := 0; ; {
		select {
		case <-server.done:
			return
		case <-ticker.C:
		}
		if now := cpuTime(server.pid); now != last {
			last, quiet = now, 0
		} else if quiet++; quiet == idleChecks {
			screen.freeBlankPages()
		}
	}
}

// segmentOf finds the first segment that a process has made.
func segmentOf(pid int) (id int, found bool) {
	table, _ := os.ReadFile("/proc/sysvipc/shm")
	for line := range strings.Lines(string(table)) {
		// The columns are key, id, mode, size, creator and more.
		if fields := strings.Fields(line); len(fields) > 4 && fields[4] == strconv.Itoa(pid) {
			id, err := strconv.Atoi(fields[1])
			return id, err == nil
		}
	}
	return 0, false
}

func cpuTime(pid int) (used unix.Timespec) {
	const schedulerClock = 2
	_ = unix.ClockGettime(int32(^pid<<3|schedulerClock), &used) // as clock_getcpuclockid(3) does
	return used
}

// freeBlankPages stops the X server for the few milliseconds that it takes, since
// a pixel drawn between the look at a page and its removal would be lost.
func (b framebuffer) freeBlankPages() {
	memory, err := unix.SysvShmAttach(b.id, 0, 0)
	if err != nil {
		return
	}
	defer func() { _ = unix.SysvShmDetach(memory) }()
	if len(blankRuns(memory)) == 0 || isStopped(b.server.pid) { // whoever stopped it decides when it goes on
		return
	}
	b.family.signal(b.server, syscall.SIGSTOP)
	defer b.family.signal(b.server, syscall.SIGCONT)
	for deadline := time.Now().Add(stopTimeout); !isStopped(b.server.pid); time.Sleep(100 * time.Microsecond) {
		if time.Now().After(deadline) {
			return
		}
	}
	for _, run := range blankRuns(memory) {
		_ = unix.Madvise(run, unix.MADV_REMOVE)
	}
}

// blankRuns returns the stretches of whole pages that take memory and hold only zeros.
// It does not read the others, which would bring them back.
func blankRuns(memory []byte) (runs [][]byte) {
	size := os.Getpagesize()
	resident, zeros := residentPages(memory[:len(memory)/size*size]), make([]byte, size)
	blank := func(page int) bool {
		return page < len(resident) && resident[page]&1 != 0 && bytes.Equal(memory[page*size:][:size], zeros)
	}
	for page := 0; page < len(resident); page++ {
		first := page
		for blank(page) {
			page++
		}
		if page > first {
			runs = append(runs, memory[first*size:page*size])
		}
	}
	return runs
}

// residentPages is mincore(2). If that fails, no page is marked.
func residentPages(memory []byte) []byte {
	marks := make([]byte, len(memory)/os.Getpagesize())
	_, _, _ = unix.Syscall(unix.SYS_MINCORE,
		uintptr(unsafe.Pointer(unsafe.SliceData(memory))), uintptr(len(memory)), uintptr(unsafe.Pointer(unsafe.SliceData(marks))))
	return marks
}

// isStopped reports whether a signal has stopped every thread of a child. It reaps nothing.
func isStopped(pid int) bool {
	var info unix.Siginfo
	err := unix.Waitid(unix.P_PID, pid, &info, unix.WSTOPPED|unix.WNOHANG|unix.WNOWAIT, nil)
	return err == nil && info.Signo == int32(syscall.SIGCHLD)
}
