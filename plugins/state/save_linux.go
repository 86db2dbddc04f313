package state

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/deskhost/deskhost/internal/apps"
	"github.com/deskhost/deskhost/internal/archive"
	"github.com/deskhost/deskhost/plugins/internal/backend"
)

// exitLimit is how long a browser gets to write its profile and exit.
const exitLimit = 20 * time.Second

// Save writes a line with the desktop's apps.State, and then its home directory as an archive. It
// reopens what it had to close when in ends, unless the host has sent a byte: the desktop is then about to go.
func Save(ctx context.Context, in io.Reader, out io.Writer) error {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // if the host stops reading, there is still work to undo
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	b, server := backend.New(), os.Getppid()
	windows, err := b.Windows.List()
	if err != nil {
		return err
	}
	processes, launches := apps.Processes(server), apps.Launches()
	open := findOpen(windows, processes, launches)
	state, mounts := describe(open, home), mountsIn(home)
	state.Background = findBackground(open, processes, launches)
	for _, mount := range mounts {
		state.Notes = append(state.Notes, fmt.Sprintf("~/%s is a mount, and is not kept.", mount))
	}
	closed, notes := flush(ctx, server, open)
	state.Notes = append(state.Notes, notes...)

	err = write(out, server, state, mounts)
	if err == nil {
		if sent, _ := io.Copy(io.Discard, in); sent > 0 {
			return nil
		}
	}
	for _, program := range closed {
		err = errors.Join(err, launch(ctx, b, program.reopen[0], home))
	}
	return err
}

func write(out io.Writer, server int, state apps.State, mounts mounts) error {
	resume, err := apps.Pause(server)
	if err != nil {
		return err
	}
	defer resume()
	if err := json.NewEncoder(out).Encode(state); err != nil {
		return err
	}
	return archive.Pack(out, state.Home, func(path string) bool { return mounts.hold(path) || apps.IsLock(path) })
}

// flush sees to it that the programs have written what they hold back. Those that it can launch
// again it closes, which is quick and complete. For the others it waits out their longest delay.
func flush(ctx context.Context, server int, open []*program) (closed []*program, notes []string) {
	began := time.Now()
	var longest time.Duration
	for _, p := range open {
		if p.close(server) {
			closed = append(closed, p)
			notes = append(notes, p.Name+" was closed so that it wrote its cookies, and reopens with its tabs.")
			continue
		}
		longest = max(longest, p.habits.WritesWithin)
		if p.habits.WritesAtInterrupt {
			notes = append(notes, p.Name+" could not be closed, so the save waited for its cookies; what pages stored in other ways may be missing.")
		}
	}
	select {
	case <-time.After(time.Until(began.Add(longest))):
	case <-ctx.Done():
	}
	return closed, notes
}

// close reports whether the program has written everything and exited. A page may hold it up with a question.
func (p *program) close(server int) bool {
	if !p.habits.WritesAtInterrupt || len(p.launched) == 0 || !p.Interrupt() {
		return false
	}
	return apps.Await(server, exitLimit, func(all []apps.Process) bool {
		return !slices.ContainsFunc(all, func(other apps.Process) bool {
			return other.Session == p.Session && p.habits.Includes(other.Name)
		})
	})
}
