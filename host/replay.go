package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/deskhost/deskhost/host/internal/admin"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/record"
	"github.com/deskhost/deskhost/host/internal/replay"
)

const (
	maxStepTimeout = 10 * time.Minute // which is wait_for's
	// lastActionTime is left to the applications before a replay's own desktop goes, to save a file or send a form.
	lastActionTime = 2 * time.Second
)

func replayCommand() *cobra.Command {
	var session, agent string
	var settings []string
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:     "replay RECORDING|FILE",
		Short:   "Repeat the actions of a recording, or of a commands file, on a running host",
		Example: "  host replay 20260105-101500-k3v7q2ma --set 'Full name=Ann Lee' --set \"Password=$PASSWORD\"",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if timeout <= 0 || timeout > maxStepTimeout {
				return usageError(cmd, fmt.Errorf("--timeout must be above 0 and at most %s", maxStepTimeout))
			}
			steps, err := loadSteps(cmd, args[0])
			if err != nil {
				return err
			}
			if session != "" && len(steps) > 0 && steps[0].ChoosesDesktop() {
				fmt.Fprintln(cmd.ErrOrStderr(), "warning: start_session is left out, since --session chooses the desktop")
				steps = steps[1:]
			}
			if len(steps) == 0 {
				return fmt.Errorf("%s holds no successful action, so there is nothing to replay", args[0])
			}
			if err := replay.Set(steps, settings); err != nil {
				return err
			}
			client, err := admin.Find(socketOf(cmd))
			if err != nil {
				return err
			}
			r := replayer{client: client, session: cmp.Or(session, "replay-"+strings.ToLower(rand.Text()[:8])), picked: pick(agent)}
			player := replay.Player{Call: r.call, Timeout: timeout, Report: func(line string) { fmt.Fprintln(cmd.OutOrStdout(), oneLine(line)) }}

			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			err = player.Run(ctx, steps)
			if ctx.Err() != nil {
				err = errors.New("the replay was interrupted")
			}
			stop()
			if session == "" {
				if err == nil {
					time.Sleep(lastActionTime)
				}
				_, _ = r.call(cmd.Context(), replay.Call{Tool: "cleanup_session"}) // else the sweeper will
			}
			return say(cmd, err, "Replayed %s in session %s.", count(len(steps), "step"), r.session)
		},
	}
	cmd.Flags().StringVar(&session, "session", "", "replay in the session with this `id`, and leave it open (default: a new one, ended afterwards)")
	cmd.Flags().StringArrayVar(&settings, "set", nil, "type VALUE into the field, or in the step, that `NAME=VALUE` names")
	cmd.Flags().DurationVar(&timeout, "timeout", replay.DefaultTimeout, "how long each step waits for its target")
	cmd.Flags().StringVar(&agent, "agent", "", "call as this `NAME[/ROOT]` (default: as recorded)")
	addDirFlag(cmd)
	return cmd
}

func loadSteps(cmd *cobra.Command, name string) ([]replay.Step, error) {
	if info, err := os.Stat(name); err != nil || info.IsDir() {
		r, err := openRecording(cmd, name)
		if err != nil {
			return nil, err
		}
		warnOfGaps(cmd, r)
		return replay.FromRecording(r)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	steps, err := replay.FromCommands(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not a commands file: %w", name, err)
	}
	return steps, nil
}

func warnOfGaps(cmd *cobra.Command, r *record.Recording) {
	for _, gap := range replay.Gaps(r) {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", oneLine(gap))
	}
}

// replayer makes a replay's calls through the admin socket.
type replayer struct {
	client  *admin.Client
	session string
	picked  admin.Toolset // in place of the recorded one
}

func (r replayer) call(ctx context.Context, call replay.Call) (replay.Reply, error) {
	toolset := cmp.Or(r.picked, admin.Toolset{Agent: call.Agent, Root: call.Root})
	if r.picked.Agent == "" && toolset.Agent == config.DefaultName {
		toolset.Agent = "" // which is a host's first agent, whatever its name
	}
	reply, err := admin.CallTool.Do(ctx, r.client, admin.CallRequest{Toolset: toolset, Tool: call.Tool, Session: r.session, Arguments: call.Arguments, Replay: true})
	return replay.Reply{Text: reply.Text, IsError: reply.IsError, Target: reply.Target, NotReady: reply.NotReady}, err
}
