package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/deskhost/deskhost/host/internal/admin"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/console"
	"github.com/deskhost/deskhost/host/internal/record"
	"github.com/deskhost/deskhost/host/internal/replay"
)

// exportFormats are the forms in which `host recording export` writes a recording.
var exportFormats = map[string]func(io.Writer, *record.Recording) error{
	"html": console.Export,
	"commands": func(w io.Writer, r *record.Recording) error {
		steps, err := replay.FromRecording(r)
		if err != nil {
			return err
		}
		return replay.WriteCommands(w, steps)
	},
}

func recordingCommand() *cobra.Command {
	cmd := group("recording", "List, export and delete the recordings of sessions", listRecordingsCommand(), exportCommand(), &cobra.Command{
		Use:   "delete RECORDING",
		Short: "Delete a recording that has ended",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder, err := findRecording(cmd, args[0])
			if err != nil {
				return err
			}
			return say(cmd, record.Delete(folder), "Deleted %s.", folder)
		},
	})
	addDirFlag(cmd)
	return cmd
}

func addDirFlag(cmd *cobra.Command) {
	cmd.PersistentFlags().String("dir", "", "the recordings' `directory` (default: the running host's, else the default one)")
}

// storeOf returns the recordings that a command is about. A running host first writes what it has.
func storeOf(cmd *cobra.Command) (*record.Store, error) {
	running, err := ask(cmd, admin.FlushRecordings, admin.None{})
	if dir := cmd.Flag("dir").Value.String(); dir != "" {
		_, err := os.Stat(dir)
		return record.NewStore(dir), err
	}
	if err != nil && !errors.Is(err, admin.ErrNoHost) {
		return nil, err
	}
	if running.Problem != "" {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", running.Problem)
	}
	if running.Dir != "" {
		return record.NewStore(running.Dir), nil
	}
	dir, err := config.DefaultRecordDir()
	return record.NewStore(dir), err
}

// findRecording returns the folder of a recording that is given by its id or its folder.
func findRecording(cmd *cobra.Command, name string) (folder string, err error) {
	store, err := storeOf(cmd)
	if info, statErr := os.Stat(name); statErr == nil && info.IsDir() {
		folder, err = name, nil
	} else if err == nil {
		folder, err = store.Folder(name)
	}
	if err == nil {
		_, err = record.ReadInfo(folder)
	}
	if errors.Is(err, record.ErrNotFound) {
		err = fmt.Errorf("%w: %.200q; give a recording's folder, or an id from `%s recording list`", err, name, program())
	}
	return folder, err
}

func openRecording(cmd *cobra.Command, name string) (*record.Recording, error) {
	folder, err := findRecording(cmd, name)
	if err != nil {
		return nil, err
	}
	return record.Open(folder)
}

func listRecordingsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the recordings, newest first",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			store, err := storeOf(cmd)
			if err != nil {
				return err
			}
			infos, err := store.List()
			if asJSON || err != nil {
				return printJSON(cmd, infos, err)
			}
			if len(infos) == 0 {
				return say(cmd, nil, "There are no recordings in %s. A host records if its configuration has a record block.", store.Dir())
			}
			rows := [][]string{{"ID", "SESSION", "OWNER", "STARTED", "STEPS", "FAILED", "SIZE", "END"}}
			for _, info := range infos {
				end := "(live)"
				if !info.Live() {
					end = info.Reason
				}
				rows = append(rows, []string{
					info.ID, info.Session, info.Owner, info.Started.Local().Format(time.DateTime),
					strconv.Itoa(info.Steps), strconv.Itoa(info.Failures), fmt.Sprintf("%.1f MB", float64(info.Bytes)/1e6), end,
				})
			}
			return printTable(cmd, rows)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func exportCommand() *cobra.Command {
	var format, out string
	formats := strings.Join(slices.Sorted(maps.Keys(exportFormats)), " or ")
	cmd := &cobra.Command{
		Use:   "export RECORDING --format FORMAT",
		Short: "Print a recording as one file",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			write := exportFormats[format]
			if write == nil {
				return usageError(cmd, fmt.Errorf("--format must be %s", formats))
			}
			r, err := openRecording(cmd, args[0])
			if err != nil {
				return err
			}
			if format == "commands" {
				warnOfGaps(cmd, r)
			}
			if out == "" {
				return write(cmd.OutOrStdout(), r)
			}
			var whole bytes.Buffer // so that a failure leaves an earlier file as it was
			if err := write(&whole, r); err != nil {
				return err
			}
			return os.WriteFile(out, whole.Bytes(), 0o600)
		},
	}
	cmd.Flags().StringVar(&format, "format", "", "the `format`: "+formats)
	cmd.Flags().StringVar(&out, "out", "", "write this `file` instead")
	return cmd
}
