package process

import (
	"errors"
	"os"
	"os/exec"
	"sync"

	"golang.org/x/sys/windows"

	"github.com/deskhost/deskhost/internal/job"
	"github.com/deskhost/deskhost/internal/win32"
)

// group is a job object. An application that a plugin launches leaves it, so as to outlive the plugin.
type group struct {
	job     *job.Job
	scratch windows.Handle // 0 without one
}

// enclose puts this program into a job that nothing can leave, and that is closed only by this program's end.
var enclose = sync.OnceValue(func() error {
	all, err := job.New(job.KillOnClose)
	if err != nil {
		return err
	}
	return all.Add(windows.CurrentProcess())
})

func startInGroup(cmd *exec.Cmd, scratch string, _ bool) (*group, error) {
	if err := enclose(); err != nil {
		return nil, err
	}
	j, err := job.Start(cmd, job.KillOnClose|job.MayLeave)
	if err != nil {
		return nil, err
	}
	g := &group{job: j}
	if scratch != "" { // so that it also goes when this program is killed, if it is empty
		g.scratch, _ = win32.OpenUntilExit(scratch, windows.OPEN_EXISTING)
	}
	return g, nil
}

func (g *group) kill() { g.job.Kill() }

func (g *group) close() {
	g.job.Close()
	if g.scratch != 0 {
		win32.Close(g.scratch)
	}
}

// terminate has no gentler way: Windows cannot signal a program that has no console.
func (g *group) terminate() { g.kill() }

// explainEnd words a kill as other systems do.
func explainEnd(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == job.KilledStatus {
		return errors.New("killed")
	}
	return err
}

func selfPath(name string) string { return name }
func shortTempDir() string        { return os.TempDir() }
