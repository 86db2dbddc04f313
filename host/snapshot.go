package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/deskhost/deskhost/host/internal/admin"
	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/store"
	"github.com/deskhost/deskhost/internal/archive"
)

// storeUse is a command's use of a store, with or without a running host.
type storeUse struct {
	*store.Store
	cmd  *cobra.Command
	host *admin.Client // nil if none is running
}

// withStore runs a command on the store of --config, or else of the running host, or else on the default one.
func withStore(run func(s storeUse, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		settings := config.Default().Store.Located()
		client, err := admin.Find(socketOf(cmd))
		switch path := cmd.Flag("config").Value.String(); {
		case path != "":
			cfg, err := config.Load(path)
			if err != nil {
				return err
			}
			settings = cfg.Store.Located()
		case err == nil:
			if settings, err = admin.GetStore.Do(cmd.Context(), client, admin.None{}); err != nil {
				return err
			}
		case !errors.Is(err, admin.ErrNoHost):
			return err
		}
		s := store.New(settings)
		defer s.Close()
		return run(storeUse{Store: s, cmd: cmd, host: client}, args)
	}
}

// changed has the running host replace the spares that it started from a snapshot.
func (s storeUse) changed(key store.Key) error {
	if s.host == nil {
		return nil
	}
	_, err := admin.SnapshotChanged.Do(s.cmd.Context(), s.host, key)
	return err
}

func snapshotCommand() *cobra.Command {
	list := &cobra.Command{Use: "list", Short: "List the snapshots", Args: arguments(0, 0), RunE: withStore(listSnapshots)}
	list.Flags().Bool("json", false, "print JSON")
	add := &cobra.Command{Use: "import FILE", Short: "Add an exported snapshot", Args: arguments(1, 1), RunE: withStore(importSnapshot)}
	add.Flags().String("name", "", "import it as `NAME` or TOKEN/NAME (default: the name that it was saved under)")
	add.Flags().Bool("replace", false, "replace a snapshot of that name")
	cmd := group("snapshot", "List, delete and move snapshots; a token's is written TOKEN/NAME", list, add,
		&cobra.Command{Use: "delete NAME", Short: "Delete a snapshot", Args: arguments(1, 1), RunE: withStore(deleteSnapshot)},
		&cobra.Command{Use: "export NAME FILE", Short: "Write a snapshot to a file", Args: arguments(2, 2), RunE: withStore(exportSnapshot)},
	)
	cmd.PersistentFlags().String("config", "", "use the store of this configuration `file` (default: the running host's)")
	return cmd
}

func listSnapshots(s storeUse, _ []string) error {
	infos := s.List()
	if asJSON, _ := s.cmd.Flags().GetBool("json"); asJSON {
		return printJSON(s.cmd, infos, nil)
	}
	rows := [][]string{{"NAME", "OWNER", "SIZE", "SAVED", "DESKTOP", "APPLICATIONS"}}
	for _, info := range infos {
		saved, apps := info.Saved.Local().Format(time.DateTime), ""
		for _, command := range info.Apps {
			apps += fmt.Sprintf("%.40s ", filepath.Base(command[0]))
		}
		if info.Error != "" {
			saved, apps = "", info.Error
		}
		rows = append(rows, []string{info.Name, info.Owner, archive.Size(info.Size), saved, info.Desktop, apps})
	}
	return printTable(s.cmd, rows)
}

// find reads a snapshot's name. A bare one that the local owner lacks means a token's, if only one has it.
func (s storeUse) find(text string) (store.Key, error) {
	key, err := store.ParseKey(text)
	if err != nil {
		return key, err
	}
	var namesakes []store.Key
	for _, stored := range s.Keys() {
		if stored == key {
			return key, nil
		}
		if stored.Name == text {
			namesakes = append(namesakes, stored)
		}
	}
	switch len(namesakes) {
	case 0:
		return key, fmt.Errorf("%w %q; see `host snapshot list`", store.ErrMissing, text)
	case 1:
		return namesakes[0], nil
	}
	return key, fmt.Errorf("several tokens have a snapshot %q; write one of %q", text, namesakes)
}

func deleteSnapshot(s storeUse, args []string) error {
	key, err := s.find(args[0])
	if err == nil {
		err = s.Delete(key)
	}
	if err == nil {
		err = s.changed(key)
	}
	return say(s.cmd, err, "deleted %s", key)
}

func exportSnapshot(s storeUse, args []string) error {
	key, err := s.find(args[0])
	if err != nil {
		return err
	}
	stored, err := s.File(key)
	if err != nil {
		return err
	}
	defer stored.Close()
	destination, err := archive.Destination(args[1], key.Name+".tar.zst")
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(destination), ".part-") // mode 0600: it holds logins
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", destination, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	_, err = io.Copy(draft, stored)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), destination)
	}
	return say(s.cmd, err, "exported %s to %s", key, destination)
}

func importSnapshot(s storeUse, args []string) error {
	file, err := os.Open(args[0])
	if err != nil {
		return err
	}
	replace, _ := s.cmd.Flags().GetBool("replace")
	key, err := s.Import(file, s.cmd.Flag("name").Value.String(), replace)
	if err != nil {
		return fmt.Errorf("%s was not imported: %w", args[0], err)
	}
	return say(s.cmd, s.changed(key), "imported %s", key)
}
