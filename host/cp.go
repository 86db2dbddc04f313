package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deskhost/deskhost/host/internal/admin"
	"github.com/deskhost/deskhost/host/internal/session"
	"github.com/deskhost/deskhost/internal/archive"
)

func cpCommand() *cobra.Command {
	var owner string
	cmd := &cobra.Command{
		Use:   "cp SRC DST",
		Short: "Copy a file or a folder into or out of a desktop; one side is SESSION:PATH",
		Long: "Copy a file or a folder into or out of a session's desktop, as `cp -r` would. One side is SESSION:PATH,\n" +
			"where a relative path starts in the desktop's home directory. Write a local path that has a colon as ./NAME.",
		Args: arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			from, fromDesktop := placeOf(args[0], owner)
			to, toDesktop := placeOf(args[1], owner)
			if fromDesktop == toDesktop {
				return usageError(cmd, errors.New("exactly one side must be SESSION:PATH; write a local path that has a colon as ./NAME"))
			}
			client, err := admin.Find(socketOf(cmd))
			if err != nil {
				return err
			}
			if toDesktop {
				return upload(cmd, client, args[0], to)
			}
			return download(cmd, client, from, args[1])
		},
	}
	cmd.Flags().StringVar(&owner, "owner", "", "the `token` whose session it is, if several have one of that name")
	return cmd
}

// placeOf reads SESSION:PATH.
func placeOf(text, owner string) (place admin.Place, ok bool) {
	name, within, ok := strings.Cut(text, ":")
	isLocal := name == "" || filepath.IsAbs(text) || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../")
	return admin.Place{Session: session.ID{Owner: owner, Name: name}, Path: within}, ok && !isLocal
}

// copyName is what a copy of source is called in a folder. It is "." for a folder's contents.
func copyName(source string) string {
	if name := path.Base(source); name != ".." && name != "/" && name != "~" {
		return name
	}
	return "."
}

func upload(cmd *cobra.Command, client *admin.Client, source string, to admin.Place) error {
	if _, err := os.Stat(source); err != nil {
		return err
	}
	files, packer := io.Pipe()
	packed := make(chan error, 1)
	go func() {
		err := archive.Pack(packer, source, nil)
		packer.CloseWithError(err)
		packed <- err
	}()
	destination, err := client.Upload(cmd.Context(), to, copyName(filepath.ToSlash(source)), files)
	_ = files.Close()
	if cause := <-packed; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		return cause
	}
	return say(cmd, err, "copied to %s:%s", to.Session.Name, destination)
}

func download(cmd *cobra.Command, client *admin.Client, from admin.Place, target string) error {
	destination, err := archive.Destination(target, copyName(from.Path))
	if err != nil {
		return err
	}
	unpacker := archive.Unpacker{Guarded: true}
	err = client.Download(cmd.Context(), from, func(files io.Reader) error {
		return unpacker.Unpack(archive.NewReader(archive.NewTar(files), math.MaxInt64), destination) // the host has bounded them
	})
	for _, link := range unpacker.LeftOut {
		fmt.Fprintf(cmd.ErrOrStderr(), "warning: left out the link %q, which leads out of the folder\n", link)
	}
	return say(cmd, err, "copied to %s", destination)
}
