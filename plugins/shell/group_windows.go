package shell

import (
	"os"
	"os/exec"

	"github.com/deskhost/deskhost/internal/job"
	"github.com/deskhost/deskhost/plugins/internal/allow"
)

// group is a command with all that it starts. The host's job object ends it with the plugin.
type group struct{ job *job.Job }

func startGroup(cmd *exec.Cmd) (*group, error) {
	if err := allow.CheckBatch(cmd.Path, cmd.Args[1:]); err != nil {
		return nil, err
	}
	j, err := job.Start(cmd, 0)
	return &group{j}, err
}

func (g *group) kill()    { g.job.Kill() }
func (g *group) release() { g.job.Close() }

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
